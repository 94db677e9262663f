#pragma once

#include "engine/game/subgames.h"
#include "engine/solve/search.h"

namespace nearnash::solve {

// Solves the subgames from the leaves up, each distinct one once, so that the profile is an
// equilibrium of every one of them. Each begins from its part of `start`, unless that is empty. If
// the search stops, what is not yet solved plays as in `start`, or uniformly.
Profile SolveBackward(const Game& game, std::vector<Subgame> subgames, const Task& task,
                      const Profile& start, Monitor& monitor);

}  // namespace nearnash::solve
