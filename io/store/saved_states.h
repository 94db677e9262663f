// The solver states of running pairs, in numbered files in the work folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace nearnash::store {

// By a hash of everything that decides the run.
using States = std::map<uint64_t, std::vector<double>>;

// Each call of Save makes one file, so that stopping a thousand runs takes one sync. A file is
// removed once all of its states are superseded. Whatever is missing or damaged is taken as never
// saved.
class SavedStates {
 public:
  explicit SavedStates(std::filesystem::path folder);

  // One thread at a time may call these three.
  void Save(const States& states);
  void Drop(uint64_t key);
  void Clear();
  // From any thread. Empty if there is none.
  std::vector<double> Load(uint64_t key) const;

 private:
  struct Location {
    uint64_t file;
    uint64_t offset;
  };

  std::filesystem::path PathOf(uint64_t file) const;
  void Scan(uint64_t file);
  void Note(uint64_t key, Location location);
  void Release(uint64_t file);

  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Location> locations_;  // By key.
  std::map<uint64_t, size_t> uses_;         // By file: how many locations are in it.
  uint64_t next_file_ = 0;
};

}  // namespace nearnash::store
