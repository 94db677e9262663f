// Where the numbers of each decision on each board lie, in an answer or in a learner's state.
//
// They go board by board, then player by player, then in the order of the tree. Stored answers
// depend on this, on the order of a board's slots, and on Shape::At.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "engine/holdem/runouts.h"
#include "engine/holdem/spot.h"
#include "kernels/holdem/decisions.h"

namespace nearnash::holdem {

// Asks for huge pages where an array is large. It is read from end to end in every iteration, and
// with small pages that waits for the page tables too.
void* AllocateStreamed(size_t bytes);

template <class T>
struct StreamedAllocator {
  using value_type = T;

  T* allocate(size_t n) { return static_cast<T*>(AllocateStreamed(n * sizeof(T))); }
  void deallocate(T* p, size_t /*n*/) { std::free(p); }
  bool operator==(const StreamedAllocator&) const = default;
};

using Numbers = std::vector<std::byte, StreamedAllocator<std::byte>>;

struct AnswerFormat {
  SuitGroup suits = kNoMerging;
  bool narrow = false;  // The river has 16 bits a number. All else is in single precision.

  bool operator==(const AnswerFormat&) const = default;
};

class Storage {
 public:
  // Enough to know the sizes. Throws InputError if the format does not suit the spot.
  Storage(const Spot& spot, AnswerFormat format);
  // Needed before anything is read or walked.
  void Complete(const Spot& spot) { CompleteRunouts(spot, runouts_); }

  AnswerFormat format() const { return format_; }
  const std::vector<Runout>& runouts() const { return runouts_; }
  size_t numbers() const { return numbers_; }
  size_t bytes() const { return ByteOf(numbers_); }

  struct Extent {
    Shape shape;
    size_t number;  // The first one.
    size_t byte;
  };
  // Of a decision with at least two actions; the others have no numbers.
  Extent Find(const Runout& runout, uint32_t node) const {
    const Entry& entry = entries_[node];
    const size_t slots = runout.hands[entry.player].slots;
    const size_t number = firsts_[&runout - runouts_.data()][entry.player] + entry.before * slots;
    return {{entry.actions, slots, number >= wide_}, number, ByteOf(number)};
  }

  // Calls visit(runout, node) for everything that has numbers, in their order.
  template <class Visit>
  void ForEachDecision(const Visit& visit) const {
    for (const Runout& runout : runouts_) {
      for (const std::vector<uint32_t>& nodes : decisions_[runout.street - kFlop]) {
        for (const uint32_t node : nodes) visit(runout, node);
      }
    }
  }

 private:
  struct Entry {
    uint32_t player = 0;
    uint32_t actions = 0;
    size_t before = 0;  // The actions of the player's earlier decisions on that street.
  };

  size_t ByteOf(size_t number) const {
    const size_t wide = std::min(number, wide_);
    return wide * sizeof(float) + (number - wide) * sizeof(uint16_t);
  }

  AnswerFormat format_;
  std::vector<Runout> runouts_;
  std::vector<Entry> entries_;                                             // By node.
  std::array<std::array<std::vector<uint32_t>, kMaxSeats>, 3> decisions_;  // By street and player.
  std::vector<std::array<size_t, kMaxSeats>> firsts_;                      // By runout and player.
  size_t numbers_ = 0;
  size_t wide_ = SIZE_MAX;  // The numbers from here on are narrow.
};

// Calls visit(slot, lock's probabilities) for each slot that a lock holds at the decision. Those of
// successive actions lie the size of the player's range apart.
template <class Visit>
void ForEachHeld(const Lock& lock, const Slots& slots, const Visit& visit) {
  for (size_t s = 0; s < slots.sizes.size() && slots.sizes[s] > 0; ++s) {
    if (lock.held[slots.hands[s]] != 0) visit(s, &lock.probabilities[slots.hands[s]]);
  }
}

}  // namespace nearnash::holdem
