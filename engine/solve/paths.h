// The barrier paths of one search: their starts, their factorisations and their work.
#pragma once

#include <optional>

#include "engine/base/random.h"
#include "engine/path/equations.h"
#include "engine/solve/search.h"

namespace nearnash::solve {

// Each path offers what it finds to the incumbent. None is followed once that is good enough.
class Paths {
 public:
  // The references must outlive this.
  Paths(const Task& task, path::EquationOptions options, Incumbent& best, Random& random,
        Monitor& monitor);

  // Sets the equations up when they are first needed. False if the game is too large for them.
  bool Possible();
  // Only if Possible().
  double step_flops() const { return equations_->step_flops(); }
  // The work so far.
  double flops() const { return flops_; }

  // From the centre of random weights, which are up to `spread` times larger or smaller than 1.
  void Cold(double spread, size_t steps);
  // From a profile with the share `softness` of an interior one mixed in.
  void Warm(const Profile& profile, double softness, path::Heading heading, size_t steps);
  // For a constant-sum game of two players.
  void Central();
  // In a small game, takes a gap that is already tiny down to rounding.
  void Polish();
  // Later paths get the slower factorisations that have more digits.
  void PivotDynamically();

 private:
  bool Wanted() { return !best_.reached() && !best_.exact() && !monitor_.Stopped() && Possible(); }
  void Follow(path::Point start, path::Heading heading, size_t steps);
  void Run(const std::function<void()>& follow);

  const Task& task_;
  path::EquationOptions options_;
  Incumbent& best_;
  Random& random_;
  Monitor& monitor_;
  bool tried_ = false;
  std::optional<path::Equations> equations_;
  double flops_ = 0;
};

}  // namespace nearnash::solve
