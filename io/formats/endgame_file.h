// The endgame files that Brown and Sandholm published with Libratus.
#pragma once

#include <string>
#include <string_view>

#include "engine/holdem/setup.h"

namespace nearnash::formats {

struct Endgame {
  std::vector<holdem::Card> board;
  double pot = 0;
  std::array<holdem::HandWeights, 2> weights{};
};

// Throws InputError with the name, the line and the cause.
Endgame ReadEndgame(const std::string& name, std::string_view text);

}  // namespace nearnash::formats
