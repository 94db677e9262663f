// The boards that a spot can come to, and each player's hands on them.
//
// Of the cards that a renaming of suits makes alike, only the lowest is dealt. The renamings that
// still leave the board alone then merge hands into slots. So what is merged is stored once, and
// cannot drift apart by rounding.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/holdem/spot.h"
#include "engine/holdem/suits.h"
#include "kernels/holdem/terminals.h"

namespace nearnash::holdem {

// Each is by slot, and padded with 0.
struct Slots {
  std::vector<uint16_t> hands;    // A member's position in the player's range.
  std::vector<uint16_t> parents;  // Its slot on the board before.
  std::vector<uint8_t> sizes;     // How many members it has.
};

struct Runout {
  std::vector<Card> dealt;
  int street = 0;
  SuitGroup suits = kNoMerging;  // Those that leave each dealt card alone.
  // Given hands that miss it: the chance of its last card or one merged with that, and the product
  // of those chances since the spot's board.
  double step_chance = 1;
  double chance = 1;
  size_t first_child = 0;
  size_t children = 0;
  std::array<Hands, kMaxSeats> hands;
  std::array<Slots, kMaxSeats> slots;
};

// The spot's own board first, and then street by street. Of the hands, only Hands::slots is set.
std::vector<Runout> OutlineRunouts(const Spot& spot, SuitGroup suits);
// Ranks the hands, and sets all the rest.
void CompleteRunouts(const Spot& spot, std::vector<Runout>& runouts);
// What that allocates, or a little more.
uint64_t CompletedBytes(const Spot& spot, std::span<const Runout> runouts);

// A board as it is stored.
struct Sighting {
  const Runout* runout = nullptr;
  Renaming rename;  // Takes the cards as they were dealt to the runout's.

  static constexpr size_t kBlocked = SIZE_MAX;
  // By hand of the player's range.
  std::vector<size_t> SlotsOf(const Spot& spot, size_t player) const;
};
// Throws InputError unless the place is in the tree, with cards that can be dealt.
Sighting FindRunout(const Spot& spot, std::span<const Runout> runouts, const Place& place);

}  // namespace nearnash::holdem
