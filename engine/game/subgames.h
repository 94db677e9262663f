// The subgames of a tree: subtrees that cut no player's infoset.
#pragma once

#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// Each player's infosets within a subgame are consecutive, since they go by first appearance.
struct Subgame {
  Index root;  // Its nodes are root, ..., end - 1.
  Index end;
  Index first_terminal;  // Its terminals are first_terminal, ..., end_terminal - 1.
  Index end_terminal;
  Index parent;  // The smallest other subgame that holds it; the whole game is its own parent.
};

// The whole game, then its proper subgames in preorder, so a subgame's own subgames follow it and
// the reverse order goes from the leaves up. A chance node can be a root, and chance's infosets may
// be cut; a terminal is no proper subgame. Takes time in proportion to the nodes.
std::vector<Subgame> FindSubgames(const Game& game);

}  // namespace nearnash
