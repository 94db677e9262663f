// What a grid asks of a way of solving games.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/grid/sink.h"
#include "engine/learn/measures.h"
#include "nearnash/profile.h"

namespace nearnash {

// One of the runs that a method computes together: the game in a lane, with a member solver.
struct RunIndex {
  size_t lane = 0;
  size_t member = 0;
};

struct Checkpoint {
  std::vector<double> row;
  // Gives a profile as it is stored, in InstanceFacts::packed_size numbers. It is called at once,
  // and only for a profile that is the run's best so far.
  std::function<std::vector<double>(Iterate)> pack;
};

// The bits of its results must not depend on how the iterations are split between calls. An
// exception from Read fails that run alone, and one from AdvanceTo all of the method's runs.
class GridMethod {
 public:
  virtual ~GridMethod() = default;

  // Does nothing if it is already there. Returns false if `stop`, which it should ask about once a
  // millisecond and at a moment when it can be saved, cut it short.
  virtual bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) = 0;
  virtual uint64_t iteration() const { return 0; }
  // Evaluations of one player's gradient by each run so far.
  virtual uint64_t gradients() const { return 0; }
  // The CPU time that other threads have spent for it since the last call.
  virtual double TakeBorrowedSeconds() { return 0; }

  // The row must have C1. A method without certificates puts a bound on its exact gap there,
  // records the players' gains, and leaves their regrets NaN.
  virtual Checkpoint Read(RunIndex run, const RowLayout& layout) = 0;
  // Scores, on the game as given, a profile that one of the run's checkpoints packed.
  virtual Score Verify(RunIndex run, std::span<const double> packed) = 0;

  // Appends the run's state. A method that saves nothing starts again after an interruption.
  virtual void Save(RunIndex /*run*/, std::vector<double>& /*state*/) const {}
  // All restored runs are at one iteration. Returns false, changing nothing, for a state that does
  // not fit.
  virtual bool Restore(RunIndex /*run*/, uint64_t /*iteration*/,
                       std::span<const double> /*state*/) {
    return false;
  }
};

}  // namespace nearnash
