// Adds results to a file so that, whenever it is cut off, what the file counts is whole.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/store/raw_file.h"
#include "io/store/reader.h"

namespace nearnash::store {

// What has happened to one run since the last commit.
struct RunUpdate {
  std::vector<double> rows;     // The checkpoints that follow the recorded ones, as RowLayout.
  std::vector<double> seconds;  // At each of them.
  std::array<std::optional<StoredProfile>, 2> best;  // By Iterate, if it changed.
  Cost cost;
  bool finished = false;
  Score verified;
  std::string target;
  std::vector<double> state;  // Sealed.
};

using Updates = std::map<size_t, RunUpdate>;  // By pair, in the file's order.

// The caller must hold the file's WorkFolder. After an exception, drop the writer.
class Writer {
 public:
  // The file's Offsets() must exist.
  explicit Writer(const Reader& reader);

  const Counters& counters() const { return counters_; }
  // When it returns, the updates would survive a power cut, but for `finished`, which needs Sync.
  void Commit(const Updates& updates);
  // The same without that promise, for a draft that nobody sees before it is synced.
  void Write(const Updates& updates);
  // Its state is still sealed. Any thread may ask, for a pair that no commit is changing.
  RunHistory History(size_t pair) const;
  bool HasBest(size_t pair) const { return SlotOf(pair, Iterate::kAverage).has_value(); }
  // Forgets what an unfinished run has recorded.
  void Restart(size_t pair);
  // Also of what others have written to the file.
  void Sync();
  bool IsAtPath() const { return file_.IsAtPath(); }

 private:
  uint64_t Base(const std::string& name) const { return offsets_.at(name); }
  std::vector<double> Read(const std::string& name, uint64_t first, size_t count) const;
  std::optional<size_t> SlotOf(size_t pair, Iterate iterate) const;
  void WriteValues(const Updates& updates);
  void WriteRows(const Updates& updates);
  void WriteProfiles(const Updates& updates, Iterate iterate);
  void WriteStates(const Updates& updates);
  void WriteSummaries(const Updates& updates);
  void WriteRecorded(const Updates& updates);
  void WriteFinished(const Updates& updates);

  std::shared_ptr<const Schema> schema_;
  RowLayout row_;
  size_t solvers_;
  size_t checkpoints_;
  size_t players_;
  std::map<std::string, uint64_t> offsets_;
  Counters counters_;
  std::vector<std::vector<int32_t>> tags_;  // By Iterate: [pair][slot].
  RawFile file_;
  Patcher out_{file_};
};

}  // namespace nearnash::store
