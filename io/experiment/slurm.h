// A script that runs a grid's shards as a Slurm job array, and then merges them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/grid/prepared_grid.h"

namespace nearnash {

struct SlurmJob {
  std::filesystem::path program;       // The nearnash command, where the nodes can see it.
  std::vector<std::string> arguments;  // Those of `run` that describe the grid.
  std::filesystem::path output;
  uint32_t shards = 1;
  std::vector<std::string> sbatch_options;  // For both the array and the merge.
  // Replace the output, and any script and shards that are left from another grid.
  bool force = false;
};

// Writes OUTPUT.shards/job.sh and returns its path. Running the script submits the jobs, which work
// in the present folder. Throws InputError for anything that would make them fail later.
std::filesystem::path WriteSlurmScript(const PreparedGrid& prepared, const SlurmJob& job);

}  // namespace nearnash
