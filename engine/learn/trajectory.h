// Solvers that differ only in how they average play the same iterates, so they run as one.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/learn/arrangement.h"
#include "engine/learn/measures.h"
#include "engine/learn/solver.h"

namespace nearnash {

// Indices of solvers that share their iterates. The path is always alone.
using Trajectory = std::vector<size_t>;

// Dearest first.
std::vector<Trajectory> Trajectories(const std::vector<Solver>& solvers);

// The time of one iteration with that many sets of sums, in units of plain RM+'s.
double RelativeCost(const Solver& solver, size_t members);

// Whether the measures need sums by terminal: of the opponents' plans at the profiles seen, or at
// each round's first profile.
bool NeedsSeenProducts(const Measures& measures, size_t players, bool alternating);
bool NeedsAlignedProducts(const Measures& measures, size_t players);

Extras ExtrasFor(const std::vector<Solver>& solvers, const Measures& measures, size_t players);

}  // namespace nearnash
