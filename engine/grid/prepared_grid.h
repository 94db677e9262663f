// What is learnt of a grid before any run starts.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/grid/facts_list.h"
#include "engine/grid/grid_game.h"
#include "engine/learn/trajectory.h"

namespace nearnash {

struct PreparedGrid {
  Grid grid;  // Without the refused instances.
  FactsList facts;
  std::vector<std::string> refusals;  // One message for each refused instance.
  // By pair: the most numbers in the state that a finished run keeps.
  std::vector<uint64_t> state_sizes;
  GameLoader load;
  // By instance. The first few stay built, so that a lone large game is not built twice.
  std::vector<std::shared_ptr<const GridGame>> kept;

  size_t players() const;  // The most in any instance.
  size_t pairs() const { return grid.instances.size() * grid.solvers.size(); }
  std::shared_ptr<const GridGame> GameOf(size_t instance) const;
};

// For messages. The standard's own words for a lack of memory mean nothing to a user.
std::string CauseOf(const std::exception& error);
std::string NoRoom(uint64_t needed, uint64_t available);  // In bytes.

// Builds every instance once, on `threads` threads (0: all that the process may use). Returns
// nothing if `stop` was raised meanwhile. An instance is refused if there is no memory to build it,
// or if a run on it needs more than `memory` bytes.
std::optional<PreparedGrid> PrepareGrid(Grid grid, GameLoader load, size_t threads = 0,
                                        const std::atomic<bool>* stop = nullptr,
                                        uint64_t memory = UINT64_MAX);

// Whether it is of one of the papers' families.
bool InPayoffUnits(const Instance& instance);

// Sorts instances, and cuts them into cohorts that can share a vector of `width` lanes, dearest
// first.
std::vector<std::span<const size_t>> Cohorts(const PreparedGrid& prepared,
                                             std::span<size_t> instances, size_t width);

// The estimated time of a trajectory on one instance, in arbitrary units.
double Work(const PreparedGrid& prepared, size_t instance, const Trajectory& trajectory);

// The part of a trajectory's time that one of its members would have taken alone.
double ShareAlone(const Solver& solver, size_t members);

}  // namespace nearnash
