// Runs a grid into a results file.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/grid/grid.h"
#include "engine/grid/scheduler.h"
#include "io/experiment/experiment.h"

namespace nearnash {

inline constexpr uint32_t kMaxShards = 100'000;

struct Shard {
  uint32_t index = 0;
  uint32_t count = 1;

  // Reads I/N, with I from 0. Throws InputError.
  static Shard Parse(std::string_view text);
  bool operator==(const Shard&) const = default;
};

struct RunOptions {
  size_t threads = 0;  // 0: all that the process's CPU affinity allows.
  Shard shard;
  // Other results files, whose finished pairs are copied and not run again.
  std::vector<std::filesystem::path> reuse;
  bool force = false;              // Start afresh, replacing whatever the path holds.
  double save_every_seconds = 30;  // The most work that a kill can cost a run.
  // Once raised, running pairs are saved and the call returns promptly.
  const std::atomic<bool>* stop = nullptr;
  // Called often, from any thread, one call at a time. The fraction is of this call's work; the
  // counts include the pairs that the file already held.
  std::function<void(const GridProgress&)> progress;
  // Called before any run starts, one call at a time.
  std::function<void(std::string_view)> warn;  // Of games left out or changed, and of lost work.
  std::function<void(std::string_view)> note;  // Of what the file already holds.
};

struct RunSummary {
  bool complete = false;  // False after `stop` was raised, or with failures.
  size_t pairs = 0;       // In this shard.
  size_t finished = 0;
  size_t reused = 0;                  // Finished before this call.
  std::vector<std::string> refusals;  // One message for each game that was left out.
  std::vector<std::string> failures;  // And for each run that failed, which stays unfinished.
};

// The first few failures, one a line, and what became of their runs.
std::string DescribeFailures(const RunSummary& summary);

// As LoadExperiment, but a results file gives the experiment that it stores, with its stored games.
Experiment OpenExperiment(const std::string& path_or_name, const ExperimentOptions& overrides = {});

// Throws InputError if writing there would destroy the experiment's file or one of its games.
void CheckNotInput(const std::filesystem::path& output, const Experiment& experiment);

// Reads each game's file once, so that what is stored is what is run, and builds every instance.
// Returns nothing if `stop` was raised. Throws InputError if every game is refused. `memory` is as
// for PrepareGrid.
std::optional<PreparedGrid> PrepareRun(Grid grid, const RunOptions& options = {},
                                       uint64_t memory = UINT64_MAX);

// Creates the file, or continues it if it holds the same configuration, or enlarges it if the grid
// only adds instances, solvers or iterations. Throws InputError, before any work and without
// changing the file, if it holds anything else, is damaged or cannot be written, if another process
// is writing it, or if every game is refused.
RunSummary RunToFile(Experiment experiment, const std::filesystem::path& path,
                     const RunOptions& options = {});

}  // namespace nearnash
