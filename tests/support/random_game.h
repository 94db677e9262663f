#pragma once

#include <cstdint>

#include "nearnash/game.h"

namespace nearnash::testing {

struct RandomGameOptions {
  size_t players = 2;
  int depth = 5;
  int most_actions = 3;
  bool ties = false;  // Payoffs from {0, 1, 2} rather than from a continuum.
};

// A tree with chance moves, hidden actions, one-action infosets and perfect recall.
Game RandomGame(uint64_t seed, const RandomGameOptions& options = {});

// Chance deals `copies` versions of a random tree, and only some players see which, so the game has
// planted symmetries. `flaw` is added to one payoff of the last version, which breaks some of them.
Game SymmetricGame(uint64_t seed, const RandomGameOptions& options, int copies, double flaw = 0);

// One player is dealt one of `deals` hands, all slightly different, and then decides twice.
Game ManyDeals(int deals);

}  // namespace nearnash::testing
