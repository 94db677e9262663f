// The search for a sequential equilibrium (Kreps and Wilson, 1982).
#pragma once

#include <cstdint>
#include <vector>

#include "engine/equilibria/agent_barrier.h"
#include "engine/solve/monitor.h"

namespace nearnash {

struct SequentialTask {
  std::vector<double> tolerances;  // By player: the loss that is acceptable at any infoset.
  uint64_t seed = 0;
  bool brief = false;  // Give up after a few seconds' work, on any one subgame.
};

// Goes through the subgames from the leaves up. Each keeps its part of `start` if that is
// sequential, and otherwise looks beside it first; with no start, anywhere. The caller must verify
// the answer, which is merely the best that was seen.
TremblingProfile SearchSequential(const Game& game, const Profile& start,
                                  const SequentialTask& task, solve::Monitor& monitor);

}  // namespace nearnash
