#pragma once

#include <chrono>
#include <cstddef>
#include <utility>
#include <vector>

#include "engine/learn/crew.h"
#include "kernels/passes.h"

namespace nearnash {

// Runs a pass over one player's tiles or stretches: in one call for a small game, and in the
// layout's shares or regions, which idle threads may take, for a large one. No sum is split, so the
// threads leave no trace in the bits.
class Sweeper {
 public:
  explicit Sweeper(const Layout& layout) : layout_(layout) {}

  template <class Pass>
  void Tiles(size_t player, const Pass& pass) {
    Parts(player, layout_.terms[player].shares, pass);
  }

  template <class Pass>
  void BottomUp(size_t player, const Pass& pass) {
    Parts(player, layout_.trees[player].regions, pass);
    pass(Trunk(player));
  }

  template <class Pass>
  void TopDown(size_t player, const Pass& pass) {
    pass(Trunk(player));
    Parts(player, layout_.trees[player].regions, pass);
  }

  // Calls work(player) for each, side by side if that is a `large` job.
  template <class Work>
  void Players(bool large, const Work& work) {
    if (large && Share(layout_.trees.size(), Crew::Work::Of(work))) return;
    for (size_t player = 0; player < layout_.trees.size(); ++player) work(player);
  }

  // The time that other threads have spent on this sweeper's passes since the last call.
  double TakeBorrowedSeconds() { return std::exchange(borrowed_seconds_, 0); }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  Part Trunk(size_t player) const {
    const TreeLayout& tree = layout_.trees[player];
    return {&layout_, player, tree.regions.back(), tree.stretches.size()};
  }

  template <class Pass>
  void Parts(size_t player, const std::vector<uint32_t>& cuts, const Pass& pass) {
    if (cuts.size() == 1) return;
    const auto one = [&](size_t k) { pass(Part{&layout_, player, cuts[k], cuts[k + 1]}); };
    // In one call, a pass down the tree starts where the pass up ended, which is still in cache.
    if (cuts.size() == 2 || !Share(cuts.size() - 1, Crew::Work::Of(one)))
      pass(Part{&layout_, player, 0, cuts.back()});
  }

  // Returns false, having done nothing, while the caller is better off alone.
  bool Share(size_t parts, Crew::Work work);

  const Layout& layout_;
  Crew crew_;
  double borrowed_seconds_ = 0;
  Seconds saved_{};  // By sharing, lately.
  Clock::time_point alone_until_;
};

}  // namespace nearnash
