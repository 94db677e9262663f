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

// What a run has used so far. Runs that are computed together share the time equally.
struct Cost {
  double cpu_seconds = 0;
  uint64_t gradients = 0;  // Evaluations of one player's gradient by the learner.
};

struct CheckpointEvent {
  Pair pair;
  size_t checkpoint;
  std::span<const double> row;  // As RowLayout(grid.measures, plan.players()).
  Cost cost;
  // Packed profiles, empty unless this checkpoint is the run's best so far: the average by C1, and
  // the current iterate by its gap if that is recorded. Ties go to the earlier checkpoint.
  std::span<const double> best_average;
  std::span<const double> best_current;
};

struct FinishEvent {
  Pair pair;
  size_t checkpoints;  // Fewer than the grid's for the path, or after stop_at.
  Score verified;      // Of the best average, on the game as given.
  Cost cost;
  std::string_view target;  // The SIMD target.
};

// Called from many threads; one pair's calls come in order. An exception ends the grid.
//
// A resumed run repeats the events that followed its saved state, with the same bits apart from
// the time, so a best profile may be followed by an earlier and worse one.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void OnCheckpoint(const CheckpointEvent& event) = 0;
  virtual void OnFinish(const FinishEvent& event) = 0;

  // A state may be handed back by Load only if all of the pair's earlier events are safe too.
  virtual void Save(Pair /*pair*/, std::vector<double>&& /*state*/) {}
  // Any state saved for the pair, or nothing to start from the beginning.
  virtual std::vector<double> Load(Pair /*pair*/) { return {}; }
};

}  // namespace nearnash
