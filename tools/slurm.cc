#include "io/experiment/slurm.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "io/experiment/run.h"
#include "tools/cli.h"
#include "tools/grid_options.h"

namespace nearnash::cli {
namespace {

int Slurm(const Arguments& arguments) {
  std::string path;
  int64_t shards = 0;
  bool submit = false;
  SlurmJob job{.program = std::filesystem::read_symlink("/proc/self/exe"), .warn = Warn};
  po::options_description options = GridOptions();
  auto add = options.add_options();
  add("output,o", po::value(&path)->required()->value_name("FILE.h5"),
      "the merged file; the script, shards and logs go in FILE.h5.shards");
  add("shards", po::value(&shards)->required()->value_name("N"), "the size of the job array");
  add("submit", po::bool_switch(&submit), "submit the jobs, as running the script does");
  add("force", po::bool_switch(&job.force), "replace the file, and shards of another grid");
  const auto dashes = std::ranges::find(arguments, "--");
  const auto parsed = Parse({arguments.begin(), dashes},
                            "slurm [EXPERIMENT | RESULTS.h5] [--game GAME...] --shards N -o "
                            "FILE.h5 [-- SBATCH_OPTION...]",
                            options, 0, 1);
  if (!parsed) return kDone;
  if (dashes != arguments.end()) job.sbatch_options.assign(dashes + 1, arguments.end());
  job.reuse = ReusedFiles(*parsed);
  job.output = path;
  job.shards = std::clamp<int64_t>(shards, 0, kMaxShards + 1);

  const std::filesystem::path script = WriteSlurmScript(ExperimentOf(*parsed), job);
  fmt::print("{}\n", script.string());
  if (!submit) return kDone;
  std::fflush(stdout);
  execlp("bash", "bash", script.c_str(), nullptr);
  throw std::system_error(errno, std::generic_category(), "cannot run bash");
}

const Command kSlurm("slurm", "write or submit a Slurm job array for a grid, with its merge",
                     Slurm);

}  // namespace
}  // namespace nearnash::cli
