// A script that runs a grid's shards as a Slurm job array, and then merges them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/experiment/experiment.h"

namespace nearnash {

struct SlurmJob {
  std::filesystem::path program;             // The nearnash command, where the nodes can see it.
  std::vector<std::filesystem::path> reuse;  // As in RunOptions.
  std::filesystem::path output;
  uint32_t shards = 1;
  std::vector<std::string> sbatch_options;  // For both the array and the merge.
  // Replace the output, and any script and shards that are left from another grid.
  bool force = false;
  std::function<void(std::string_view)> warn;
};

// Writes OUTPUT.shards/job.sh and returns its path. Running the script submits the jobs, which run
// a copy of the grid and its games that is kept beside it. Throws InputError for anything that
// would make them fail later.
std::filesystem::path WriteSlurmScript(Experiment experiment, const SlurmJob& job);

}  // namespace nearnash
