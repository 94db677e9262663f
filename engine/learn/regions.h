// Divides a game among threads. Each player's tree is a trunk with branches below it, and a region
// is the branches, of all players, that one thread works on.
#pragma once

#include <span>
#include <vector>

#include "engine/form/sequence_form.h"

namespace nearnash {

inline constexpr Index kTrunk = ~Index{0};

// One player's.
struct Branches {
  std::vector<Index> of;  // By sequence: its branch, or kTrunk.
  Index count = 0;
};

// By player and sequence: its region, or kTrunk.
using Regions = std::vector<std::vector<Index>>;

// Makes regions of about equal work. Branches that meet at a terminal stay together where they can,
// so that a thread reads only the plans that it wrote. In most games those are the subgames below
// some public histories.
Regions AssignRegions(const SequenceForm& form, std::vector<Branches> branches, size_t regions);

}  // namespace nearnash
