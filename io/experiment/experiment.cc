#include "io/experiment/experiment.h"

#include <fmt/format.h>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "engine/base/hash.h"
#include "engine/base/numbering.h"
#include "engine/base/parse.h"
#include "engine/families/builtin.h"
#include "io/experiment/experiment_recipe.h"
#include "io/experiment/grid_games.h"
#include "io/formats/spot_file.h"
#include "io/store/checksum.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "nearnash/load.h"

namespace nearnash {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileBytes = 16 << 20;

void CheckLimit(uint64_t count, uint64_t limit, std::string_view what) {
  if (count > limit) throw InputError(fmt::format("too many {}: the limit is {}", what, limit));
}

uint64_t ParseSeed(std::string text, std::string_view part) {
  boost::trim(text);
  if (const auto seed = ParseNumber<uint64_t>(text)) return *seed;
  throw InputError(fmt::format("'{}' is not a seed or a range of seeds; write them as 0-63,70",
                               Printable(part)));
}

bool TakesSeeds(const GameEntry& entry) {
  const Family* family = FindFamily(entry.game.substr(0, entry.game.find(':')));
  return entry.seeds && family != nullptr && family->seeded;
}

// A game that is named twice appears once.
InstanceList ExpandEntries(const std::vector<GameEntry>& entries, std::string_view layout) {
  // Seeds pass by the games that take none. If that is every game, ExpandInstances refuses them.
  const bool seeds_are_used = std::ranges::any_of(entries, TakesSeeds);
  InstanceList instances;
  Numbering numbering;
  uint64_t named = 0;
  const auto add = [&](const GameEntry& entry, std::span<const uint64_t> seeds) {
    for (Instance& instance : ExpandInstances({&entry.game, 1}, seeds, layout)) {
      CheckLimit(++named, kMaxInstances, "instances");
      if (entry.text) instance.text = entry.text;
      const size_t number = numbering.Find(
          [&] { return store::HashText(store::HashText(0, instance.game), instance.params); },
          [&](size_t other) {
            const Instance earlier = instances[other];
            return earlier.game == instance.game && earlier.params == instance.params;
          });
      if (number == instances.size()) instances.push_back(std::move(instance));
    }
  };
  for (const GameEntry& entry : entries) {
    Blaming(entry.origin, [&] {
      if (!entry.seeds || (seeds_are_used && !TakesSeeds(entry))) return add(entry, {});
      for (const uint64_t seed : ParseSeeds(*entry.seeds)) add(entry, {&seed, 1});
    });
  }
  return instances;
}

void Override(Recipe& recipe, const ExperimentOptions& given) {
  if (!given.games.empty() || !given.instances.empty()) {
    recipe.games.clear();
    for (const std::string& game : given.games) recipe.games.push_back({.game = game});
  }
  for (GameEntry& entry : recipe.games) {
    if (given.seeds) entry.seeds = given.seeds;
  }
  ExperimentOptions& options = recipe.options;
  options.instances = given.instances;
  // A shorter trial of an experiment keeps as many of its checkpoints as fit.
  if (given.iterations && options.checkpoints) {
    options.checkpoints = std::min(*options.checkpoints, *given.iterations);
  }
  if (given.solvers) options.solvers = given.solvers;
  if (given.iterations) options.iterations = given.iterations;
  if (given.checkpoints) options.checkpoints = given.checkpoints;
  if (given.spacing) options.spacing = given.spacing;
  if (given.measures) options.measures = given.measures;
  if (given.stop_at) options.stop_at = given.stop_at;
  if (given.layout) options.layout = given.layout;
}

std::vector<Solver> SolversOf(const ExperimentOptions& options, bool add_rules) {
  std::vector<Solver> solvers;
  if (options.solvers || options.rules.empty())
    solvers = ParseSolvers(options.solvers.value_or(std::string(kDefaultSolvers)), options.rules);
  for (const auto& rule : options.rules) {
    if (add_rules && std::ranges::count(solvers, rule->name, &Solver::family) == 0)
      solvers.push_back(ParseSolver(rule->name, options.rules));
  }
  return solvers;
}

Experiment Expand(Recipe recipe, const ExperimentOptions& overrides) {
  if (overrides.seeds) ParseSeeds(*overrides.seeds);  // So that the file is not blamed for them.
  Override(recipe, overrides);
  ExperimentOptions& options = recipe.options;
  InstanceList instances = ExpandEntries(recipe.games, options.layout.value_or(""));
  for (Instance instance : options.instances) instances.push_back(std::move(instance));
  FitToSpots(options, instances);
  Grid grid = ScheduleOf(options);
  grid.solvers = SolversOf(options, /*add_rules=*/!overrides.solvers);
  CheckLimit(grid.solvers.size(), kMaxSolvers, "solvers");
  grid.instances = std::move(instances);
  if (std::ranges::any_of(grid.instances, IsSpot)) CheckSpotGrid(grid);
  if (grid.instances.empty()) throw InputError("no game was given");
  if (overrides.seeds && recipe.games.empty()) {
    throw InputError("seeds were given, but no built-in family to draw from");
  }
  CheckLimit(grid.instances.size(), kMaxInstances, "instances");
  CheckLimit(grid.instances.size() * grid.solvers.size(), kMaxPairs, "(instance, solver) pairs");
  Experiment experiment{std::move(recipe.name), std::move(recipe.description), std::move(grid),
                        std::move(recipe.report)};
  experiment.files = options.rule_files;
  experiment.files.insert(experiment.files.end(), overrides.rule_files.begin(),
                          overrides.rule_files.end());
  return experiment;
}

std::string ReadText(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(fmt::format("{}: cannot be read", Printable(path)));
  std::string text;
  for (char c = 0; text.size() <= kMaxFileBytes && in.get(c);) text += c;
  if (text.size() > kMaxFileBytes) {
    throw InputError(fmt::format("{}: an experiment file may hold at most {} MB", Printable(path),
                                 kMaxFileBytes >> 20));
  }
  return text;
}

}  // namespace

