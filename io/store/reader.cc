#include "io/store/reader.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <system_error>
#include <utility>

#include "io/store/format_1.h"
#include "io/store/header_file.h"
#include "io/store/raw_file.h"
#include "nearnash/error.h"

namespace nearnash::store {

namespace fs = std::filesystem;

Reader::Reader(fs::path path, Extent extent) : path_(std::move(path)) {
  Checked([&] { Open(extent); });
}

Reader::Reader(fs::path path, Header header) : path_(std::move(path)), header_(std::move(header)) {
  Checked([&] { Open(Extent::kWhole); });
}

void Reader::Refuse(const std::string& reason) const {
  throw InputError(fmt::format("{}: {}", path_.string(), reason));
}

void Reader::RefuseDamaged(size_t pair, std::string_view what) const {
  const Grid& grid = header_->grid;
  Refuse(fmt::format("is damaged, in {} of {} on {}", what,
                     grid.solvers[pair % grid.solvers.size()].name,
                     Describe(grid.instances[pair / grid.solvers.size()])));
}

void Reader::Open(Extent extent) {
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
    if (!header_) header_ = ReadHeader(*file_);
  } catch (const InputError& error) {
    Refuse(error.what());  // A solver or a measure that this release does not know.
  }
  if (extent == Extent::kWhole) schema_ = std::make_shared<Schema>(Schema::Read(*file_, *header_));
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
      RefuseDamaged(first_instance * header_->solvers() + pair, "the count of checkpoints");
    }
  }
  return counters;
}

std::vector<h5::ShortName> Reader::ReadTargets(size_t first_instance, size_t instances) const {
  if (header_->format == 1) return Read<h5::ShortName>(kTarget, first_instance, instances);
  const auto letters = Read<char>(kTarget, first_instance, instances);
  std::vector<h5::ShortName> targets(instances * header_->solvers());
  std::ranges::copy(std::as_bytes(std::span(letters)),
                    std::as_writable_bytes(std::span(targets)).begin());
  return targets;
}

std::vector<RunRecord> Reader::ReadRuns(size_t first_instance, size_t instances, Runs which) const {
  const Counters counters = ReadCounters(first_instance, instances);
  const auto seconds = Read<double>(kCpuSeconds, first_instance, instances);
  const auto gradients = Read<uint64_t>(kGradients, first_instance, instances);
  const auto values = Read<double>(kVerifiedValue, first_instance, instances);
  const auto gains = Read<double>(kVerifiedGain, first_instance, instances);
  const auto targets = ReadTargets(first_instance, instances);
  std::vector<std::vector<int32_t>> tags;  // By Iterate.
  for (const Iterate iterate : schema_->iterates()) {
    tags.push_back(Read<int32_t>(Schema::TagsName(iterate), first_instance, instances));
  }
  std::vector<int32_t> checksums;
  if (header_->format > 1) checksums = Read<int32_t>(kRunChecksums, first_instance, instances);

  const size_t solvers = header_->solvers();
  std::vector<RunRecord> runs(instances * solvers);
  for (size_t r = 0; r < runs.size(); ++r) {
    const size_t pair = first_instance * solvers + r;
    RunRecord& run = runs[r];
    run.assigned = header_->assigned[pair] != 0;
    run.finished = counters.finished[r] != 0;
    if (counters.recorded[r] == 0 || (which == Runs::kFinishedOnly && !run.finished)) continue;
    run.checkpoints = counters.recorded[r];
    run.cost = {.cpu_seconds = seconds[r], .gradients = gradients[r]};
    const std::vector<int32_t> own_tags = TagsOf(tags, r, schema_->slots());
    const auto slot = ActiveSlot(std::span(own_tags).first(schema_->slots()), counters.recorded[r]);
    if (slot) run.best_checkpoint = own_tags[*slot];
    if (!run.finished) continue;
    const size_t first = r * header_->players;
    const size_t players = header_->facts.shared(pair / solvers).players();
    run.verified.values.assign(&values[first], &values[first] + players);
    run.verified.gains.assign(&gains[first], &gains[first] + players);
    run.target.assign(targets[r].begin(), std::ranges::find(targets[r], '\0'));
    if (!checksums.empty() && checksums[r] != RunChecksum(pair, run, own_tags)) {
      RefuseDamaged(pair, "the final values");
    }
  }
  return runs;
}

