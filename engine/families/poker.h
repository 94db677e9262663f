// Limit poker with one private card each, of which Kuhn and Leduc are two settings.
#pragma once

#include <optional>
#include <vector>

#include "engine/families/definition.h"

namespace nearnash::games {

// Everyone antes 1, and a board card is dealt between rounds. Pairing it beats any high card, and
// suits are seen but never count.
struct Poker {
  static constexpr size_t kMostRanks = 13;
  static constexpr size_t kMostPlayers = kMostRanks - 1;

  size_t players;
  size_t ranks;
  size_t suits;           // 1 or 2.
  std::vector<int> bets;  // The size of a bet or raise, in each of one or two rounds.
  int most_bets;          // Bets and raises in a round.
  // If set, tied winners get this share of their own stakes back instead of splitting the pot.
  std::optional<double> tie_refund;

  Game Build(const Settings& settings) const;
  Size Measure() const;
};

Poker LeducPoker(size_t players);

}  // namespace nearnash::games
