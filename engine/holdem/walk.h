// One pass over a spot for one player: down with the others' reach, and up with its own values.
//
// It finishes each board before it starts the next, so no plan or gradient is stored. A row of
// reach is the probability of a player's own actions. A row of values is weighted by the others'
// ranges, each scaled to a total of 1, by their reach, and by the chance of the cards still to
// come.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/holdem/forest.h"
#include "engine/holdem/storage.h"

namespace nearnash::holdem {

// What a pass does at decisions. It is called from several threads, for different boards.
template <class T>
class Walker {
 public:
  virtual ~Walker() = default;

  // Sets the reach of each of an opponent's actions.
  virtual void Descend(const Runout& runout, size_t player, const Decision& decision,
                       const T* reach, Rows<T> actions) = 0;
  // Adds the value of the player's own decision to `parent`, and leaves the actions' values at 0.
  virtual void Ascend(const Runout& runout, const Decision& decision, size_t channel,
                      Rows<T> actions, T* parent) = 0;
  // A board that is passed over counts as 0, with all that follow it.
  virtual bool Enters(const Runout& /*runout*/) { return true; }
};

template <class T>
class Walk {
 public:
  // The first two must outlive this. Each channel gets its own copy of the terminals' values, to
  // take up in its own way.
  Walk(const Spot& spot, const Storage& storage, std::vector<Forest> forests, size_t channels = 1);
  ~Walk();

  // Returns each channel's expected payoff. All values are `unit` times the payoffs.
  std::vector<double> Run(size_t player, Walker<T>& walker, double unit = 1);
  // The CPU time that other threads have spent on it since the last call.
  double TakeBorrowedSeconds();

  // What it allocates with the calling arena's threads, or a little more.
  static uint64_t Bytes(const Spot& spot, std::span<const Forest> forests, size_t channels);

 private:
  class Pass;
  std::unique_ptr<Pass> pass_;
};

// The spot's ranges, each scaled to a total of 1.
std::vector<Range> UnitRanges(const Spot& spot);

}  // namespace nearnash::holdem
