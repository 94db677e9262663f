// Runs a grid on all cores.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "engine/grid/prepared_grid.h"
#include "engine/grid/sink.h"

namespace nearnash {

struct GridProgress {
  double fraction;  // Of this call's estimated work.
  size_t finished;  // Pairs, in this call.
  size_t pairs;
};

struct SchedulerOptions {
  size_t threads = 0;  // 0: all that the process's CPU affinity allows.
  // [instance * solvers + solver]: the pairs to run; empty for all. Under stop_at an instance's
  // pairs stop together, so it is run whole if any of them is wanted.
  std::vector<bool> wanted;
  // The bytes that the running pairs may take together, by their games' facts. By
  // default, all that are free.
  std::optional<uint64_t> memory;
  double save_every_seconds = 30;  // How long a run goes between calls of Sink::Save.
  // Once raised, running pairs are saved and the call returns promptly.
  const std::atomic<bool>* stop = nullptr;
  // Called often, from any thread, one call at a time.
  std::function<void(const GridProgress&)> progress;
};

// Returns whether every wanted pair finished.
bool RunGrid(const PreparedGrid& prepared, Sink& sink, const SchedulerOptions& options = {});

}  // namespace nearnash
