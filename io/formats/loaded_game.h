#pragma once

#include <vector>

#include "engine/game/stakes.h"
#include "nearnash/load.h"

namespace nearnash {

struct LoadedGame {
  Game game;
  // Reading a file mostly finds them, for a quarter of its time. Otherwise they are empty.
  std::vector<PayoffSpan> spans;

  std::vector<double> KnownStakes() const;  // Empty if the spans are.
  std::vector<double> Stakes() const;
};

// As LoadGame.
LoadedGame LoadWithSpans(const Instance& instance, const LoadOptions& options = {});

}  // namespace nearnash
