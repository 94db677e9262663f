#pragma once

#include <vector>

#include "engine/game/stakes.h"
#include "nearnash/solve.h"

namespace nearnash {

// For a caller that already has the game's PayoffSpans. If `spans` is empty, they are found.
SolveResult Solve(const Game& game, const SolveOptions& options, std::vector<PayoffSpan> spans);

}  // namespace nearnash
