// A grid: every (instance, solver) pair, run to the same checkpoints.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/grid/instance_list.h"
#include "engine/learn/measures.h"
#include "engine/learn/solver.h"

namespace nearnash {

struct Pair {
  size_t instance;
  size_t solver;
};

struct Grid {
  InstanceList instances;
  std::vector<Solver> solvers;
  std::vector<uint64_t> checkpoints;  // Iterations completed, increasing; the last is the horizon.
  Measures measures = Measures::Default();
  // Ends an instance at the first checkpoint where any solver's C1 is at most this.
  std::optional<double> stop_at;

  uint64_t iterations() const { return checkpoints.back(); }
  size_t index(Pair pair) const { return pair.instance * solvers.size() + pair.solver; }
};

// Those that have a pair for which `has` holds.
std::vector<size_t> InstancesWith(const Grid& grid, const std::function<bool(Pair)>& has);

// As in messages: "biased_leduc:seed=5".
std::string Describe(const Instance& instance);

enum class Spacing { kEven, kLog };

// `count` distinct checkpoints that end at `iterations`. Throws InputError if out of range.
std::vector<uint64_t> SpaceCheckpoints(uint64_t iterations, uint64_t count, Spacing spacing);

}  // namespace nearnash
