#include "io/store/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "nearnash/error.h"
#include "nearnash/load.h"

namespace nearnash::store {
namespace {

std::string DescribeStop(const std::optional<double>& stop_at) {
  return stop_at ? fmt::format("{}", *stop_at) : "none";
}

std::string DescribeShard(uint32_t shard, uint32_t shards) {
  return shards == 1 ? "a whole grid" : fmt::format("shard {}/{}", shard, shards);
}

std::string DescribeMissing(std::string_view what, std::string_view name, bool changed) {
  if (changed) return fmt::format("was run with the {} {}, which has changed since", what, name);
  return fmt::format("has the {0} {1}, which is now left out (to add {0}s, name the old ones too)",
                     what, name);
}

bool GoesOnFrom(const Grid& stored, const Grid& wanted) {
  return std::ranges::mismatch(stored.checkpoints, wanted.checkpoints).in1 ==
         stored.checkpoints.end();
}

std::optional<std::string> RecordingDifference(const Grid& stored, const Grid& wanted) {
  if (stored.measures != wanted.measures) {
    return fmt::format("has the measures {}, not {}", stored.measures.ToString(),
                       wanted.measures.ToString());
  }
  if (stored.stop_at != wanted.stop_at) {
    return fmt::format("has stop-at {}, not {}", DescribeStop(stored.stop_at),
                       DescribeStop(wanted.stop_at));
  }
  return std::nullopt;
}

// Any change moves pairs between shards, which would drop finished ones.
std::optional<std::string> ShardDifference(const Header& stored, const PreparedGrid& prepared) {
  Grid grid = prepared.grid;
  if (stored.solvers() != grid.solvers.size() || stored.grid_instances != grid.instances.size()) {
    return fmt::format(
        "is a shard of {} instances and {} solvers, not {} and {} (to grow it, make new shards "
        "with --reuse)",
        stored.grid_instances, stored.solvers(), grid.instances.size(), grid.solvers.size());
  }
  grid.checkpoints = stored.grid.checkpoints;
  if (stored.grid_id == GridId(grid, prepared.facts)) return std::nullopt;
  return "is a shard of a grid with other or changed games or solvers, or in another order";
}

std::optional<std::string> ObstacleToEnlarging(const Header& stored, const PreparedGrid& prepared) {
  const Grid& grid = prepared.grid;
  if (auto obstacle = ObstacleToReuse(stored.grid, grid)) return obstacle;
  const Placement placement = Place(stored, grid, prepared.facts);
  for (size_t s = 0; s < stored.solvers(); ++s) {
    if (placement.solvers[s] != Placement::kNowhere) continue;
    const std::string& name = stored.grid.solvers[s].name;
    return DescribeMissing("solver", name,
                           std::ranges::count(grid.solvers, name, &Solver::name) > 0);
  }
  if (stored.shards > 1) return ShardDifference(stored, prepared);
  for (size_t i = 0; i < stored.instances(); ++i) {
    if (placement.instances[i] != Placement::kNowhere) continue;
    const std::string name = Describe(stored.grid.instances[i]);
    return DescribeMissing("instance", name,
                           std::ranges::count(grid.instances, name, Describe) > 0);
  }
  return std::nullopt;
}

}  // namespace

Placement Place(const Header& stored, const Grid& grid, const FactsList& facts) {
  // Equal ones are matched in order.
  const auto match = [](size_t stored_count, size_t count, auto stored_key, auto key) {
    std::vector<size_t> places(stored_count, Placement::kNowhere);
    size_t same = 0;  // A grid mostly begins as the stored one does, which takes no map.
    for (; same < std::min(stored_count, count) && stored_key(same) == key(same); ++same)
      places[same] = same;
    std::multimap<uint64_t, size_t> unmatched;
    for (size_t i = same; i < count && same < stored_count; ++i) unmatched.emplace(key(i), i);
    for (size_t i = same; i < stored_count; ++i) {
      const auto [found, end] = unmatched.equal_range(stored_key(i));
      if (found != end) places[i] = unmatched.extract(found).mapped();
    }
    return places;
  };
  return {match(
              stored.instances(), facts.size(),
              [&](size_t i) {
                return HashInstance(0, stored.grid.instances[i], stored.facts.fingerprint(i));
              },
              [&](size_t i) { return HashInstance(0, grid.instances[i], facts.fingerprint(i)); }),
          match(
              stored.solvers(), grid.solvers.size(),
              [&](size_t s) { return HashSolver(0, stored.grid.solvers[s]); },
              [&](size_t s) { return HashSolver(0, grid.solvers[s]); })};
}

void KeepStoredPaths(const Header& stored, PreparedGrid& prepared) {
  namespace fs = std::filesystem;
  const auto key = [](const Instance& instance, uint64_t fingerprint) {
    return std::tuple(fs::path(instance.game).filename(), instance.params, fingerprint);
  };
  std::set<std::string> wanted;
  for (const Instance& instance : prepared.grid.instances) wanted.insert(instance.game);
  std::set<std::string> known;
  std::multimap<std::tuple<fs::path, std::string, uint64_t>, std::string> unclaimed;
  for (size_t i = 0; i < stored.instances(); ++i) {
    const Instance old = stored.grid.instances[i];
    known.insert(old.game);
    if (IsFile(old) && !wanted.contains(old.game)) {
      unclaimed.emplace(key(old, stored.facts.fingerprint(i)), old.game);
    }
  }
  if (unclaimed.empty()) return;
  InstanceList& instances = prepared.grid.instances;
  for (Instance instance : std::exchange(instances, {})) {
    const uint64_t fingerprint = prepared.facts.fingerprint(instances.size());
    const auto [found, end] = unclaimed.equal_range(key(instance, fingerprint));
    if (found != end && !known.contains(instance.game))
      instance.game = unclaimed.extract(found).mapped();
    instances.push_back(std::move(instance));
  }
}

uint64_t KeepStoredCheckpoints(const Header& stored, Grid& grid) {
  // With the same horizon, this may be the very command that extended the file.
  const bool further = grid.iterations() > stored.grid.iterations();
  const uint64_t from = further ? stored.grid.iterations() : stored.continued_from;
  const std::vector<uint64_t>& old = stored.grid.checkpoints;
  std::vector<uint64_t> joined(old.begin(), std::ranges::upper_bound(old, from));
  joined.insert(joined.end(), std::ranges::upper_bound(grid.checkpoints, from),
                grid.checkpoints.end());
  if (further && joined == grid.checkpoints) return 0;
  if (further || (joined == old && grid.iterations() == old.back())) grid.checkpoints = joined;
  return from;
}

std::optional<std::string> SettingsDifference(const Grid& stored, const Grid& wanted) {
  if (stored.iterations() != wanted.iterations()) {
    return fmt::format("has {} iterations, not {}", stored.iterations(), wanted.iterations());
  }
  if (stored.checkpoints.size() != wanted.checkpoints.size()) {
    return fmt::format("has {} checkpoints, not {}", stored.checkpoints.size(),
                       wanted.checkpoints.size());
  }
  if (stored.checkpoints != wanted.checkpoints) {
    const auto [has, wants] = std::ranges::mismatch(stored.checkpoints, wanted.checkpoints);
    return fmt::format("has another spacing, with a checkpoint at iteration {}, not {}", *has,
                       *wants);
  }
  return RecordingDifference(stored, wanted);
}

std::optional<std::string> ObstacleToReuse(const Grid& stored, const Grid& wanted) {
  if (!GoesOnFrom(stored, wanted)) return SettingsDifference(stored, wanted);
  if (auto difference = RecordingDifference(stored, wanted)) return difference;
  const auto hash = [](const Solver& solver) { return HashSolver(0, solver); };
  if (stored.stop_at &&
      !std::ranges::is_permutation(stored.solvers, wanted.solvers, {}, hash, hash)) {
    return "was run with stop-at, where other solvers would change when each instance stops";
  }
  return std::nullopt;
}

void CheckEnlarges(const Header& stored, const PreparedGrid& prepared, uint32_t shard,
                   uint32_t shards, const std::string& path) {
  const std::optional<std::string> obstacle =
      stored.shard == shard && stored.shards == shards
          ? ObstacleToEnlarging(stored, prepared)
          : fmt::format("is {}, not {}", DescribeShard(stored.shard, stored.shards),
                        DescribeShard(shard, shards));
  if (!obstacle) return;
  throw InputError(fmt::format("{}: holds a different configuration: it {}\n{}", path, *obstacle,
                               kOutputAdvice));
}

}  // namespace nearnash::store
