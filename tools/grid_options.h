// The options that describe a grid, which `run` and `slurm` share.
#pragma once

#include <cstdint>
#include <string>

#include "io/experiment/experiment.h"
#include "tools/cli.h"

namespace nearnash::cli {

po::options_description GridOptions();

// The experiment that the operand names, if there is one, as changed by the options.
Experiment ExperimentOf(const Parsed& parsed);

// The operand and those options again, as arguments of `run`.
Arguments GridArguments(const Parsed& parsed);

}  // namespace nearnash::cli
