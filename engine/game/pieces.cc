#include "engine/game/pieces.h"

#include <algorithm>

namespace nearnash {
namespace {

void Clear(Player& player) {
  player.infosets.clear();
  player.sequences = 1;
}

}  // namespace

Pieces::Pieces(const Game& game, std::span<const Subgame> subgames)
    : game_(game), subgames_(subgames), after_(subgames_.size()) {
  for (auto k = static_cast<Index>(subgames_.size()); k-- > 0;) {
    after_[k] = std::max(after_[k], k + 1);
    after_[subgames_[k].parent] = std::max(after_[subgames_[k].parent], after_[k]);
  }
  for (const Player& player : game.players) {
    local_infosets_.emplace_back(player.infosets.size());
    local_sequences_.emplace_back(player.sequences);
  }
}

// Returns the node's infoset in the piece, after adding it there if it is new.
Index Pieces::Localise(Node node, Piece& piece) {
  const Infoset& infoset = game_.mover(node).infosets[node.infoset];
  const bool chance = node.mover == Node::kChance;
  Player& player = chance ? piece.game.chance : piece.game.players[node.mover];
  const auto next = static_cast<Index>(player.infosets.size());
  Index parent = 0;
  if (chance) {
    // Chance's infosets may span pieces, so each node gets its own.
    piece.origins.back().push_back(node.infoset);
  } else {
    std::vector<Index>& origins = piece.origins[node.mover];
    Index& local = local_infosets_[node.mover][node.infoset];
    if (local < next && origins[local] == node.infoset) return local;
    local = next;
    origins.push_back(node.infoset);
    std::vector<Index>& sequences = local_sequences_[node.mover];
    // Sequences go by first appearance, so those from above the piece come before its own.
    if (infoset.parent >= game_.mover(node).infosets[origins[0]].first) {
      parent = sequences[infoset.parent];
    }
    for (Index a = 0; a < infoset.actions; ++a) sequences[infoset.first + a] = player.sequences + a;
  }
  player.infosets.push_back({parent, player.sequences, infoset.actions});
  player.sequences += infoset.actions;
  return next;
}

void Pieces::Extract(Index k, Piece& piece) {
  Game& game = piece.game;
  game.players.resize(game_.players.size());
  std::ranges::for_each(game.players, Clear);
  Clear(game.chance);
  game.nodes.clear();
  piece.leaves.clear();
  piece.origins.resize(game.players.size() + 1);
  for (std::vector<Index>& origins : piece.origins) origins.clear();
  Walk(
      k,
      [&](Node node) {
        node.infoset = Localise(node, piece);
        game.nodes.push_back(node);
      },
      [&](Leaf leaf) {
        game.nodes.push_back({Node::kTerminal, 0});
        piece.leaves.push_back(leaf);
      });
}

}  // namespace nearnash
