#include "engine/game/subgames.h"

#include <algorithm>

namespace nearnash {
namespace {

constexpr size_t kUsualWaiting = 32;  // Room that saves a small game from growing its stack.

// The first and last of some nodes.
struct Extent {
  Index first = ~Index{0};
  Index last = 0;

  void Cover(Extent other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

std::vector<std::vector<Extent>> InfosetExtents(const Game& game) {
  std::vector<std::vector<Extent>> extents;
  extents.reserve(game.players.size());
  for (const Player& player : game.players) extents.emplace_back(player.infosets.size());
  for (Index at = 0; at < game.nodes.size(); ++at) {
    const Node node = game.nodes[at];
    if (node.mover < Node::kChance) extents[node.mover][node.infoset].Cover({at, at});
  }
  return extents;
}

void LinkParents(std::vector<Subgame>& subgames) {
  for (Index s = 1; s < subgames.size(); ++s) {
    Index parent = s - 1;
    while (subgames[parent].end <= subgames[s].root) parent = subgames[parent].parent;
    subgames[s].parent = parent;
  }
}

}  // namespace

std::vector<Subgame> FindSubgames(const Game& game) {
  struct Subtree {
    Index end, end_terminal;
    Extent touched;  // Of all the infosets that have a node in it.
  };
  const auto extents = InfosetExtents(game);
  std::vector<Subgame> subgames;
  // Going backwards, a node's children are the latest subtrees, with its last child deepest.
  std::vector<Subtree> waiting;
  waiting.reserve(kUsualWaiting);
  auto terminal = static_cast<Index>(game.terminals());
  for (auto at = static_cast<Index>(game.nodes.size()); at-- > 0;) {
    const Node node = game.nodes[at];
    if (node.mover == Node::kTerminal) {
      waiting.push_back({at + 1, terminal--, {}});
      if (at > 0) continue;
    } else {
      Extent touched = node.mover == Node::kChance ? Extent{} : extents[node.mover][node.infoset];
      for (Index a = game.mover(node).infosets[node.infoset].actions; a > 1; --a) {
        touched.Cover(waiting.back().touched);
        waiting.pop_back();
      }
      waiting.back().touched.Cover(touched);
    }
    const Subtree& tree = waiting.back();
    if (tree.touched.first >= at && tree.touched.last < tree.end) {
      subgames.push_back({at, tree.end, terminal, tree.end_terminal, 0});
    }
  }
  std::ranges::reverse(subgames);
  LinkParents(subgames);
  return subgames;
}

}  // namespace nearnash
