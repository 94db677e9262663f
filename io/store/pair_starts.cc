#include "io/store/pair_starts.h"

#include <algorithm>

namespace nearnash::store {

void PairStarts::Add(std::span<const uint64_t> sizes) {
  solvers_ = sizes.size();
  bool alike = pairs_ > 0;
  for (size_t s = 0; alike && s < solvers_; ++s) alike = sizes[s] == Size(pairs_ - solvers_ + s);
  if (!alike) {
    first_pairs_.push_back(pairs_);
    starts_.push_back(total_);
    for (const uint64_t size : sizes) starts_.push_back(starts_.back() + size);
  }
  pairs_ += solvers_;
  for (const uint64_t size : sizes) total_ += size;
}

uint64_t PairStarts::Start(size_t pair) const {
  if (pair == pairs_) return total_;
  const size_t series = std::ranges::upper_bound(first_pairs_, pair) - first_pairs_.begin() - 1;
  const uint64_t* const first = &starts_[series * (solvers_ + 1)];
  const size_t later = pair - first_pairs_[series];
  return first[later % solvers_] + later / solvers_ * (first[solvers_] - first[0]);
}

}  // namespace nearnash::store
