// The datasets of a results file. docs/results-file.md describes them for its readers.
//
// Every dataset is contiguous and gets its space when the file is created. HDF5's own structures
// then never change again, so no crash can damage them, and a run writes values at plain offsets.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/store/hdf5.h"
#include "io/store/header.h"
#include "io/store/results.h"

namespace nearnash::store {

inline constexpr int64_t kFormatVersion = 1;

// The datasets with an entry for each pair that change during a run.
inline constexpr const char* kRecorded = "recorded";
inline constexpr const char* kFinished = "finished";
inline constexpr const char* kCpuSeconds = "cpu_seconds";
inline constexpr const char* kGradients = "gradients";
inline constexpr const char* kVerifiedValue = "verified_value";
inline constexpr const char* kVerifiedGain = "verified_gain";
inline constexpr const char* kTarget = "target";

// A run's best profile is overwritten as it improves, so it has two slots: one is written while the
// other stays whole. Each is tagged with its checkpoint, and counts once that one is recorded.
inline constexpr size_t kSlots = 2;
inline constexpr int32_t kEmptySlot = -1;

// The slot that holds the best profile, if any does.
std::optional<size_t> ActiveSlot(std::span<const int32_t> tags, int32_t recorded);

struct Dataset {
  std::string name;
  h5::Type type;
  h5::Shape shape;
  std::string description;
};

class Schema {
 public:
  // A file that is born finished needs only one slot.
  Schema(const Header& header, size_t slots);

  static std::string ProfilesName(Iterate iterate);
  static std::string TagsName(Iterate iterate);

  size_t slots() const { return slots_; }
  const std::vector<ColumnInfo>& columns() const { return columns_; }
  const std::vector<Iterate>& iterates() const { return iterates_; }
  // All that change during a run.
  const std::vector<Dataset>& datasets() const { return datasets_; }

  // In the profiles' datasets an instance's values lie together, as [solver][slot][value].
  const std::vector<uint64_t>& profile_starts() const { return starts_; }
  uint64_t ProfileSize(size_t instance) const {
    return (starts_[instance + 1] - starts_[instance]) / (solvers_ * slots_);
  }
  uint64_t ProfileStart(Pair pair, size_t slot) const {
    return starts_[pair.instance] + (pair.solver * slots_ + slot) * ProfileSize(pair.instance);
  }

 private:
  size_t solvers_;
  size_t slots_;
  std::vector<ColumnInfo> columns_;
  std::vector<Iterate> iterates_;
  std::vector<uint64_t> starts_;  // By instance, and then the end.
  std::vector<Dataset> datasets_;
};

// Writes a file in which nothing is recorded yet. Returns false if `stop` was raised meanwhile.
bool CreateEmpty(const std::filesystem::path& path, const Header& header, size_t slots,
                 const std::atomic<bool>* stop);

// The format version, or nothing for an HDF5 file that is not ours.
std::optional<int64_t> ReadFormatVersion(const h5::File& file);
// Without the games' text. These three throw h5::Error if the file is not as CreateEmpty left it.
Header ReadHeader(const h5::File& file);
Schema ReadSchema(const h5::File& file, const Header& header);
std::shared_ptr<const std::string> ReadGameText(const h5::File& file, size_t instance);

}  // namespace nearnash::store
