// How a grid is split between machines.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/grid/prepared_grid.h"

namespace nearnash {

// [instance * solvers + solver]: the shard that runs the pair. Shards cost about the same, keep
// SIMD vectors full and touch few instances each. Every machine computes the same split. The pairs
// that are `reused` from another file, if any, are split apart from the rest, as they cost less.
std::vector<uint32_t> AssignShards(const PreparedGrid& prepared, uint32_t shards,
                                   const std::vector<bool>& reused = {});

}  // namespace nearnash
