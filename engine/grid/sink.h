// Where a grid's results go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/grid/grid.h"
#include "nearnash/profile.h"

namespace nearnash {

enum class Iterate { kAverage, kCurrent };

struct StoredProfile {
  size_t checkpoint = 0;
  std::vector<double> packed;
};

// What a run has used so far. Instances in the lanes of one vector share the time equally. Solvers
// that share a trajectory do not: each is charged what it would have cost alone.
struct Cost {
  double cpu_seconds = 0;
  double iterating_seconds = 0;  // The part of that which was not spent on checkpoints.
  uint64_t gradients = 0;        // Evaluations of one player's gradient by the learner.
};

struct CheckpointEvent {
  Pair pair;
  size_t checkpoint;
  std::span<const double> row;  // As RowLayout(grid.measures, players).
  Cost cost;
  // Packed profiles, empty unless this checkpoint is the run's best so far: the average by
  // SelectionScore, and the current iterate by its gap if that is recorded. Ties go to the earlier
  // checkpoint.
  std::span<const double> best_average;
  std::span<const double> best_current;
};

struct FinishEvent {
  Pair pair;
  Score verified;  // Of the best average, on the game as given.
  Cost cost;
  std::string_view target;        // The SIMD target.
  std::span<const double> state;  // To go on from, if the grid is given more iterations.
};

// What a sink already holds of a run.
struct RunHistory {
  bool finished = false;
  std::vector<double> rows;  // Of the recorded checkpoints.
  StoredProfile best_average;
  Cost cost;                  // At the last of those checkpoints.
  std::vector<double> state;  // Any that was saved. Without one, the iterations are run again.
};

// Called from many threads; one pair's calls come in order, and go on from its history. An
// exception ends the grid.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void OnCheckpoint(const CheckpointEvent& event) = 0;
  virtual void OnFinish(const FinishEvent& event) = 0;
  // The run's method failed. The run stays unfinished, and the others go on unless this throws.
  virtual void OnFailure(Pair /*pair*/, const std::string& cause) {
    throw std::runtime_error(cause);
  }

  virtual void Save(Pair /*pair*/, std::vector<double>&& /*state*/) {}
  virtual RunHistory Load(Pair /*pair*/) { return {}; }
};

}  // namespace nearnash
