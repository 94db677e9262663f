// From an instance to whichever form of game a grid runs for it.
#pragma once

#include <memory>

#include "engine/grid/grid_game.h"
#include "io/formats/load.h"

namespace nearnash {

// Throws as LoadGame does.
std::shared_ptr<const GridGame> LoadGridGame(const Instance& instance,
                                             const LoadOptions& options = {});

}  // namespace nearnash
