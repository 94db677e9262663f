#pragma once

#include "engine/game/pieces.h"
#include "engine/solve/search.h"

namespace nearnash::solve {

// The pieces that can be solved once those of the levels before have been: first `games`, in any
// order, and then `moves`, which have a single node, in the order given.
struct Level {
  std::vector<Index> games;
  std::vector<Index> moves;
};

std::vector<Level> Levels(std::span<const Subgame> subgames);

// Piece k as a game whose subgames pay their `values`, which go by subgame and player.
void ExtractGame(const Game& game, Pieces& pieces, Index k, const std::vector<double>& values,
                 Piece& piece);

// Solves the subgames from the leaves up, each distinct one once, so that the profile is an
// equilibrium of every one of them. Each begins from its part of `start`, unless that is empty. If
// the search stops, the infosets that it has not come to have probabilities of 0.
Profile SolveBackward(const Game& game, std::span<const Subgame> subgames, const Task& task,
                      const Profile& start, Monitor& monitor);

}  // namespace nearnash::solve
