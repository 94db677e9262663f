// All that the scheduler, the store and the reports know of an instance without building its game.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nearnash {

struct InstanceFacts {
  std::vector<double> payoff_ranges;  // By player.
  uint64_t fingerprint = 0;
  uint64_t terminals = 0;
  uint64_t packed_size = 0;  // The numbers in a stored profile.

  // For the scheduler only, and not stored.
  uint64_t shape = 0;  // Instances of one shape can share a SIMD vector.
  double work = 0;     // In proportion to the time of an iteration.

  size_t players() const { return payoff_ranges.size(); }
};

}  // namespace nearnash
