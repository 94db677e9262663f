// One equilibrium of one game, taken whole: which method to try, and for how long.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "engine/game/stakes.h"
#include "engine/solve/incumbent.h"
#include "engine/solve/monitor.h"
#include "nearnash/solve.h"

namespace nearnash::solve {

// With fewer terminals, looking for symmetries costs more than they save.
inline constexpr size_t kMergeTerminals = 200;

struct Task {
  SolveMethod method = SolveMethod::kAuto;
  std::vector<PayoffSpan> spans;  // By player.
  Tolerances tolerances;
  std::vector<size_t> twins;  // As in SolveOptions.
  uint64_t seed = 0;
  size_t threads = 0;
  double most_flops = std::numeric_limits<double>::infinity();  // Give up after about this much.
  bool explore = false;     // Look for some other equilibrium than the usual one.
  bool brief = false;       // Only follow the path from the start, and not far.
  bool mend = false;        // Begin at the start, but do not try to stay near it.
  bool learn_only = false;  // Follow no path.
  bool whole = true;        // This game's gaps are those of the user's game.
};

// The best profile found, which is empty if the search stopped before it had any. `start`, if not
// empty, is a profile of `game` to stay close to.
Profile Search(const Game& game, const Task& task, const Profile& start, Monitor& monitor);

}  // namespace nearnash::solve
