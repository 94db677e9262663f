#pragma once

#include <vector>

#include "nearnash/load.h"

namespace nearnash {

struct LoadedGame {
  Game game;
  // Reading a file mostly finds them, for a quarter of its time. Otherwise they are empty.
  std::vector<double> stakes;
};

// As LoadGame.
LoadedGame LoadWithStakes(const Instance& instance, const LoadOptions& options);

}  // namespace nearnash
