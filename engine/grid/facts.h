// All that the scheduler, the store and the reports know of an instance without building its game.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nearnash {

// A new member must be added to FactsList too.
struct InstanceFacts {
  std::vector<double> payoff_ranges;  // By player.
  std::vector<double> stakes;         // By player: the yardstick for its gains.
  bool in_payoff_units = false;       // The papers' families are judged so instead, as published.
  double weight = 1;                  // Its share in a mean over instances, up to a factor.
  uint64_t fingerprint = 0;
  uint64_t terminals = 0;
  uint64_t packed_size = 0;  // The numbers in a stored profile.

  // For the scheduler only, and not stored.
  uint64_t shape = 0;   // Instances of one shape can share a SIMD vector.
  double work = 0;      // In proportion to the time of an iteration.
  uint64_t memory = 0;  // The bytes that one trajectory takes while it runs.

  size_t players() const { return payoff_ranges.size(); }
};

}  // namespace nearnash
