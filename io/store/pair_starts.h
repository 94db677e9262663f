#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace nearnash::store {

// Where each pair's values start in a dataset that holds one pair's after another's. Consecutive
// instances of the same sizes, as the seeds of one family are, take the room of one.
class PairStarts {
 public:
  // Of the next instance, by solver.
  void Add(std::span<const uint64_t> sizes);

  // Also of the pair after the last.
  uint64_t Start(size_t pair) const;
  uint64_t Size(size_t pair) const { return Start(pair + 1) - Start(pair); }
  uint64_t total() const { return total_; }

 private:
  size_t solvers_ = 0;
  size_t pairs_ = 0;
  uint64_t total_ = 0;
  std::vector<size_t> first_pairs_;  // Of each series of like instances.
  std::vector<uint64_t> starts_;     // By series: of its first instance's pairs, and their end.
};

}  // namespace nearnash::store
