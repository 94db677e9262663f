#include "io/store/file_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "io/store/block.h"
#include "io/store/failure_note.h"
#include "io/store/format_1.h"
#include "nearnash/error.h"

namespace nearnash::store {
namespace {

// Well under the usual limit of 1,024 descriptors.
constexpr size_t kMostOpenFiles = 256;

void CheckJoinable(const Part& part, const Part& first) {
  std::optional<std::string> difference = SettingsDifference(part.header.grid, first.header.grid);
  if (!difference) difference = ObstacleToReuse(part.header.grid, first.header.grid);
  if (!difference) return;
  throw InputError(
      fmt::format("{}: cannot be joined with {}: it {}", part.path, first.path, *difference));
}

[[noreturn]] void RefuseNamesake(const Part& part, const std::string& name) {
  throw InputError(
      fmt::format("{}: its {} is not the one of that name in another file", part.path, name));
}

void JoinSolvers(Part& part, std::vector<Solver>& solvers) {
  for (const Solver& solver : part.header.grid.solvers) {
    const size_t place = std::ranges::find(solvers, solver.name, &Solver::name) - solvers.begin();
    if (place == solvers.size()) solvers.push_back(solver);
    if (solvers[place].source() != solver.source()) RefuseNamesake(part, solver.name);
    part.placement.solvers.push_back(place);
  }
}

// Grid by grid, and in each grid's own order, whatever the order of its shards.
void JoinInstances(std::vector<Part>& parts, Header& whole) {
  std::map<std::string, size_t> grids;
  std::vector<std::tuple<size_t, int64_t, size_t, size_t>> order;  // Grid, place, part, instance.
  for (size_t p = 0; p < parts.size(); ++p) {
    const Header& header = parts[p].header;
    const size_t grid = grids.try_emplace(header.grid_id, grids.size()).first->second;
    for (size_t i = 0; i < header.instances(); ++i)
      order.emplace_back(grid, header.places[i], p, i);
    parts[p].placement.instances.resize(header.instances());
  }
  std::ranges::sort(order);

  std::map<std::string, size_t> by_name;
  for (const auto& [grid, place, p, i] : order) {
    Part& part = parts[p];
    const Instance instance = part.header.grid.instances[i];
    const std::string name = grids.size() == 1 ? std::to_string(place) : Describe(instance);
    const auto [entry, added] = by_name.try_emplace(name, whole.instances());
    if (added) {
      whole.places.push_back(grids.size() == 1 ? place : std::ssize(whole.places));
      whole.grid.instances.push_back(instance);
      whole.facts.Add(part.header.facts[i]);
    }
    if (whole.facts.fingerprint(entry->second) != part.header.facts.fingerprint(i)) {
      RefuseNamesake(part, Describe(instance));
    }
    part.placement.instances[i] = entry->second;
  }
  if (grids.size() == 1) return;
  whole.grid_instances = whole.instances();
  whole.grid_id = GridId(whole.grid, whole.facts);
}

// The part's index for a place in the whole.
std::optional<size_t> Origin(const std::vector<size_t>& places, size_t place) {
  const auto found = std::ranges::find(places, place);
  if (found == places.end()) return std::nullopt;
  return found - places.begin();
}

}  // namespace

Part::Part(const std::filesystem::path& file)
    : path(file.string()), reader(std::make_shared<const Reader>(file)) {
  header = reader->header();
  finished = std::ranges::count(reader->ReadCounters().finished, 1);
  if (header.format == 1) header.facts = WithStakes(*reader);
}

std::shared_ptr<const Reader> Part::Open() const {
  if (reader) return reader;
  auto again = std::make_shared<const Reader>(path);
  if (again->header().grid_id != header.grid_id || again->header().places != header.places) {
    throw InputError(path + ": was replaced while it was being read");
  }
  return again;
}

bool Part::SameSplit(const Part& other) const {
  return header.grid_id == other.header.grid_id && header.shards == other.header.shards;
}

Header JoinParts(std::vector<Part>& parts) {
  const Header& first = parts.front().header;
  Header whole{.experiment = first.experiment,
               .report = first.report,
               .build = first.build,
               .arithmetic = first.arithmetic,
               .continued_from = first.continued_from,
               .grid_id = first.grid_id,
               .grid_instances = first.grid_instances,
               .grid = {.checkpoints = first.grid.checkpoints,
                        .measures = first.grid.measures,
                        .stop_at = first.grid.stop_at}};
  for (Part& part : parts) {
    CheckJoinable(part, parts.front());
    JoinSolvers(part, whole.grid.solvers);
    whole.build = JoinBuilds(whole.build, part.header.build);
    whole.players = std::max(whole.players, part.header.players);
    if (part.header.experiment != whole.experiment) whole.experiment.clear();
  }
  JoinInstances(parts, whole);

  whole.assigned.assign(whole.pairs(), 1);
  whole.state_sizes.resize(whole.pairs());
  for (const Part& part : parts) {
    const size_t solvers = part.header.solvers();
    for (size_t p = 0; p < part.header.pairs(); ++p) {
      const Pair pair{part.placement.instances[p / solvers], part.placement.solvers[p % solvers]};
      uint64_t& size = whole.state_sizes[whole.grid.index(pair)];
      size = std::max(size, part.header.state_sizes[p]);
    }
  }
  return whole;
}

FileSet::FileSet(std::span<const std::filesystem::path> paths, Header& whole) {
  if (paths.empty()) throw InputError("no results file was given");
  for (const std::filesystem::path& path : paths) {
    Part& part = parts_.emplace_back(path);
    // Damage to a file without checksums shows best in its profiles.
    if (part.header.format == 1) CheckWhole(*part.reader, Runs::kFinishedOnly);
    if (parts_.size() > kMostOpenFiles) part.reader.reset();
  }
  if (parts_.size() == 1) {
    whole = std::move(parts_[0].header);
    return;
  }
  whole = JoinParts(parts_);
  solvers_ = whole.solvers();
  checkpoints_ = whole.checkpoints();
  players_ = whole.players;
  measures_ = whole.grid.measures;
  std::map<std::pair<std::string, uint32_t>, std::set<uint32_t>> present;
  for (const Part& part : parts_) {
    present[{part.header.grid_id, part.header.shards}].insert(part.header.shard);
  }
  for (const auto& [split, shards] : present) missing_shards_ += split.second - shards.size();
}

std::string FileSet::Failures() const {
  for (const Part& part : parts_) {
    if (std::string noted = NotedFailures(part.path); !noted.empty()) return noted;
  }
  return {};
}

Records FileSet::ReadRecords(size_t first_instance, size_t instances) const {
  if (parts_.size() == 1) return parts_[0].reader->ReadRecords(first_instance, instances);
  Records records{.runs = std::vector<RunRecord>(instances * solvers_)};
  const size_t rows = records.runs.size() * checkpoints_;
  records.seconds.assign(rows, NAN);
  for (const ColumnInfo& info : Columns()) {
    if (!measures_.Has(info.measure)) continue;
    records.columns[info.column].assign(info.per_player ? rows * players_ : rows, NAN);
  }
  for (const Part& part : parts_) Overlay(part, first_instance, records);
  return records;
}

void FileSet::Overlay(const Part& part, size_t first_instance, Records& records) const {
  const std::vector<size_t>& places = part.placement.instances;
  const auto wanted = [&](size_t i) {
    return places[i] >= first_instance &&
           (places[i] - first_instance) * solvers_ < records.runs.size();
  };
  for (size_t begin = 0, end = 0; begin < places.size(); begin = end + 1) {
    for (end = begin; end < places.size() && wanted(end);) ++end;
    if (end == begin) continue;
    Records own = part.Open()->ReadRecords(begin, end - begin);
    const size_t solvers = part.header.solvers();
    for (size_t r = 0; r < own.runs.size(); ++r) {
      const size_t to = (places[begin + r / solvers] - first_instance) * solvers_ +
                        part.placement.solvers[r % solvers];
      if (own.runs[r].checkpoints <= records.runs[to].checkpoints) continue;
      const auto copy = [&](const std::vector<double>& from, std::vector<double>& into,
                            bool per_player) {
        const size_t width = per_player ? part.header.players : 1;
        const size_t into_width = per_player ? players_ : 1;
        for (size_t k = 0; k < checkpoints_; ++k) {
          std::copy_n(&from[(r * checkpoints_ + k) * width], width,
                      &into[(to * checkpoints_ + k) * into_width]);
        }
      };
      copy(own.seconds, records.seconds, false);
      for (const auto& [column, values] : own.columns) {
        copy(values, records.columns[column], Info(column).per_player);
      }
      records.runs[to] = std::move(own.runs[r]);
    }
  }
}

Instance FileSet::ReadInstance(size_t instance) const {
  if (parts_.size() == 1) return parts_[0].reader->ReadInstance(instance);
  for (const Part& part : parts_) {
    if (const auto own = Origin(part.placement.instances, instance))
      return part.Open()->ReadInstance(*own);
  }
  throw std::out_of_range("no such instance");
}

std::optional<StoredProfile> FileSet::ReadBestProfile(Pair pair, Iterate iterate) const {
  if (parts_.size() == 1) return parts_[0].reader->ReadBestProfile(pair, iterate);
  std::optional<StoredProfile> best;
  int32_t furthest = 0;
  for (const Part& part : parts_) {
    const auto instance = Origin(part.placement.instances, pair.instance);
    const auto solver = Origin(part.placement.solvers, pair.solver);
    if (!instance || !solver) continue;
    const std::shared_ptr<const Reader> reader = part.Open();
    const int32_t recorded = reader->ReadCounters(*instance, 1).recorded[*solver];
    if (recorded <= furthest) continue;
    furthest = recorded;
    best = reader->ReadBestProfile({*instance, *solver}, iterate);
  }
  return best;
}

}  // namespace nearnash::store
