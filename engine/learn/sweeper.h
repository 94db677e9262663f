#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

#include "kernels/passes.h"

namespace nearnash {

// Runs a pass over one player's tiles or stretches: in one call for a small game, and in parts that
// idle threads may take for a large one. No sum is split, so the threads leave no trace in the
// bits.
class Sweeper {
 public:
  explicit Sweeper(const Layout& layout);

  template <class Pass>
  void Tiles(size_t player, const Pass& pass) {
    const std::vector<size_t>& cuts = tile_cuts_[player];
    if (cuts.size() == 2) return pass(Part{&layout_, player, 0, cuts[1]});
    Share(cuts.size() - 1, [&](size_t begin, size_t end) {
      pass(Part{&layout_, player, cuts[begin], cuts[end]});
    });
  }

  template <class Pass>
  void BottomUp(size_t player, const Pass& pass) {
    for (const WaveGroup& group : groups_[player]) Walk(player, group, pass);
  }

  template <class Pass>
  void TopDown(size_t player, const Pass& pass) {
    for (size_t group = groups_[player].size(); group-- > 0;)
      Walk(player, groups_[player][group], pass);
  }

  // The time that other threads have spent on this sweeper's passes since the last call.
  double TakeBorrowedSeconds() { return borrowed_seconds_.exchange(0); }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  // One large wave, or consecutive small ones.
  struct WaveGroup {
    size_t begin;
    size_t end;
    bool shared;
  };

  template <class Pass>
  void Walk(size_t player, const WaveGroup& group, const Pass& pass) {
    if (!group.shared) return pass(Part{&layout_, player, group.begin, group.end});
    Share(group.end - group.begin, [&](size_t begin, size_t end) {
      pass(Part{&layout_, player, group.begin + begin, group.begin + end});
    });
  }

  void Share(size_t parts, const std::function<void(size_t, size_t)>& work);

  const Layout& layout_;
  std::vector<std::vector<size_t>> tile_cuts_;  // By player.
  std::vector<std::vector<WaveGroup>> groups_;  // By player.
  std::atomic<double> borrowed_seconds_ = 0;
  Seconds saved_{};  // By sharing, lately.
  Clock::time_point alone_until_;
};

}  // namespace nearnash
