#pragma once

#include "engine/game/subgames.h"
#include "engine/solve/search.h"

namespace nearnash::solve {

// Solves the subgames from the leaves up, each distinct one once, so that the profile is an
// equilibrium of every one of them. Each begins from its part of `start`, unless that is empty. If
// the search stops, the infosets that it has not come to have probabilities of 0.
Profile SolveBackward(const Game& game, std::span<const Subgame> subgames, const Task& task,
                      const Profile& start, Monitor& monitor);

}  // namespace nearnash::solve
