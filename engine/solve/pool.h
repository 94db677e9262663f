// Learning rules as a way to solve one game.
#pragma once

#include <cstdint>
#include <limits>
#include <map>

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

  // Offers their profiles to `best` on the way, and ends early if it reaches its tolerances.
  void AdvanceTo(uint64_t iteration, Incumbent& best);
  // The work so far, estimated in floating-point operations.
  double flops() const { return static_cast<double>(done_) * iteration_flops_; }
  // Likewise, what it would still take to reach the tolerances at the recent rate.
  double flops_needed() const { return flops() * (growth_needed_ - 1); }
  uint64_t iterations() const { return done_; }

 private:
  Monitor& monitor_;
  size_t threads_;
  size_t solvers_;
  Learners learners_;
  uint64_t done_ = 0;
  double iteration_flops_ = 0;
  std::map<uint64_t, double> excesses_;  // By checkpoint: of the best profile of the pool's own.
  double growth_needed_ = std::numeric_limits<double>::infinity();
};

}  // namespace nearnash::solve
