// Renamings of the suits that leave a spot as it is.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/holdem/spot.h"

namespace nearnash::holdem {

struct Renaming {
  std::array<uint8_t, kSuits> suits = {0, 1, 2, 3};  // What each becomes.

  Card operator()(Card card) const { return MakeCard(RankOf(card), suits[SuitOf(card)]); }
  Hand operator()(Hand hand) const { return MakeHand((*this)(hand.high), (*this)(hand.low)); }
};

// A set of renamings that is closed under composition. Bit i stands for the i-th of the 24 in
// lexicographic order, so 1 merges nothing. Stored answers hold this number.
using SuitGroup = uint32_t;
inline constexpr SuitGroup kNoMerging = 1;

std::vector<Renaming> RenamingsIn(SuitGroup group);
bool IsGroup(SuitGroup set);
// Those of the group that leave the card's suit alone.
SuitGroup Fixing(SuitGroup group, Card card);

// Those that keep the board and every range, weights included.
SuitGroup SymmetriesOfRanges(const Spot& spot);
// Those that also turn every lock into a lock.
SuitGroup Symmetries(const Spot& spot);

// Whether hands that differ only by suits have one weight, as far as the board leaves them.
bool RangesIgnoreSuits(const Spot& spot);

}  // namespace nearnash::holdem
