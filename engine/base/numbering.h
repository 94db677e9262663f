#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/base/huge_pages.h"

namespace nearnash {

// Numbers distinct items in order of first appearance. The caller keeps the items.
//
// A tree repeats its parts in the order in which they first came, so an item is mostly the one
// after the last. That is tried first, and needs neither a hash nor a jump through memory.
class Numbering {
 public:
  explicit Numbering(size_t expected = 0)
      : slots_(HugeVector<Slot>(std::bit_ceil(std::max(2 * expected, kFewestSlots)))) {}

  // The number of the item for which same(number) holds, and otherwise the next unused one.
  template <class Hash, class Same>
  uint32_t Find(Hash&& hash, Same&& same) {
    const uint32_t number = next_ < size_ && same(next_) ? next_ : LookUp(hash(), same);
    next_ = number + 1;
    return number;
  }

  // Starts to fetch what Find will need for an item with this hash.
  void Expect(uint64_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

 private:
  static constexpr size_t kFewestSlots = 16;

  struct Slot {
    uint32_t hash;
    uint32_t place;  // The number plus 1, or 0 for a free slot.
  };

  // The first slot from the hash's own that is free or passes the test.
  template <class Test>
  Slot& Probe(uint32_t hash, Test&& test) {
    for (size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.place == 0 || (slot.hash == hash && test(slot.place - 1))) return slot;
    }
  }

  template <class Same>
  uint32_t LookUp(uint64_t wide_hash, Same&& same) {
    if (2 * size_t{size_} >= slots_.size()) Grow();
    const auto hash = static_cast<uint32_t>(wide_hash);
    Slot& slot = Probe(hash, same);
    if (slot.place == 0) slot = {hash, ++size_};
    return slot.place - 1;
  }

  void Grow() {
    const std::vector<Slot> old = std::exchange(slots_, HugeVector<Slot>(2 * slots_.size()));
    for (const Slot slot : old) {
      if (slot.place != 0) Probe(slot.hash, [](uint32_t) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_;  // A power of 2, at most half full.
  uint32_t size_ = 0;
  uint32_t next_ = 0;
};

}  // namespace nearnash