Records Reader::ReadRecords(size_t first_instance, size_t instances, Runs runs) const {
  Records records{.runs = ReadRuns(first_instance, instances, runs)};
  const size_t checkpoints = header_->checkpoints();
  std::vector<int32_t> sums(records.runs.size() * checkpoints);
  for (const Series& series : schema_->series()) {
    std::vector<double>& values = series.column ? records.columns[*series.column] : records.seconds;
    values = Read<double>(series.name, first_instance, instances);
    if (header_->format > 1) {
      series.AddChecksums(first_instance * header_->solvers() * checkpoints, values, sums);
    }
    // A row that is not yet counted may be half written.
    for (size_t r = 0; r < records.runs.size(); ++r) {
      const size_t recorded = records.runs[r].checkpoints;
      std::fill_n(values.data() + (r * checkpoints + recorded) * series.width,
                  (checkpoints - recorded) * series.width,
                  std::numeric_limits<double>::quiet_NaN());
    }
  }
  CheckCheckpoints(first_instance, records, sums);
  if (header_->format == 1) EstimateCosts(header_->grid, records);
  return records;
}

void Reader::CheckCheckpoints(size_t first_instance, const Records& records,
                              std::span<const int32_t> sums) const {
  const size_t solvers = header_->solvers();
  const bool old = header_->format == 1;
  std::vector<int32_t> stored;
  if (!old)
    stored = Read<int32_t>(kCheckpointChecksums, first_instance, records.runs.size() / solvers);
  for (size_t r = 0; r < records.runs.size(); ++r) {
    const size_t pair = first_instance * solvers + r;
    const size_t first = r * header_->checkpoints();
    const RunRecord& run = records.runs[r];
    const bool whole =
        old ? !run.finished || CouldBeRecorded(*header_, pair / solvers, records, r)
            : std::equal(&sums[first], &sums[first] + run.checkpoints, &stored[first]);
    if (!whole) RefuseDamaged(pair, "the checkpoints");
  }
}

std::vector<int32_t> Reader::ReadProfileChecksums(Iterate iterate, size_t first_instance,
                                                  size_t instances) const {
  if (header_->format > 1) {
    return Read<int32_t>(Schema::ChecksumsName(iterate), first_instance, instances);
  }
  return std::vector<int32_t>(instances * header_->solvers() * schema_->slots());
}

void Reader::CheckProfile(Pair pair, const StoredProfile& profile, int32_t checksum) const {
  const size_t index = header_->grid.index(pair);
  const bool whole = header_->format > 1 ? checksum == ProfileChecksum(index, profile)
                                         : CouldBeProfile(profile.packed);
  if (!whole) RefuseDamaged(index, "the stored profile");
}

Instance Reader::ReadInstance(size_t instance) const {
  Instance stored = header_->grid.instances[instance];
  stored.text = Checked([&] { return ReadGameText(*file_, *header_, instance); });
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
    int32_t checksum = 0;
    if (const std::optional<size_t> slot = ActiveSlot(tags, recorded)) {
      best = {static_cast<size_t>(tags[*slot]),
              Read<double>(Schema::ProfilesName(iterate), schema_->ProfileStart(pair, *slot),
                           schema_->ProfileSize(pair.instance))};
      checksum = ReadProfileChecksums(iterate, pair.instance, 1)[pair.solver * tags.size() + *slot];
    }
    if (read_recorded() != recorded) continue;
    if (best) CheckProfile(pair, *best, checksum);
    return best;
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
