#include "io/report/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>

#include "engine/families/builtin.h"
#include "io/experiment/experiment.h"
#include "io/formats/spot_file.h"
#include "io/store/file_set.h"
#include "nearnash/error.h"

namespace nearnash::reports {
namespace {

using Members = std::vector<size_t>;

// Large enough that the cost of asking HDF5 for them vanishes.
constexpr size_t kReadBytes = 4 << 20;

double ThresholdOf(const Grid& grid, const ReportOptions& options) {
  constexpr double kSpotThreshold = 1e-3;  // Poker users call 0.1% of the pot solved.
  const bool spots = !grid.instances.empty() && std::ranges::all_of(grid.instances, IsSpot);
  const double threshold = options.threshold.value_or(spots ? kSpotThreshold : kDefaultThreshold);
  if (!std::isfinite(threshold) || threshold < 0) {
    throw InputError("the threshold must be a number of at least 0");
  }
  return threshold;
}

Units UnitsOf(const ReportOptions& options) {
  if (options.relative) return Units::kStakes;
  return options.threshold ? Units::kPayoff : Units::kByFamily;
}

Criterion CriterionOf(const Results& results, const std::string& name) {
  if (name.empty() || name == "c1") return Criterion::kC1;
  const Criterion criterion = ParseCriterion(name);
  // Only C1's choice is verified, so any other is judged by the recorded gap.
  for (const Column column : {Info(criterion).needs, Column::kGap}) {
    if (results.grid.measures.Has(Info(column).measure)) continue;
    throw InputError(fmt::format("the rule '{}' needs the measure '{}'; this file has {}", name,
                                 Name(Info(column).measure), results.grid.measures.ToString()));
  }
  return criterion;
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
  for (const Solver& solver : ParseSolvers(list, RulesOf(grid.solvers)))
    names.push_back(solver.name);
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
  std::erase_if(solvers, [&](size_t s) { return !grid.solvers[s].iterates; });
  return solvers;
}

// By the experiment's name.
const std::map<std::string_view, Presentation>& ShippedPresentations() {
  static const auto presentations = [] {
    std::map<std::string_view, Presentation> all;
    for (const auto& shipped : ShippedExperiments()) {
      all[shipped.name] = ReadPresentation(shipped.toml, std::string(shipped.name));
    }
    return all;
  }();
  return presentations;
}

// What the file leaves open comes from the shipped experiment of its name, which is all that an
// older file has, and then from one that is about its game.
Presentation PresentationOf(const Results& results) {
  Presentation own = ReadPresentation(results.report, "the stored [report]");
  const auto fill = [&](const Presentation& from) {
    if (own.sets.empty()) std::tie(own.game, own.sets) = std::tie(from.game, from.sets);
    if (own.pool.empty()) own.pool = from.pool;
    if (own.overview.empty()) own.overview = from.overview;
  };
  if (const auto named = ShippedPresentations().find(results.experiment);
      named != ShippedPresentations().end()) {
    fill(named->second);
  }
  const Members all = SolversOf(results.grid, "");
  const bool has_published_pool = std::ranges::any_of(Pools(), [&](const Pool& pool) {
    return FindSolvers(results.grid, all, pool.solvers).has_value();
  });
  for (auto [name, shipped] : ShippedPresentations()) {
    if (shipped.game.empty()) continue;
    const size_t matching = std::ranges::count_if(
        results.grid.instances,
        [&game = shipped.game](const Instance& one) { return Matches(one, game); });
    // Other games beside it, or other solvers on it, make it the user's own experiment.
    if (matching < results.grid.instances.size() || !has_published_pool) shipped.overview.clear();
    if (matching > 0) fill(shipped);
  }
  return own;
}

// A pool that belongs to one experiment may happen to lie within another's solvers, where it means
// nothing.
bool BelongsElsewhere(const Pool& pool, const Presentation& presentation) {
  return pool.name != presentation.pool &&
         std::ranges::any_of(ShippedPresentations(),
                             [&](const auto& shipped) { return shipped.second.pool == pool.name; });
}

std::vector<Group> PoolsOf(const Results& results, const Members& solvers,
                           const Presentation& presentation) {
  std::vector<Group> pools = {{"all", solvers}};
  // The path solves nearly everything, which would hide how the others did.
  if (Members learners = LearnersOf(results.grid, solvers);
      !learners.empty() && learners != solvers) {
    pools.push_back({"learners", std::move(learners)});
  }
  for (const Pool& pool : Pools()) {
    const auto members = FindSolvers(results.grid, solvers, pool.solvers);
    if (!members) continue;
    if (const auto same = std::ranges::find(pools, *members, &Group::members);
        same != pools.end()) {
      same->name = pool.name;
    } else if (!BelongsElsewhere(pool, presentation)) {
      pools.push_back({std::string(pool.name), *members});
    }
  }
  return pools;
}

Group MainPoolOf(const std::vector<Group>& pools, const ReportOptions& options,
                 const Presentation& presentation) {
  for (const std::string_view name : {presentation.pool.c_str(), "pool16", "pool7", "learners"}) {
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

std::vector<Group> SetsOf(const Grid& grid, Members instances, const ReportOptions& options,
                          const Presentation& presentation) {
  const bool given = !options.sets.empty();
  if (!given && !presentation.game.empty()) {
    std::erase_if(instances,
                  [&](size_t i) { return !Matches(grid.instances[i], presentation.game); });
  }
  std::vector<Group> sets;
  for (const std::string& set : given ? options.sets : presentation.sets) {
    const auto [name, seeds] = SplitSet(set);
    if (Members members = WithSeeds(grid, instances, seeds); !members.empty()) {
      sets.push_back({name, std::move(members)});
    } else if (given) {
      throw InputError(fmt::format("the file holds no seed of the set '{}'", Printable(set)));
    }
  }
  return sets;
}

}  // namespace

Scope::Scope(const Results& file, const ReportOptions& options)
    : View{InstancesOf(file.grid, options), SolversOf(file.grid, options.solvers),
           CriterionOf(file, options.rule), ThresholdOf(file.grid, options), UnitsOf(options)},
      results(file),
      grid(file.grid),
      presentation(PresentationOf(file)),
      learners(LearnersOf(grid, solvers)),
      pools(PoolsOf(file, solvers, presentation)),
      main_pool(MainPoolOf(pools, options, presentation)),
      versus(VersusOf(grid, options)),
      sets(SetsOf(grid, instances, options, presentation)) {}

std::optional<uint64_t> Scope::Iteration(Point point) const {
  if (!solver(point.solver).iterates) return std::nullopt;
  return grid.checkpoints[point.checkpoint];
}

void Scope::ForEachInstance(const std::function<void(Readings)>& visit) const {
  const size_t most = std::max<size_t>(1, kReadBytes / BytesOfInstance(grid, results.players));
  for (auto next = instances.begin(); next != instances.end();) {
    const size_t first = *next;
    const auto end = std::lower_bound(next, instances.end(), first + most);
    const size_t count = end[-1] + 1 - first;
    const Records records = ReadRecords(results, first, count);
    for (; next != end; ++next) {
      visit({grid, *next, results.facts[*next], CutRecords(records, count, *next - first, 1)});
    }
  }
}

std::optional<std::string> Scope::Unfinished(const Completion& completion) const {
  const std::string path = results.files > 1 ? "the grid" : Printable(results.path.string());
  const std::string failures = results.reader ? results.reader->Failures() : "";
  if (results.missing_shards > 0) {
    return fmt::format("the grid is unfinished: it lacks {} of its shards{}",
                       results.missing_shards, failures);
  }
  if (results.shards > 1) {
    return fmt::format(
        "{} is shard {}/{}, so its grid is unfinished: {} of its own {} runs are done{}", path,
        results.shard, results.shards, completion.finished, completion.runs - completion.elsewhere,
        failures);
  }
  if (completion.finished == completion.runs) return std::nullopt;
  return fmt::format("{} is unfinished: {} of {} runs are done{}", path, completion.finished,
                     completion.runs, failures);
}

Analysis::Analysis(const Results& file, const ReportOptions& options)
    : Scope(file, options),
      games(ByGame(grid, instances)),
      labels(ResolveLabels(grid, games, presentation.labels, options.labels)),
      digest(grid, file.facts, file.players, *this, games) {
  ForEachInstance([&](Readings readings) { digest.Add(std::move(readings)); });
  sample = digest.SampleOf(instances);
  probabilities = ReadProbabilities(*this, options.probabilities);
}

double Analysis::OracleGap(size_t instance, Indices pool) const {
  const auto point = selector.Select(Criterion::kOracle, instance, pool).point;
  return point ? digest.run(instance, point->solver).oracle_gap : NAN;
}

}  // namespace nearnash::reports
