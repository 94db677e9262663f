// The solver states of running pairs, in numbered files in the work folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace nearnash::store {

struct SavedState {
  // The results file must hold this many of the run's checkpoints for the state to be of use.
  uint64_t recorded = 0;
  std::vector<double> values;
};

// By a hash of everything that decides the run.
using StateBatch = std::map<uint64_t, SavedState>;

// A batch is one file, so that stopping a thousand runs takes one sync. A file is removed once all
// of its states are superseded. Whatever is missing or damaged is taken as never saved.
class SavedStates {
 public:
  explicit SavedStates(std::filesystem::path folder);

  // One thread at a time may call these three.
  void Save(const StateBatch& batch);
  void Drop(uint64_t key);
  void Clear();
  // From any thread. Empty if there is none, or if it is ahead of the `recorded` checkpoints.
  std::vector<double> Load(uint64_t key, uint64_t recorded) const;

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
