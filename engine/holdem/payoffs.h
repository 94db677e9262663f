// Who wins what: side pots, rake and tournament prizes.
#pragma once

#include <span>
#include <vector>

#include "engine/holdem/setup.h"
#include "engine/holdem/tree.h"

namespace nearnash::holdem {

// Each player's expected prize in the Malmuth-Harville model, where every place in turn goes to one
// of those left, in proportion to their chips. Those without chips take the last places, in the
// order of their chips `before` the hand, and share them if these were equal.
std::vector<double> IcmValues(std::span<const double> stacks, std::span<const double> before,
                              std::span<const double> prizes);

// Fills in the payoffs, offsets and pots of a tree whose nodes are complete.
void AddPayoffs(const Setup& setup, Tree& tree);

}  // namespace nearnash::holdem
