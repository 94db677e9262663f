// Structured games from economics and security, of 1e5 to 1e6 terminals, for the benchmarks of
// solve.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// By name. The search was written and tuned without them.
std::vector<std::pair<std::string, std::function<Game()>>> StructuredGames();

}  // namespace nearnash
