// Where a grid's results go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/game/profile.h"

namespace nearnash {

struct Pair {
  size_t instance;
  size_t solver;
};

enum class Iterate { kAverage, kCurrent };

struct StoredProfile {
  size_t checkpoint = 0;
  std::vector<double> packed;
};

// What a run has used so far. Runs that are computed together share the time equally.
struct Cost {
  double cpu_seconds = 0;
  uint64_t gradients = 0;  // Evaluations of one player's gradient by the learner.
};

struct CheckpointEvent {
  Pair pair;
  size_t checkpoint;
  std::span<const double> row;  // As RowLayout(grid.measures, players).
  Cost cost;
  // Packed profiles, empty unless this checkpoint is the run's best so far: the average by C1, and
  // the current iterate by its gap if that is recorded. Ties go to the earlier checkpoint.
  std::span<const double> best_average;
  std::span<const double> best_current;
};

struct FinishEvent {
  Pair pair;
  Score verified;  // Of the best average, on the game as given.
  Cost cost;
  std::string_view target;  // The SIMD target.
};

// What a sink already holds of a run.
struct RunHistory {
  bool finished = false;
  std::vector<double> rows;  // Of the recorded checkpoints.
  StoredProfile best_average;
  double cpu_seconds = 0;     // At the last of those checkpoints.
  std::vector<double> state;  // Any that was saved. Without one, the iterations are run again.
};

// Called from many threads; one pair's calls come in order, and go on from its history. An
// exception ends the grid.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void OnCheckpoint(const CheckpointEvent& event) = 0;
  virtual void OnFinish(const FinishEvent& event) = 0;

  virtual void Save(Pair /*pair*/, std::vector<double>&& /*state*/) {}
  virtual RunHistory Load(Pair /*pair*/) { return {}; }
};

}  // namespace nearnash
