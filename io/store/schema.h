// The datasets of a results file that change during a run. docs/results-file.md describes them for
// its readers.
//
// Every dataset is contiguous and gets its space when the file is created. HDF5's own structures
// then never change again, so no crash can damage them, and a run writes values at plain offsets.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/grid/records.h"
#include "io/store/hdf5.h"
#include "io/store/header.h"
#include "io/store/pair_starts.h"

namespace nearnash::store {

// With an entry for each pair.
inline constexpr const char* kRecorded = "recorded";
inline constexpr const char* kFinished = "finished";
inline constexpr const char* kCpuSeconds = "cpu_seconds";
inline constexpr const char* kGradients = "gradients";
inline constexpr const char* kVerifiedValue = "verified_value";
inline constexpr const char* kVerifiedGain = "verified_gain";
inline constexpr const char* kTarget = "target";
// From format 2.
inline constexpr const char* kSeconds = "timing/seconds";
inline constexpr const char* kStates = "states/values";
inline constexpr const char* kRunChecksums = "checksums/runs";
inline constexpr const char* kCheckpointChecksums = "checksums/checkpoints";

// A run's best profile is overwritten as it improves, so it has two slots: one is written while the
// other stays whole. Each is tagged with its checkpoint, and counts once that one is recorded.
inline constexpr size_t kSlots = 2;
inline constexpr int32_t kEmptySlot = -1;

// The slot that holds the best profile, if any does.
std::optional<size_t> ActiveSlot(std::span<const int32_t> tags, int32_t recorded);

// A run's tags of each iterate in turn, from some runs' [iterate][run][slot].
std::vector<int32_t> TagsOf(const std::vector<std::vector<int32_t>>& tags, size_t run,
                            size_t slots);

struct Dataset {
  std::string name;
  h5::Type type;
  h5::Shape shape;
  std::vector<std::string> axes;  // Empty outside the root group.
  std::string description;
};

// A dataset with `width` values at each checkpoint of each pair.
struct Series {
  Series(std::string series_name, size_t series_width, std::optional<Column> series_column);

  // Adds to the checksums of consecutive checkpoints, the first at that index among all pairs'.
  void AddChecksums(uint64_t first, std::span<const double> values, std::span<int32_t> sums) const;

  std::string name;
  size_t width;
  std::optional<Column> column;  // Nothing for the seconds.
  uint64_t salt;                 // So that two datasets cannot change places unnoticed.
};

// `pair` is its index in the file. A run's covers what is written as it finishes, and its tags.
int32_t ProfileChecksum(size_t pair, const StoredProfile& profile);
int32_t RunChecksum(size_t pair, const RunRecord& run, std::span<const int32_t> tags);

class Schema {
 public:
  // A file that is born finished needs only one slot.
  Schema(const Header& header, size_t slots);
  // Throws h5::Error if the file's datasets do not fit its header.
  static Schema Read(const h5::File& file, const Header& header);

  static std::string ProfilesName(Iterate iterate);
  static std::string TagsName(Iterate iterate);
  static std::string ChecksumsName(Iterate iterate);

  size_t slots() const { return slots_; }
  const std::vector<Series>& series() const { return series_; }
  const std::vector<Iterate>& iterates() const { return iterates_; }
  const std::vector<Dataset>& datasets() const { return datasets_; }

  // In the profiles' datasets an instance's values lie together, as [solver][slot][value].
  // The starts are also of the pair after the last.
  uint64_t ProfileStart(Pair pair, size_t slot) const {
    const uint64_t start = profiles_.Start(pair.instance * solvers_ + pair.solver);
    return slot == 0 ? start : start + slot * ProfileSize(pair.instance);
  }
  uint64_t ProfileSize(size_t instance) const {
    return profiles_.Size(instance * solvers_) / slots_;
  }
  uint64_t StateStart(size_t pair) const { return states_.Start(pair); }
  uint64_t StateSize(size_t pair) const { return states_.Size(pair); }

 private:
  size_t solvers_;
  size_t slots_;
  std::vector<Series> series_;
  std::vector<Iterate> iterates_;
  PairStarts profiles_;
  PairStarts states_;
  std::vector<Dataset> datasets_;
};

}  // namespace nearnash::store
