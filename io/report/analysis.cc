#include "io/report/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/base/parse.h"
#include "engine/base/text.h"
#include "engine/families/builtin.h"
#include "io/experiment/experiment.h"

namespace nearnash {
namespace {

using Members = std::vector<size_t>;

constexpr std::string_view kSeedKey = "seed=";

double ThresholdOf(const ReportOptions& options) {
  const double threshold = options.threshold.value_or(kDefaultThreshold);
  if (!std::isfinite(threshold) || threshold < 0) {
    throw InputError("the threshold must be a number of at least 0");
  }
  return threshold;
}

Units UnitsOf(const ReportOptions& options) {
  if (options.relative) return Units::kRange;
  return options.threshold ? Units::kPayoff : Units::kByFamily;
}

SelectionRule RuleOf(const Results& results, const std::string& name) {
  if (name.empty() || name == "c1") return SelectionRule::kC1;
  const SelectionRule rule = ParseSelectionRule(name);
  // Only C1's choice is verified, so any other is judged by the recorded gap.
  for (const Column column : {Info(rule).needs, Column::kGap}) {
    if (results.columns.contains(column)) continue;
    throw InputError(fmt::format("the rule '{}' needs the measure '{}'; this file has {}", name,
                                 Name(Info(column).measure), results.grid.measures.ToString()));
  }
  return rule;
}

Readings ReadingsOf(const Results& results) {
  std::vector<RunState> runs;
  runs.reserve(results.runs.size());
  for (const RunRecord& run : results.runs) {
    runs.push_back({run.finished, run.checkpoints, run.verified.gains});
  }
  return {results.grid, results.facts, results.players, results.columns, std::move(runs)};
}

std::optional<uint64_t> SeedOf(const Instance& instance) {
  const Family* family = FindFamily(instance.game);
  if (family == nullptr) return std::nullopt;
  for (const std::string_view setting : Split(instance.params, ';')) {
    if (setting.starts_with(kSeedKey))
      return ParseNumber<uint64_t>(setting.substr(kSeedKey.size()));
  }
  return std::nullopt;
}

Members WithSeeds(const Grid& grid, Members instances, std::string_view list) {
  const std::vector<uint64_t> listed = ParseSeeds(list);
  const std::unordered_set<uint64_t> seeds(listed.begin(), listed.end());
  std::erase_if(instances, [&](size_t i) {
    const auto seed = SeedOf(grid.instances[i]);
    return !seed || !seeds.contains(*seed);
  });
  return instances;
}

// `game` is a file or a family, which may be followed by some of its parameters.
bool Matches(const Instance& instance, std::string game) {
  if (game == instance.game) return true;
  if (!game.starts_with(instance.game + ':')) return false;
  game.erase(0, instance.game.size() + 1);
  std::ranges::replace(game, ',', ';');
  const std::vector<std::string_view> held = Split(instance.params, ';');
  return std::ranges::all_of(Split(game, ';'), [&](std::string_view setting) {
    return std::ranges::find(held, setting) != held.end();
  });
}

Members InstancesOf(const Grid& grid, const ReportOptions& options) {
  Members instances(grid.instances.size());
  std::iota(instances.begin(), instances.end(), 0);
  if (!options.game.empty()) {
    // The canonical spelling drops implied defaults and respells numbers.
    const bool narrowed = options.game.find(':') != std::string::npos && IsBuiltin(options.game);
    const Instance exact = narrowed ? ParseBuiltin(options.game) : Instance();
    std::erase_if(instances, [&](size_t i) {
      const Instance& held = grid.instances[i];
      return !Matches(held, options.game) &&
             (held.game != exact.game || held.params != exact.params);
    });
  }
  if (!options.seeds.empty()) instances = WithSeeds(grid, std::move(instances), options.seeds);
  // A shard may hold no instance at all.
  if (instances.empty() && !(options.game.empty() && options.seeds.empty())) {
    throw InputError(
        "the file holds no instance of that game and those seeds; "
        "`nearnash export FILE --table selected` lists the ones that it holds");
  }
  return instances;
}

// Nothing unless every name is among the solvers.
template <class Names>
std::optional<Members> FindSolvers(const Grid& grid, Indices among, const Names& names) {
  const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
  Members found;
  std::ranges::copy_if(among, std::back_inserter(found),
                       [&](size_t s) { return wanted.contains(grid.solvers[s].name); });
  return found.size() == wanted.size() ? std::optional(found) : std::nullopt;
}

Members SolversOf(const Grid& grid, const std::string& list) {
  Members all(grid.solvers.size());
  std::iota(all.begin(), all.end(), 0);
  if (list.empty()) return all;
  std::vector<std::string> names;
  for (const Solver& solver : ParseSolvers(list)) names.push_back(solver.name);
  if (const auto found = FindSolvers(grid, all, names)) return *found;
  std::vector<std::string_view> held;
  for (const Solver& solver : grid.solvers) {
    held.push_back(solver.name);
    std::erase(names, solver.name);
  }
  throw InputError(fmt::format("the file holds no runs of {}; its solvers are {}",
                               fmt::join(names, ", "), fmt::join(held, ", ")));
}

Members LearnersOf(const Grid& grid, Members solvers) {
  std::erase_if(solvers, [&](size_t s) { return grid.solvers[s].path; });
  return solvers;
}

std::vector<Group> PoolsOf(const Results& results, const Members& solvers) {
  std::vector<Group> pools = {{"all", solvers}};
  // The path solves nearly everything, which would hide how the others did.
  if (Members learners = LearnersOf(results.grid, solvers);
      !learners.empty() && learners != solvers) {
    pools.push_back({"learners", std::move(learners)});
  }
  for (const Pool& pool : Pools()) {
    // Its twelve happen to be among the two-player grid's solvers, where they mean nothing.
    if (pool.name == "leduc3" && results.players < 3) continue;
    const auto members = FindSolvers(results.grid, solvers, pool.solvers);
    if (!members) continue;
    if (const auto same = std::ranges::find(pools, *members, &Group::members);
        same != pools.end()) {
      same->name = pool.name;
    } else {
      pools.push_back({std::string(pool.name), *members});
    }
  }
  return pools;
}

Group MainPoolOf(const std::vector<Group>& pools, const ReportOptions& options) {
  for (const std::string_view name : {"pool16", "leduc3", "pool7", "learners"}) {
    const auto found = std::ranges::find(pools, name, &Group::name);
    if (options.solvers.empty() && found != pools.end()) return *found;
  }
  return pools[0];
}

std::vector<Group> VersusOf(const Grid& grid, const ReportOptions& options) {
  std::vector<Group> groups;
  groups.reserve(options.versus.size());
  for (const std::string& list : options.versus) groups.push_back({list, SolversOf(grid, list)});
  return groups;
}

std::vector<Group> PublishedSets(const Grid& grid, Members instances) {
  std::erase_if(instances, [&](size_t i) { return grid.instances[i].game != "biased_leduc"; });
  std::vector<Group> sets = {{"in-sample", WithSeeds(grid, instances, "0-63")},
                             {"held-out", WithSeeds(grid, instances, "64-127")},
                             {"fresh", WithSeeds(grid, instances, "128-191")}};
  std::erase_if(sets, [](const Group& set) { return set.members.empty(); });
  return sets;
}

std::vector<Group> SetsOf(const Grid& grid, const Members& instances,
                          const ReportOptions& options) {
  if (options.sets.empty()) return PublishedSets(grid, instances);
  std::vector<Group> sets;
  for (const std::string& set : options.sets) {
    const size_t equals = set.rfind('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError(fmt::format("'{}' is not a set of seeds; write NAME=0-63", Printable(set)));
    }
    sets.push_back({set.substr(0, equals), WithSeeds(grid, instances, set.substr(equals + 1))});
    if (sets.back().members.empty()) {
      throw InputError(fmt::format("the file holds no seed of the set '{}'", Printable(set)));
    }
  }
  return sets;
}

// In order of first appearance.
template <class Key>
std::vector<Group> GroupBy(const Members& members, Key key) {
  std::vector<Group> groups;
  std::map<std::string, size_t> places;
  for (const size_t member : members) {
    const auto [place, added] = places.emplace(key(member), groups.size());
    if (added) groups.push_back({place->first, {}});
    groups[place->second].members.push_back(member);
  }
  return groups;
}

std::string Spelling(const std::string& game, const std::vector<std::string_view>& settings) {
  return fmt::format("{}{}{}", game, settings.empty() ? "" : ":", fmt::join(settings, ","));
}

}  // namespace

Analysis::Analysis(const Results& file, const ReportOptions& options)
    : results(file),
      threshold(ThresholdOf(options)),
      units(UnitsOf(options)),
      rule(RuleOf(file, options.rule)),
      readings(ReadingsOf(file)),
      selector(readings, units),
      instances(InstancesOf(file.grid, options)),
      solvers(SolversOf(file.grid, options.solvers)),
      pools(PoolsOf(file, solvers)),
      main_pool(MainPoolOf(pools, options)),
      versus(VersusOf(file.grid, options)),
      sets(SetsOf(file.grid, instances, options)),
      audit(Audit([](auto&&...) {})) {}

std::string Analysis::Label(size_t index) const {
  return Spelling(instance(index).game, Split(instance(index).params, ';'));
}

std::optional<uint64_t> Analysis::Iteration(Point point) const {
  if (solver(point.pair.solver).path) return std::nullopt;
  return results.grid.checkpoints[point.checkpoint];
}

double Analysis::ShareOfCost(Pair pair, size_t checkpoint) const {
  const size_t recorded = readings.run(pair).checkpoints;
  if (checkpoint + 1 >= recorded) return 1;
  const std::vector<uint64_t>& iterations = results.grid.checkpoints;
  return static_cast<double>(iterations[checkpoint]) /
         static_cast<double>(iterations[recorded - 1]);
}

std::vector<size_t> Analysis::Learners() const { return LearnersOf(results.grid, solvers); }

std::vector<Group> Analysis::ByFamily() const {
  return GroupBy(instances, [&](size_t i) {
    return FindFamily(instance(i).game) != nullptr ? instance(i).game : "files";
  });
}

std::vector<Group> Analysis::BySetting() const {
  return GroupBy(instances, [&](size_t i) {
    std::vector<std::string_view> settings = Split(instance(i).params, ';');
    std::erase_if(settings, [](std::string_view text) { return text.starts_with(kSeedKey); });
    return Spelling(instance(i).game, settings);
  });
}

}  // namespace nearnash
