// FILE.h5.work, which holds what exists only while FILE.h5 is unfinished.
#pragma once

#include <filesystem>
#include <optional>

#include "io/store/raw_file.h"

namespace nearnash::store {

// Holding one is the right to write the results file. It is a lock that dies with the process.
class WorkFolder {
 public:
  // Throws InputError if another writer holds it.
  explicit WorkFolder(const std::filesystem::path& results);
  // Removes the folder, unless saved states are left in it.
  ~WorkFolder();

  const std::filesystem::path& path() const { return path_; }
  // The results file with links followed, so that all of its names share one lock.
  const std::filesystem::path& results() const { return results_; }
  // Where a new results file is put together.
  std::filesystem::path draft() const { return path_ / "draft"; }
  // False on a file system that has no locks.
  bool locked() const { return locked_; }

 private:
  std::filesystem::path lock_path() const { return path_ / "lock"; }
  bool OpenLock();

  std::filesystem::path results_;
  std::filesystem::path path_;
  std::optional<RawFile> lock_;
  bool locked_ = false;
};

}  // namespace nearnash::store
