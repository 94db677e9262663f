// What kind of equilibrium a solution is, and how it is made a better kind.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/game/assessment.h"
#include "engine/game/stakes.h"
#include "engine/solve/monitor.h"

namespace nearnash {

// Each implies those before it, within the same targets.
enum class EquilibriumKind { kNone, kNash, kSubgamePerfect, kSequential };

// "none", "nash", "subgame_perfect" or "sequential".
std::string_view Name(EquilibriumKind kind);

struct InfosetVerdict {
  std::vector<double> beliefs;  // By node, in the order of the tree. Empty at a locked infoset.
  double loss = 0;
};

struct Refinement {
  // The strongest that was verified. The solution may be of a stronger kind with other beliefs.
  EquilibriumKind verified = EquilibriumKind::kNone;
  std::vector<DominatedPlay> dominated;  // That costs more than the target, the costliest first.
  bool assessed = true;                  // Whether any was looked for.
  // These two only where a sequential equilibrium was asked for and found.
  ByInfoset<InfosetVerdict> infosets;
  Trembles trembles;
  // By player, with locks: what a best response that ignores them would gain beyond the gain.
  std::vector<double> lock_costs;
};

// Each takes the result of a search of `game`, which it may change, and returns a Refinement for
// each of its solutions. `spans` are the game's, and the monitor holds that search's options.

// Changes nothing. A `subgame_gap` that holds for every solution spares scoring the subgames again.
std::vector<Refinement> Classify(const Game& game, const std::vector<PayoffSpan>& spans,
                                 const SolveResult& result, solve::Monitor& monitor,
                                 std::optional<double> subgame_gap = {});
// Removes play that is worse under every belief, where that takes no more than a brief search.
std::vector<Refinement> RemoveDominatedPlay(const Game& game, const std::vector<PayoffSpan>& spans,
                                            SolveResult& result, solve::Monitor& monitor);
// Leaves only sequential equilibria. If none is found, the first solution stays, but not `reached`.
std::vector<Refinement> MakeSequential(const Game& game, const std::vector<PayoffSpan>& spans,
                                       SolveResult& result, solve::Monitor& monitor);

}  // namespace nearnash
