// Random games, each beside a copy that is the same game in all but dominated actions and units.
#pragma once

#include <cstdint>
#include <vector>

#include "nearnash/game.h"

namespace nearnash::testing {

struct PenalisedGame {
  Game plain;
  Game penalised;
  std::vector<double> ranges;  // By player: the plain game's, in the penalised game's units.
};

// A matrix or a tree of two or three players, in which every infoset gains a dominated action that
// costs 1e3 to 1e12 times the player's range. By the seed, penalties vary between outcomes or not,
// and are the others' windfall or not. Each player's payoffs are then rescaled and shifted.
PenalisedGame RandomPenalisedGame(uint64_t seed);

}  // namespace nearnash::testing
