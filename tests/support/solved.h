// Games for the tests of `solve`, and an independent check of its answers.
#pragma once

#include <string>
#include <vector>

#include "engine/game/subgames.h"
#include "nearnash/solve.h"

namespace nearnash::testing {

Game Builtin(const std::string& spec);
Game Matrix(const std::vector<size_t>& shape, std::vector<double> payoffs);

// Within one subgame, by recursion over its nodes and with none of the engine's passes.
double SlowGain(const Game& game, const Profile& profile, const Subgame& subgame, size_t player);

void CheckEquilibrium(const Game& game, const Profile& profile, const Subgame& subgame);
void CheckSolved(const Game& game, const SolveResult& result);

}  // namespace nearnash::testing
