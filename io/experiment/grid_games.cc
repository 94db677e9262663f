#include "io/experiment/grid_games.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/text.h"
#include "engine/grid/spot_game.h"
#include "engine/grid/tree_game.h"
#include "engine/holdem/spot_learner.h"
#include "io/formats/loaded_game.h"
#include "io/formats/spot_file.h"
#include "io/text/table.h"

namespace nearnash {
namespace {

// The default solver takes most spots to 0.1% of the pot in this many.
constexpr int64_t kSpotIterations = 400;
// Each costs as much as several iterations.
constexpr int64_t kSpotCheckpoints = 8;
constexpr std::string_view kKeepC1 = "c1=true";

bool SetsC1(const Instance& instance) {
  return std::ranges::any_of(Split(instance.params, ';'),
                             [](std::string_view param) { return param.starts_with("c1="); });
}

}  // namespace

std::shared_ptr<const GridGame> LoadGridGame(const Instance& instance, const LoadOptions& options) {
  if (IsSpot(instance)) {
    SpotFile file = ReadSpotFile(instance);
    if (options.warn && MisweighsFlop(file.spot, file.grid))
      options.warn(fmt::format("{}: {}", Printable(instance.game), kMisweighedFlops));
    return std::make_shared<const SpotGame>(std::move(file.spot), file.grid);
  }
  LoadedGame loaded = LoadWithSpans(instance, options);
  return std::make_shared<const TreeGame>(std::move(loaded.game), loaded.KnownStakes());
}

void FitToSpots(ExperimentOptions& options, InstanceList& instances) {
  if (std::ranges::none_of(instances, IsSpot)) return;
  if (!options.solvers && options.rules.empty()) options.solvers = holdem::kDefaultSolver;
  const int64_t iterations =
      options.iterations.emplace(options.iterations.value_or(kSpotIterations));
  if (!options.checkpoints) options.checkpoints = std::min(kSpotCheckpoints, iterations);

  const std::string asked = options.measures == "all" ? "c1" : options.measures.value_or("gap");
  options.measures = asked + ",gap";
  if (std::ranges::count(Split(asked, ','), "c1") == 0) return;
  for (Instance instance : std::exchange(instances, {})) {
    if (IsSpot(instance) && !SetsC1(instance)) {
      if (!instance.params.empty()) instance.params += ';';
      instance.params += kKeepC1;
    }
    instances.push_back(std::move(instance));
  }
}

std::string MeasuresAsked(const Grid& stored) {
  const bool without_c1 = std::ranges::any_of(stored.instances, [](const Instance& instance) {
    return IsSpot(instance) && !SetsC1(instance);
  });
  return without_c1 ? "gap" : stored.measures.ToString();
}

}  // namespace nearnash
