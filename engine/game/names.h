#pragma once

#include <cstddef>
#include <string>

#include "nearnash/game.h"

namespace nearnash {

// For messages, after the word "player": "2 (Sheriff)", or "2" for one that has no name.
inline std::string PlayerName(const Game& game, size_t i) {
  const std::string& name = game.players[i].name;
  return std::to_string(i + 1) + (name.empty() ? "" : " (" + name + ")");
}

}  // namespace nearnash
