// What is learnt of a grid before any run starts, and how it is split into shards.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/grid/grid_game.h"
#include "engine/learn/trajectory.h"

namespace nearnash {

struct PreparedGrid {
  Grid grid;                          // Without the refused instances.
  std::vector<InstanceFacts> facts;   // By instance.
  std::vector<std::string> refusals;  // One message for each refused instance.
  GameLoader load;
  // By instance. The first few stay built, so that a lone large game is not built twice.
  std::vector<std::shared_ptr<const GridGame>> kept;

  size_t players() const;  // The most in any instance.
  size_t pairs() const { return grid.instances.size() * grid.solvers.size(); }
  std::shared_ptr<const GridGame> GameOf(size_t instance) const;
};

// Builds every instance once, on `threads` threads (0: all that the process may use). Returns
// nothing if `stop` was raised meanwhile.
std::optional<PreparedGrid> PrepareGrid(Grid grid, GameLoader load, size_t threads = 0,
                                        const std::atomic<bool>* stop = nullptr);

// Whether it is of one of the papers' families.
bool InPayoffUnits(const Instance& instance);

// Splits instances into cohorts that can share a vector of `width` lanes, dearest first.
std::vector<std::vector<size_t>> Cohorts(const PreparedGrid& prepared,
                                         const std::vector<size_t>& instances, size_t width);

// The estimated time of a trajectory on one instance, in arbitrary units.
double Work(const PreparedGrid& prepared, size_t instance, const Trajectory& trajectory);

// [instance * solvers + solver]: the shard that runs the pair. Shards cost about the same, keep
// SIMD vectors full and touch few instances each. Every machine computes the same split.
std::vector<uint32_t> AssignShards(const PreparedGrid& prepared, uint32_t shards);

}  // namespace nearnash
