#include "engine/holdem/storage.h"

#include <sys/mman.h>

#include <new>

#include "nearnash/error.h"

namespace nearnash::holdem {

void* AllocateStreamed(size_t bytes) {
  constexpr size_t kCacheLine = 64, kHugePage = 2 << 20;
  const size_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);  // A refusal costs only speed.
  return memory;
}

Storage::Storage(const Spot& spot, AnswerFormat format) : format_(format) {
  if (!IsGroup(format.suits) || (format.suits & ~SymmetriesOfRanges(spot)) != 0) {
    throw InputError("the answer merges suits that are not alike in this spot");
  }
  std::array<std::array<size_t, kMaxSeats>, 3> actions{};  // By street and player.
  entries_.resize(spot.tree.nodes.size());
  for (uint32_t id = 0; id < entries_.size(); ++id) {
    const TreeNode& node = spot.tree.nodes[id];
    if (node.children.size() < 2) continue;
    size_t& before = actions[node.street - kFlop][node.player];
    entries_[id] = {node.player, static_cast<uint32_t>(node.children.size()), before};
    before += node.children.size();
    decisions_[node.street - kFlop][node.player].push_back(id);
  }
  runouts_ = OutlineRunouts(spot, format.suits);
  for (const Runout& runout : runouts_) {
    if (format.narrow && runout.street == kRiver) wide_ = std::min(wide_, numbers_);
    auto& firsts = firsts_.emplace_back();
    for (size_t p = 0; p < spot.players(); ++p) {
      firsts[p] = numbers_;
      numbers_ += actions[runout.street - kFlop][p] * runout.hands[p].slots;
    }
  }
}

}  // namespace nearnash::holdem
