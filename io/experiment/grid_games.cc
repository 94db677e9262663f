#include "io/experiment/grid_games.h"

#include "engine/grid/tree_game.h"

namespace nearnash {

std::shared_ptr<const GridGame> LoadGridGame(const Instance& instance, const LoadOptions& options) {
  return std::make_shared<const TreeGame>(LoadGame(instance, options));
}

}  // namespace nearnash
