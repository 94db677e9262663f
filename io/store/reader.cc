#include "io/store/reader.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <system_error>
#include <utility>

#include "engine/base/error.h"
#include "io/store/raw_file.h"

namespace nearnash::store {

namespace fs = std::filesystem;

Reader::Reader(fs::path path) : path_(std::move(path)) {
  Checked([&] { Open(); });
}

void Reader::Refuse(const std::string& reason) const {
  throw InputError(fmt::format("{}: {}", path_.string(), reason));
}

void Reader::Open() {
  try {
    const RawFile readable(path_, O_RDONLY | O_NONBLOCK);
  } catch (const std::system_error& error) {
    Refuse(error.code().message());
  }
  if (fs::is_directory(path_)) Refuse("is a folder, not a results file");
  if (!fs::is_regular_file(path_) || !h5::IsHdf5(path_)) {
    Refuse("is not a nearnash results file, nor any HDF5 file");
  }
  file_.emplace(path_, h5::File::Mode::kRead);
  const std::optional<int64_t> version = ReadFormatVersion(*file_);
  if (!version) Refuse("is an HDF5 file, but not a nearnash results file");
  if (*version > kFormatVersion) {
    Refuse(fmt::format("has format version {}, from a newer nearnash; this one reads up to {}",
                       *version, kFormatVersion));
  }
  try {
    header_ = ReadHeader(*file_);
  } catch (const InputError& error) {
    Refuse(error.what());  // A solver or a measure that this release does not know.
  }
  schema_ = ReadSchema(*file_, *header_);
}

// The writer stores values, then `recorded`, then `finished`. Reading in the opposite order means
// that nothing is counted before it is there.
Counters Reader::ReadCounters(size_t first_instance, size_t instances) const {
  Counters counters;
  counters.finished = Read<uint8_t>(kFinished, first_instance, instances);
  counters.recorded = Read<int32_t>(kRecorded, first_instance, instances);
  for (size_t pair = 0; pair < counters.recorded.size(); ++pair) {
    const int32_t recorded = counters.recorded[pair];
    if (recorded < (counters.finished[pair] != 0 ? 1 : 0) ||
        std::cmp_greater(recorded, header_->checkpoints())) {
      Refuse(fmt::format("is damaged: a run claims {} checkpoints", recorded));
    }
  }
  return counters;
}

std::vector<RunRecord> Reader::ReadRuns(size_t first_instance, size_t instances) const {
  const Counters counters = ReadCounters(first_instance, instances);
  const auto seconds = Read<double>(kCpuSeconds, first_instance, instances);
  const auto gradients = Read<uint64_t>(kGradients, first_instance, instances);
  const auto values = Read<double>(kVerifiedValue, first_instance, instances);
  const auto gains = Read<double>(kVerifiedGain, first_instance, instances);
  const auto targets = Read<h5::ShortName>(kTarget, first_instance, instances);

  const auto tags = Read<int32_t>(Schema::TagsName(Iterate::kAverage), first_instance, instances);

  const size_t solvers = header_->solvers();
  const size_t slots = schema_->slots();
  std::vector<RunRecord> runs(instances * solvers);
  for (size_t r = 0; r < runs.size(); ++r) {
    RunRecord& run = runs[r];
    run.assigned = header_->assigned[first_instance * solvers + r] != 0;
    run.finished = counters.finished[r] != 0;
    run.checkpoints = counters.recorded[r];
    if (run.checkpoints > 0) run.cost = {seconds[r], gradients[r]};
    const auto own_tags = std::span(tags).subspan(r * slots, slots);
    if (const auto slot = ActiveSlot(own_tags, counters.recorded[r]))
      run.best_checkpoint = own_tags[*slot];
    if (!run.finished) continue;
    const size_t first = r * header_->players;
    const size_t players = header_->facts[first_instance + r / solvers].players();
    run.verified.values.assign(&values[first], &values[first] + players);
    run.verified.gains.assign(&gains[first], &gains[first] + players);
    run.target.assign(targets[r].begin(), std::ranges::find(targets[r], '\0'));
  }
  return runs;
}

Records Reader::ReadSlice(size_t first_instance, size_t instances) const {
  Records slice{.runs = ReadRuns(first_instance, instances)};
  const size_t checkpoints = header_->checkpoints();
  for (const ColumnInfo& column : schema_->columns()) {
    auto values = Read<double>(std::string(column.name), first_instance, instances);
    // A row that is not yet counted may be half written.
    const size_t width = column.per_player ? header_->players : 1;
    for (size_t r = 0; r < slice.runs.size(); ++r) {
      const size_t recorded = slice.runs[r].checkpoints;
      std::fill_n(values.data() + (r * checkpoints + recorded) * width,
                  (checkpoints - recorded) * width, std::numeric_limits<double>::quiet_NaN());
    }
    slice.columns[column.column] = std::move(values);
  }
  return slice;
}

Instance Reader::ReadInstance(size_t instance) const {
  Instance stored = header_->grid.instances.at(instance);
  stored.text = Checked([&] { return ReadGameText(*file_, instance); });
  return stored;
}

std::optional<StoredProfile> Reader::ReadBestProfile(Pair pair, Iterate iterate) const {
  if (std::ranges::count(schema_->iterates(), iterate) == 0) return std::nullopt;
  const auto read_recorded = [&] {
    return Read<int32_t>(kRecorded, pair.instance, 1).at(pair.solver);
  };
  // The active slot is overwritten only after the count has moved on, so an unchanged count means
  // that the profile was read whole.
  while (true) {
    const int32_t recorded = read_recorded();
    const auto all_tags = Read<int32_t>(Schema::TagsName(iterate), pair.instance, 1);
    const auto tags = std::span(all_tags).subspan(pair.solver * schema_->slots(), schema_->slots());
    std::optional<StoredProfile> best;
    if (const std::optional<size_t> slot = ActiveSlot(tags, recorded)) {
      best = {static_cast<size_t>(tags[*slot]),
              Read<double>(Schema::ProfilesName(iterate), schema_->ProfileStart(pair, *slot),
                           schema_->ProfileSize(pair.instance))};
    }
    if (read_recorded() == recorded) return best;
  }
}

std::optional<std::map<std::string, uint64_t>> Reader::Offsets() const {
  std::map<std::string, uint64_t> offsets;
  for (const Dataset& dataset : schema_->datasets()) {
    const auto extent = Checked([&] { return file_->ExtentOf(dataset.name, dataset.type); });
    if (!extent) return std::nullopt;
    offsets[dataset.name] = extent->offset;
  }
  return offsets;
}

}  // namespace nearnash::store
