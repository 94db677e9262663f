// From an instance to whichever form of game a grid runs for it.
#pragma once

#include <memory>

#include "engine/grid/grid_game.h"
#include "io/experiment/experiment.h"
#include "nearnash/load.h"

namespace nearnash {

// Throws as LoadGame does.
std::shared_ptr<const GridGame> LoadGridGame(const Instance& instance,
                                             const LoadOptions& options = {});

// In a grid with a spot, fills in the spots' own defaults. If the measures name c1, it tells each
// spot to keep that; the measures themselves cannot, since they always include it.
void FitToSpots(ExperimentOptions& options, InstanceList& instances);

// The measures of a stored grid, as they were asked for.
std::string MeasuresAsked(const Grid& stored);

}  // namespace nearnash
