#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "engine/grid/facts.h"

namespace nearnash {

// The facts of a grid's instances, which may be millions. The seeds of one family differ only in
// their fingerprints, payoff ranges and stakes, so consecutive instances share the rest.
class FactsList {
 public:
  void Add(const InstanceFacts& facts);

  size_t size() const { return entries_.size(); }
  InstanceFacts operator[](size_t instance) const;
  // These two allocate nothing. Of the first, only what is shared is the instance's own.
  const InstanceFacts& shared(size_t instance) const { return shared_[entries_[instance].shared]; }
  uint64_t fingerprint(size_t instance) const { return entries_[instance].fingerprint; }

 private:
  struct Entry {
    uint64_t fingerprint;
    uint32_t shared : 31;
    bool has_stakes : 1;  // Mostly they are the payoff ranges.
    uint32_t first_number;
  };

  // Unlike vectors, these grow without being in memory twice.
  std::deque<Entry> entries_;
  std::deque<double> numbers_;  // Each instance's payoff ranges, and then any stakes.
  std::deque<InstanceFacts> shared_;
};

}  // namespace nearnash
