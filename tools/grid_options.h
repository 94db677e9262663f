// The options that describe a grid, which `run` and `slurm` share.
#pragma once

#include <filesystem>
#include <vector>

#include "io/experiment/experiment.h"
#include "tools/cli.h"

namespace nearnash::cli {

po::options_description GridOptions();

// The experiment that the operand names, if there is one, as changed by the options.
Experiment ExperimentOf(const Parsed& parsed);

std::vector<std::filesystem::path> ReusedFiles(const Parsed& parsed);

}  // namespace nearnash::cli
