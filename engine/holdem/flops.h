// The flops that differ by more than the names of their suits.
#pragma once

#include <array>
#include <vector>

#include "engine/holdem/cards.h"

namespace nearnash::holdem {

inline constexpr size_t kDistinctFlops = 1755;

struct Flop {
  std::array<Card, 3> cards;  // From the highest down.
  int weight;                 // How many of the 22,100 flops it stands for.
};

// `count` different flops, from 1 to kDistinctFlops, whose weights sum to 22,100. All the distinct
// flops are ordered by pairs, suits and ranks, and cut into that many stretches. One is drawn from
// each in proportion to its own weight, the same one every time, and takes the stretch's weight.
std::vector<Flop> SampleFlops(size_t count = kDistinctFlops);

}  // namespace nearnash::holdem
