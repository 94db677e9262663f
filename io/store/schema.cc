#include "io/store/schema.h"

#include <algorithm>
#include <utility>

#include "engine/base/hash.h"
#include "io/store/checksum.h"
#include "io/store/header_file.h"

namespace nearnash::store {

using h5::Type;

std::optional<size_t> ActiveSlot(std::span<const int32_t> tags, int32_t recorded) {
  std::optional<size_t> active;
  for (size_t slot = 0; slot < tags.size(); ++slot) {
    if (tags[slot] >= 0 && tags[slot] < recorded && (!active || tags[slot] > tags[*active])) {
      active = slot;
    }
  }
  return active;
}

std::vector<int32_t> TagsOf(const std::vector<std::vector<int32_t>>& tags, size_t run,
                            size_t slots) {
  std::vector<int32_t> own;
  for (const auto& all : tags) own.insert(own.end(), &all[run * slots], &all[run * slots] + slots);
  return own;
}

Series::Series(std::string series_name, size_t series_width, std::optional<Column> series_column)
    : name(std::move(series_name)),
      width(series_width),
      column(series_column),
      salt(HashText(0, name)) {}

void Series::AddChecksums(uint64_t first, std::span<const double> values,
                          std::span<int32_t> sums) const {
  for (size_t k = 0; k < sums.size(); ++k) {
    const uint64_t own = ChecksumOf(salt + (first + k) * width, values.subspan(k * width, width));
    sums[k] = static_cast<int32_t>(static_cast<uint32_t>(sums[k]) + own);
  }
}

int32_t ProfileChecksum(size_t pair, const StoredProfile& profile) {
  const uint64_t hash = Mix(pair, profile.checkpoint);
  return static_cast<int32_t>(hash + ChecksumOf(hash, profile.packed));
}

int32_t RunChecksum(size_t pair, const RunRecord& run, std::span<const int32_t> tags) {
  uint64_t hash = Mix(Mix(pair, run.checkpoints), run.cost.gradients);
  hash = HashText(MixReal(hash, run.cost.cpu_seconds), run.target);
  for (const double value : run.verified.values) hash = MixReal(hash, value);
  for (const double gain : run.verified.gains) hash = MixReal(hash, gain);
  for (const int32_t tag : tags) hash = Mix(hash, tag);
  return static_cast<int32_t>(hash);
}

Schema::Schema(const Header& header, size_t slots)
    : solvers_(header.solvers()), slots_(slots), iterates_{Iterate::kAverage} {
  for (size_t i = 0; i < header.instances(); ++i) {
    profiles_.Add(std::vector(solvers_, slots * header.facts.shared(i).packed_size));
    states_.Add(std::span(header.state_sizes).subspan(i * solvers_, solvers_));
  }
  if (header.grid.measures.Has(Measure::kCurrentGap)) iterates_.push_back(Iterate::kCurrent);

  struct Axis {
    const char* name;
    uint64_t size;
  };
  const Axis player{"player", header.players};
  const Axis iteration{"iteration", header.checkpoints()};
  const Axis letter{kLetterAxis, sizeof(h5::ShortName)};
  const Axis slot{"slot", slots};
  const auto by_pair = [&](std::string name, Type type, const std::vector<Axis>& rest,
                           std::string_view description) {
    Dataset& dataset = datasets_.emplace_back(Dataset{std::move(name),
                                                      type,
                                                      {header.instances(), header.solvers()},
                                                      {"instance", "solver"},
                                                      std::string(description)});
    for (const Axis& axis : rest) {
      dataset.shape.push_back(axis.size);
      dataset.axes.emplace_back(axis.name);
    }
    if (dataset.name.find('/') != std::string::npos) dataset.axes.clear();
  };
  const bool old = header.format == 1;

  by_pair(kRecorded, Type::kI32, {}, "how many leading checkpoints are recorded");
  by_pair(kFinished, Type::kU8, {}, "1 once the run has ended");
  by_pair(kCpuSeconds, Type::kDouble, {}, "CPU seconds that the solver would use alone");
  by_pair(kGradients, Type::kI64, {}, "evaluations of one player's gradient");
  by_pair(kVerifiedValue, Type::kDouble, {player},
          "expected payoff of the best average profile, on the game as given");
  by_pair(kVerifiedGain, Type::kDouble, {player},
          "gain by a best response to the best average profile, on the game as given");
  by_pair(kTarget, old ? Type::kShortName : Type::kChar,
          old ? std::vector<Axis>() : std::vector{letter}, "the SIMD target that finished the run");
  // h5repack cannot compress a file that has an empty dataset.
  if (!old) {
    datasets_.push_back({kStates,
                         Type::kDouble,
                         {std::max<uint64_t>(states_.total(), 1)},
                         {},
                         "the finished runs' states, from which more iterations go on"});
  }
  for (const Iterate iterate : iterates_) {
    by_pair(TagsName(iterate), Type::kI32, {slot}, "the checkpoint of each slot's profile, or -1");
    datasets_.push_back({ProfilesName(iterate),
                         Type::kDouble,
                         {profiles_.total()},
                         {},
                         "packed profiles: [solver][slot][value] for each instance"});
    if (!old) by_pair(ChecksumsName(iterate), Type::kI32, {slot}, "of each slot's profile");
  }
  // What every reader checks comes last, so that a copy with a missing end does not pass.
  for (const ColumnInfo& info : Columns()) {
    if (!header.grid.measures.Has(info.measure)) continue;
    series_.emplace_back(std::string(info.name), info.per_player ? header.players : 1, info.column);
    by_pair(series_.back().name, Type::kDouble,
            info.per_player ? std::vector{iteration, player} : std::vector{iteration},
            info.description);
  }
  if (old) return;
  series_.emplace_back(kSeconds, 1, std::nullopt);
  by_pair(kSeconds, Type::kDouble, {iteration}, "CPU seconds spent on the iterations so far");
  by_pair(kCheckpointChecksums, Type::kI32, {iteration}, "of each checkpoint's values");
  by_pair(kRunChecksums, Type::kI32, {}, "of each finished run's other values");
}

Schema Schema::Read(const h5::File& file, const Header& header) {
  const uint64_t slots = file.ShapeOf(TagsName(Iterate::kAverage)).back();
  RequireFit(slots > 0 && slots <= kSlots, "profiles");
  Schema schema(header, slots);
  for (const Dataset& dataset : schema.datasets()) {
    RequireFit(file.ShapeOf(dataset.name) == dataset.shape, dataset.name);
  }
  return schema;
}

std::string Schema::ProfilesName(Iterate iterate) {
  return iterate == Iterate::kAverage ? "profiles/average" : "profiles/current";
}

std::string Schema::TagsName(Iterate iterate) { return ProfilesName(iterate) + "_checkpoint"; }

std::string Schema::ChecksumsName(Iterate iterate) {
  return iterate == Iterate::kAverage ? "checksums/average" : "checksums/current";
}

}  // namespace nearnash::store