std::vector<uint64_t> ParseSeeds(std::string_view list) {
  std::vector<uint64_t> seeds;
  Numbering numbering;
  uint64_t named = 0;
  std::istringstream parts{std::string(list)};
  for (std::string part; std::getline(parts, part, ',');) {
    const size_t dash = part.find('-');
    const uint64_t first = ParseSeed(part.substr(0, dash), part);
    const uint64_t last =
        dash == std::string::npos ? first : ParseSeed(part.substr(dash + 1), part);
    if (last < first) throw InputError(fmt::format("the seeds {}-{} run backwards", first, last));
    named += std::min(last - first, kMaxInstances) + 1;
    CheckLimit(named, kMaxInstances, "seeds");
    for (uint64_t step = 0; step <= last - first; ++step) {
      const uint64_t seed = first + step;
      const size_t number = numbering.Find([&] { return Mix(0, seed); },
                                           [&](size_t other) { return seeds[other] == seed; });
      if (number == seeds.size()) seeds.push_back(seed);
    }
  }
  if (seeds.empty()) throw InputError("the list of seeds is empty; write them as 0-63,70");
  return seeds;
}

void AddRuleFile(UserRules& rules, const fs::path& path) {
  const std::string origin = Printable(path.string());
  const std::string bytes = formats::ReadBytes(path);
  AddRule(rules, path.stem().string(), formats::Source(origin, bytes).text(), origin);
}

Spacing ParseSpacing(std::string_view name) {
  if (name == "even") return Spacing::kEven;
  if (name == "log") return Spacing::kLog;
  throw InputError(fmt::format("unknown spacing '{}'; the choices are even, log", Printable(name)));
}

Grid ScheduleOf(const ExperimentOptions& options) {
  const int64_t iterations = options.iterations.value_or(kDefaultIterations);
  const int64_t count = options.checkpoints.value_or(std::min(kDefaultCheckpoints, iterations));
  if (iterations < 1) throw InputError("the number of iterations must be at least 1");
  if (count < 1) throw InputError("the number of checkpoints must be at least 1");
  if (options.stop_at && !(std::isfinite(*options.stop_at) && *options.stop_at >= 0)) {
    throw InputError("the gap to stop at must be a number of at least 0");
  }
  const Spacing spacing = ParseSpacing(options.spacing.value_or("even"));
  return {.checkpoints = SpaceCheckpoints(iterations, count, spacing),
          .measures = options.measures ? Measures::Parse(*options.measures) : Measures::Default(),
          .stop_at = options.stop_at};
}

Experiment MakeExperiment(const ExperimentOptions& options) {
  return Expand({.options = {.rules = options.rules}}, options);
}

Experiment LoadExperiment(const ShippedExperiment& shipped, const ExperimentOptions& overrides) {
  const std::string name(shipped.name);
  Recipe recipe = ParseRecipe(shipped.toml, name, {}, overrides.rules);
  recipe.name = name;
  return Expand(std::move(recipe), overrides);
}

Experiment LoadExperiment(const std::string& path_or_name, const ExperimentOptions& overrides) {
  if (HoldsSpot(path_or_name)) {
    ExperimentOptions options = overrides;
    options.games.insert(options.games.begin(), path_or_name);
    return MakeExperiment(options);
  }
  const fs::path path = path_or_name;
  if (std::error_code ignored; fs::exists(path, ignored) && !fs::is_directory(path, ignored)) {
    Recipe recipe =
        ParseRecipe(ReadText(path), Printable(path_or_name), path.parent_path(), overrides.rules);
    if (recipe.name.empty()) recipe.name = path.stem();
    return Expand(std::move(recipe), overrides);
  }
  std::vector<std::string_view> names;
  for (const ShippedExperiment& shipped : ShippedExperiments()) {
    if (shipped.name == path_or_name) return LoadExperiment(shipped, overrides);
    names.push_back(shipped.name);
  }
  throw InputError(fmt::format("{}: no such experiment file; the shipped experiments are {}",
                               Printable(path_or_name), fmt::join(names, ", ")));
}

}  // namespace nearnash
