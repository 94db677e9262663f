// The symbolic half of a multifrontal LU (Duff and Reid, 1983) of a Newton matrix.
#pragma once

#include <span>
#include <vector>

#include "engine/path/lu.h"

namespace nearnash::path {

// A front holds all the actions of a narrow infoset. That would make a dense block of the subtrees
// below a wider one, whose actions and value are therefore loose unknowns.
inline constexpr Index kWidestInFront = 15;

// Unknowns that are eliminated together in one dense matrix.
struct Front {
  static constexpr Index kRoot = ~Index{0};

  std::vector<Index> infosets;  // Narrow ones, children before parents.
  std::vector<Index> loose;
  std::vector<Index> boundary;  // The later unknowns that they touch.
  Index parent = kRoot;         // The front that takes their Schur complement.
};

// The multiplications that eliminate so many unknowns from a dense matrix, and leave so many.
constexpr double FrontMultiplications(double pivots, double boundary) {
  return pivots * (boundary * (boundary + pivots) + pivots * pivots / 3);
}

// Each comes directly after those below it, and no infoset comes after its parent sequence.
std::vector<Front> FindFronts(Index size, std::span<const Infoset> infosets,
                              std::span<const Entry> entries);

}  // namespace nearnash::path
