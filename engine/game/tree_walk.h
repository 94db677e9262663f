#pragma once

#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// Goes through the tree depth first. Calls visit(node) at each node, and down(node, sequence) and
// up(node, sequence) before and after the subtree of each of its actions.
template <class Visit, class Down, class Up>
void WalkTree(const Game& game, Visit&& visit, Down&& down, Up&& up) {
  struct Open {
    Node node;
    Index sequence, end;
  };
  std::vector<Open> open;
  for (const Node node : game.nodes) {
    visit(node);
    if (node.mover == Node::kTerminal) {
      for (; !open.empty(); open.pop_back()) {
        up(open.back().node, open.back().sequence);
        if (++open.back().sequence < open.back().end) break;
      }
      if (open.empty()) return;
    } else {
      const Infoset& infoset = game.mover(node).infosets[node.infoset];
      open.push_back({node, infoset.first, infoset.first + infoset.actions});
    }
    down(open.back().node, open.back().sequence);
  }
}

}  // namespace nearnash
