#include "engine/equilibria/equilibria.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/equilibria/symmetric.h"
#include "engine/solve/solve.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

void CheckCombination(const EquilibriumOptions& options) {
  if (options.all && (options.sequential || options.symmetric || !options.locks.empty() ||
                      !options.start.empty() || options.target || options.exploitability)) {
    throw InputError(
        "a list of all equilibria is exact and leaves none out, so it cannot be sequential or "
        "symmetric, or have locks, a start or a target");
  }
  if (options.all && options.method == SolveMethod::kPool) {
    throw InputError(
        "a list of all equilibria comes with a subgame-perfect one, which the pool does not find");
  }
  if (options.symmetric && options.sequential) {
    throw InputError("ask for a symmetric equilibrium or a sequential one, not both");
  }
}

EquilibriumResult SearchOrList(const Game& game, const std::vector<PayoffSpan>& spans,
                               const EquilibriumOptions& options) {
  if (options.all) {
    auto [result, listing] = SolveForAll(game, options, spans);
    return {std::move(result), {}, std::move(listing)};
  }
  if (!options.symmetric)
    return {options.equilibria > 1 ? SolveForSeveral(game, options, spans)
                                   : Solve(game, options, spans)};
  SolveOptions tied = options;
  tied.twins = SymmetricPlayers(game);
  return {Solve(game, tied, spans), {}, {}, tied.twins};
}

EquilibriumResult FindUnlocked(const Game& game, const EquilibriumOptions& options,
                               std::vector<PayoffSpan> spans) {
  solve::Monitor monitor(options);  // Its clock covers both stages.
  if (spans.empty()) spans = PayoffSpans(game);
  EquilibriumResult result = SearchOrList(game, spans, options);
  if (options.sequential) {
    result.refinements = MakeSequential(game, spans, result, monitor);
  } else if (MendsDominatedPlay(options)) {
    result.refinements = RemoveDominatedPlay(game, spans, result, monitor);
  } else {
    result.refinements = Classify(game, spans, result, monitor);
  }
  result.work.factorisations += monitor.factorisations;
  result.work.iterations += monitor.iterations;
  result.work.paths += monitor.paths;
  result.seconds = monitor.seconds();
  return result;
}

// From the locked game's infosets to those of the game as given.
void Unlock(const Game& game, const LockedGame& locked, Solution& solution,
            Refinement& refinement) {
  solution.profile = locked.Widen(solution.profile, locked.play);
  refinement.lock_costs = ScoreProfile(game, solution.profile).gains;
  for (size_t i = 0; i < game.players.size(); ++i) {
    const bool has_locks = locked.origins[i].size() < game.players[i].infosets.size();
    double& cost = refinement.lock_costs[i];
    cost = has_locks ? std::max(0.0, cost - solution.score.gains[i]) : 0;
  }
  for (DominatedPlay& dominated : refinement.dominated)
    dominated.infoset = locked.origins[dominated.player][dominated.infoset];
  if (refinement.infosets.empty()) return;
  // A locked action does not tremble.
  Trembles none = EvenTrembles(game);
  for (size_t i = 0; i < game.players.size(); ++i) {
    std::ranges::fill(none.log_coefficients[i], -HUGE_VAL);
    std::vector<InfosetVerdict> all(game.players[i].infosets.size());
    for (size_t k = 0; k < locked.origins[i].size(); ++k)
      all[locked.origins[i][k]] = std::move(refinement.infosets[i][k]);
    refinement.infosets[i] = std::move(all);
  }
  refinement.trembles = {
      locked.Widen(refinement.trembles.orders, std::move(none.orders)),
      locked.Widen(refinement.trembles.log_coefficients, std::move(none.log_coefficients))};
}

}  // namespace

EquilibriumResult FindEquilibria(const Game& game, const EquilibriumOptions& options,
                                 std::vector<PayoffSpan> spans) {
  CheckCombination(options);
  if (options.locks.empty()) return FindUnlocked(game, options, std::move(spans));
  const LockedGame locked = Lock(game, options.locks);
  EquilibriumOptions within = options;
  if (!options.start.empty()) within.start = locked.Narrow(options.start);
  EquilibriumResult result = FindUnlocked(locked.game, within, {});
  for (size_t k = 0; k < result.solutions.size(); ++k)
    Unlock(game, locked, result.solutions[k], result.refinements[k]);
  return result;
}

}  // namespace nearnash
