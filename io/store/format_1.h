// What files of format 1 lack, made up for as far as it can be.
#pragma once

#include <span>
#include <vector>

#include "engine/grid/records.h"
#include "io/store/header.h"

namespace nearnash::store {

class Reader;

// The header's facts with their stakes, from the stored games.
FactsList WithStakes(const Reader& reader);

// Solvers that shared a trajectory split its time. This turns some instances' runs into what each
// would have cost alone, and spreads that over its checkpoints.
void EstimateCosts(const Grid& grid, Records& records);

// With no checksums, only values that no run could have left show damage.
bool CouldBeRecorded(const Header& header, size_t instance, const Records& records, size_t run);
bool CouldBeProfile(std::span<const double> packed);

}  // namespace nearnash::store
