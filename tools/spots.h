// What the commands do for a hold'em spot.
#pragma once

#include <optional>

#include "nearnash/instance.h"
#include "tools/cli.h"

namespace nearnash::cli {

void AddSpotOptions(po::options_description& options);  // Of solve.
// solve's --exploitability, unless it is a share of the pot.
std::optional<double> MeanGainOption(const Parsed& parsed);

// Each returns the exit status, or nothing where the command should go on as usual: for another
// kind of game, or for options that need the spot's explicit tree.
std::optional<int> CheckIfSpot(const Instance& game, const Parsed& parsed);
std::optional<int> VerifyIfSpot(const Instance& game, const Parsed& parsed);
std::optional<int> SolveIfSpot(const Instance& game, const Parsed& parsed);

}  // namespace nearnash::cli
