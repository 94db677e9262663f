// Adds results to a file so that, whenever it is cut off, what the file counts is whole.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/store/raw_file.h"
#include "io/store/reader.h"
#include "io/store/results.h"

namespace nearnash::store {

// What has happened to one run since the last commit.
struct RunUpdate {
  std::vector<double> rows;  // The checkpoints that follow the recorded ones, as RowLayout.
  std::array<std::optional<StoredProfile>, 2> best;  // By Iterate, if it changed.
  Cost cost;
  bool finished = false;
  Score verified;
  std::string target;
};

using Batch = std::map<size_t, RunUpdate>;  // By pair, in the file's order.

// The caller must hold the file's WorkFolder. After an exception, drop the writer.
class Writer {
 public:
  // The file's Offsets() must exist.
  explicit Writer(const Reader& reader);

  const Counters& counters() const { return counters_; }
  // When it returns, the batch would survive a power cut, but for `finished`, which needs Sync.
  void Commit(const Batch& batch);
  // Forgets what an unfinished run has recorded.
  void Restart(size_t pair);
  void Sync() { out_.Sync(); }

 private:
  uint64_t Base(const std::string& name) const { return offsets_.at(name); }
  void WriteRows(const Batch& batch);
  void WriteProfiles(const Batch& batch, Iterate iterate);
  void WriteSummaries(const Batch& batch);
  void WriteCounters(const Batch& batch);

  Layout layout_;
  RowLayout row_;
  size_t solvers_;
  size_t checkpoints_;
  size_t players_;
  std::map<std::string, uint64_t> offsets_;
  Counters counters_;
  std::array<std::vector<int32_t>, 2> tags_;  // By Iterate: [pair][slot].
  RawFile file_;
  Patcher out_{file_};
};

}  // namespace nearnash::store
