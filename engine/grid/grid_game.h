// What a grid asks of a game, whatever its form.
#pragma once

#include <any>
#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "engine/grid/facts.h"
#include "engine/grid/grid.h"
#include "engine/grid/method.h"

namespace nearnash {

class GridGame;

// Instances of one shape that run side by side. It outlives the methods that run on it.
struct Cohort {
  const Grid& grid;
  const std::atomic<bool>* stop;  // As in SchedulerOptions.
  std::vector<size_t> instances;  // By seat.
  std::vector<std::shared_ptr<const GridGame>> games;
  std::any shared;   // Whatever GridGame::Prepare keeps for the cohort's other solvers.
  double share = 1;  // Of the grid's work, in the dearest of its trajectories.
};

// Seats of a cohort that one method computes together.
struct Lanes {
  std::vector<size_t> seats;  // By lane.
  std::function<std::unique_ptr<GridMethod>()> start;
};

class GridGame {
 public:
  virtual ~GridGame() = default;

  // Throws InputError, with the reason, if the grid has a solver or measure that the game cannot
  // take.
  virtual InstanceFacts Facts(const Grid& grid) const = 0;
  // At least the numbers that the solver's method saves of a run. With 0, a finished run keeps no
  // state in the results file, and starts again to go further.
  virtual size_t StateSize(const Solver& /*solver*/, const Measures& /*measures*/) const {
    return 0;
  }
  // Called on a cohort's first game, one call at a time, for solvers that share a trajectory.
  // `members` outlives the result.
  virtual std::vector<Lanes> Prepare(Cohort& cohort, const std::vector<Solver>& members) const = 0;
};

// Called from many threads, and always gives the same game for an instance. Throws InputError for a
// game that is refused.
using GameLoader = std::function<std::shared_ptr<const GridGame>(const Instance&)>;

}  // namespace nearnash
