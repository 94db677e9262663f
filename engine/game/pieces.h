// A game cut at the roots of its subgames. A piece is one subgame, with its own subgames replaced
// by terminals. Every node and every infoset of a player lies in exactly one piece.
#pragma once

#include <span>
#include <vector>

#include "engine/game/subgames.h"
#include "nearnash/game.h"

namespace nearnash {

// A terminal of a piece.
struct Leaf {
  bool subgame;
  Index index;  // Of the subgame that it stands for, or else of the whole game's terminal.
};

struct Piece {
  Game game;  // Its tree alone, without probabilities, payoffs or labels.
  std::vector<Leaf> leaves;
  // [player, and last chance][infoset of the piece]: its index in the whole game.
  std::vector<std::vector<Index>> origins;
};

// Pieces are numbered as their subgames are. Calls for different pieces may run at once.
class Pieces {
 public:
  // Both must outlive this.
  Pieces(const Game& game, std::span<const Subgame> subgames);

  // Reuses the memory of `piece`.
  void Extract(Index k, Piece& piece);

  // Visits the piece's nodes in preorder, as inner(Node) or leaf(Leaf).
  template <class VisitInner, class VisitLeaf>
  void Walk(Index k, VisitInner&& inner, VisitLeaf&& leaf) const {
    Index terminal = subgames_[k].first_terminal;
    Index child = k + 1;
    for (Index at = subgames_[k].root; at < subgames_[k].end;) {
      if (child < after_[k] && subgames_[child].root == at) {
        leaf(Leaf{true, child});
        at = subgames_[child].end;
        terminal = subgames_[child].end_terminal;
        child = after_[child];
      } else if (const Node node = game_.nodes[at++]; node.mover == Node::kTerminal) {
        leaf(Leaf{false, terminal++});
      } else {
        inner(node);
      }
    }
  }

  // Calls visit(a sequence of the piece, the same in the whole game) for a player or Node::kChance.
  template <class Visit>
  void ForEachSequence(const Piece& piece, Index mover, Visit&& visit) const {
    const auto& origins = mover == Node::kChance ? piece.origins.back() : piece.origins[mover];
    for (size_t k = 0; k < origins.size(); ++k) {
      const Infoset& local = piece.game.mover({mover, 0}).infosets[k];
      const Index first = game_.mover({mover, 0}).infosets[origins[k]].first;
      for (Index a = 0; a < local.actions; ++a) visit(local.first + a, first + a);
    }
  }

  // Sets `part` to what lies in the piece of a player's strategy, or of chance's probabilities.
  template <class Number>
  void Restrict(const Piece& piece, Index mover, const std::vector<Number>& whole,
                std::vector<Number>& part) const {
    part.assign(piece.game.mover({mover, 0}).sequences, Number(1));
    ForEachSequence(piece, mover, [&](Index local, Index s) { part[local] = whole[s]; });
  }

 private:
  Index Localise(Node node, Piece& piece);

  const Game& game_;
  std::span<const Subgame> subgames_;
  std::vector<Index> after_;  // By subgame: the first later one that it does not hold.
  // [player][infoset or sequence]: its index in its piece.
  std::vector<std::vector<Index>> local_infosets_;
  std::vector<std::vector<Index>> local_sequences_;
};

}  // namespace nearnash
