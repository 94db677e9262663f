// What is learnt of a grid before any run starts, and how it is split into shards.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/grid/grid.h"

namespace nearnash {

struct InstanceFacts {
  std::vector<double> payoff_ranges;  // By player.
  uint64_t fingerprint = 0;
  uint64_t terminals = 0;
  uint64_t packed_size = 0;  // Of a profile.
  uint64_t shape = 0;        // Instances of one shape can share a SIMD vector.
  double work = 0;           // In proportion to the time of an iteration.

  size_t players() const { return payoff_ranges.size(); }
};

struct CompiledGame;

struct Plan {
  Grid grid;                          // Without the refused instances.
  std::vector<InstanceFacts> facts;   // By instance.
  std::vector<std::string> refusals;  // One message for each refused instance.
  GameLoader load;
  // By instance. The first few stay compiled, so that a lone large game is not built twice.
  std::vector<std::shared_ptr<const CompiledGame>> compiled;

  size_t players() const;  // The most in any instance.
  size_t pairs() const { return grid.instances.size() * grid.solvers.size(); }
};

// Builds every instance once, on `threads` threads (0: all that the process may use). Returns
// nothing if `stop` was raised meanwhile.
std::optional<Plan> MakePlan(Grid grid, GameLoader load, size_t threads = 0,
                             const std::atomic<bool>* stop = nullptr);

// [instance * solvers + solver]: the shard that runs the pair. Shards cost about the same, keep
// SIMD vectors full and touch few instances each. Every machine computes the same split.
std::vector<uint32_t> AssignShards(const Plan& plan, uint32_t shards);

}  // namespace nearnash
