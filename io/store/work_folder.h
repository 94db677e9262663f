// FILE.h5.work, which holds what exists only while FILE.h5 is unfinished.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <thread>

#include "io/store/raw_file.h"

namespace nearnash::store {

// Holding one is the right to write the results file. It is a lock that dies with the process.
//
// Between hosts, a lock may outlive a node that dies, as on NFS, or not reach the others at all, as
// on Lustre. So its holder also writes its host's name in it every few seconds, and another host's
// lock counts until it has fallen silent.
class WorkFolder {
 public:
  // Throws InputError if the folder cannot be made, or if another writer holds it. For one on
  // another host it waits, unless `stop` is raised, until that shows life or is taken for dead.
  explicit WorkFolder(const std::filesystem::path& results,
                      const std::atomic<bool>* stop = nullptr);
  // Removes the folder, unless saved states or a note of failures are left in it.
  ~WorkFolder();

  static std::filesystem::path PathFor(const std::filesystem::path& results);

  const std::filesystem::path& path() const { return path_; }
  // The results file with links followed, so that all of its names share one lock.
  const std::filesystem::path& results() const { return results_; }
  // Where a new results file is put together.
  std::filesystem::path draft() const { return path_ / "draft"; }
  // The last holder may have been only suspended, so the file must be replaced and not written in
  // place. That one then ends when it wakes.
  bool taken_over() const { return taken_over_; }

 private:
  std::filesystem::path lock_path() const { return path_ / "lock"; }
  bool OpenLock();
  bool Acquire(const std::atomic<bool>* stop);
  void Beat();

  std::filesystem::path results_;
  std::filesystem::path path_;
  std::optional<RawFile> lock_;
  bool taken_over_ = false;
  std::jthread heart_;
};

}  // namespace nearnash::store
