// Which players of a game are interchangeable.
#pragma once

#include <cstddef>
#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// By player: the first player that it can swap places with, or itself. Two can swap if their
// infosets and actions match in order and, when they exchange strategies, they exchange payoffs and
// nobody else's changes. Throws InputError, naming a payoff that differs, if no two can.
std::vector<size_t> SymmetricPlayers(const Game& game);

}  // namespace nearnash
