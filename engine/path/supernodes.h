// The symbolic half of a supernodal LU (Demmel et al., 1999) of a matrix whose pattern is
// symmetric.
#pragma once

#include <span>
#include <vector>

#include "engine/path/lu.h"

namespace nearnash::path {

// Consecutive pivots whose rows and columns in the factors are stored as dense panels.
struct Supernode {
  Index first;
  Index width;
  std::vector<Index> below;  // The later pivots that they touch, in order.
};

struct Supernodes {
  std::vector<Index> pivot_of;  // By unknown: its place in the order of elimination.
  std::vector<Supernode> nodes;
};

Supernodes FindSupernodes(Index size, std::span<const Infoset> infosets,
                          std::span<const Entry> entries);

}  // namespace nearnash::path
