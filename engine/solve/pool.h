// Learning rules as a way to solve one game.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <vector>

#include "engine/learn/learner.h"
#include "engine/solve/incumbent.h"
#include "engine/solve/monitor.h"

namespace nearnash::solve {

// The paper's protocol: the pool of 16 for up to 2^18 iterations, offering to `best` the average
// with the smallest C1 so far at each checkpoint. `start` may be empty.
void RunPaperPool(const Profile& start, size_t threads, Incumbent& best, Monitor& monitor);

// A few solvers that do not depend on the payoffs' scale, to find the path a start, or to work
// alone where it cannot. They are judged by their true gaps.
class LearnerPool {
 public:
  static constexpr uint64_t kHorizon = 1 << 20;

  // `form` and `monitor` must outlive this.
  LearnerPool(const SequenceForm& form, bool constant_sum, const Profile& start, size_t threads,
              Monitor& monitor);

  // Offers their best profile to `best`. It ends early if that reaches its tolerances, or at a
  // checkpoint where `worthwhile` says no.
  void AdvanceTo(uint64_t iteration, Incumbent& best, const std::function<bool()>& worthwhile = {});
  // The work so far, estimated in floating-point operations.
  double flops() const { return flops_; }
  // Likewise, what it would still take to reach the tolerances at the recent rate.
  double flops_needed() const {
    return iteration_flops_ * static_cast<double>(running_.size() * done_) * (growth_needed_ - 1);
  }

 private:
  // Returns the Excess of the better of a solver's average and its current profile.
  double Read(size_t solver, Incumbent& best);
  void OfferBest(Incumbent& best);

  Monitor& monitor_;
  size_t threads_;
  bool constant_sum_;
  Learners learners_;
  RowLayout layout_;
  std::vector<size_t> running_ = {0, 1};
  uint64_t done_ = 0;
  double iteration_flops_ = 0;  // Of one solver.
  double flops_ = 0;
  double excess_ = std::numeric_limits<double>::infinity();  // Of the best profile of its own.
  Profile unoffered_;                                        // That, until it has been offered.
  uint64_t offered_ = 0;                                     // The iteration of the last offer.
  std::map<uint64_t, double> excesses_;                      // By checkpoint.
  double growth_needed_ = std::numeric_limits<double>::infinity();
};

}  // namespace nearnash::solve
