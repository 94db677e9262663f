// A game cut at the roots of its subgames. A piece is one subgame, with its own subgames replaced
// by terminals that pay their values. Every node and every infoset lies in exactly one piece.
#pragma once

#include <span>
#include <vector>

#include "engine/game/game.h"
#include "engine/game/profile.h"
#include "engine/game/subgames.h"

namespace nearnash::solve {

struct Piece {
  Game game;  // Without labels.
  // [player][infoset of the piece]: its index in the whole game.
  std::vector<std::vector<Index>> origins;
};

// Pieces are numbered as their subgames are. Calls for different pieces may run at once.
class Pieces {
 public:
  // Both must outlive this.
  Pieces(const Game& game, std::span<const Subgame> subgames);

  // The pieces that can be solved once those of the levels before have been: first `games`, in any
  // order, and then `moves`, which have a single node, in the order given.
  struct Level {
    std::vector<Index> games;
    std::vector<Index> moves;
  };
  std::vector<Level> Levels() const;

  // Needs the values of the piece's subgames. Reuses the memory of `piece`.
  void Extract(Index k, Piece& piece);
  // Calls visit(payoffs) for each action of a piece that has a single node.
  template <class Visit>
  void ForEachOutcome(Index k, Visit&& visit) const {
    Walk(
        k, [](Node) {}, visit);
  }

  Node root(Index k) const { return game_.nodes[subgames_[k].root]; }
  // By player, on the game's stored payoffs. For the caller to fill.
  std::span<double> values(Index k) { return std::span(values_).subspan(k * players_, players_); }

 private:
  // Visits the piece's nodes in preorder.
  template <class Inner, class Leaf>
  void Walk(Index k, Inner&& inner, Leaf&& leaf) const {
    size_t terminal = subgames_[k].first_terminal;
    Index child = k + 1;
    for (Index at = subgames_[k].root; at < subgames_[k].end;) {
      if (child < after_[k] && subgames_[child].root == at) {
        leaf(std::span(values_).subspan(child * players_, players_));
        at = subgames_[child].end;
        terminal = subgames_[child].end_terminal;
        child = after_[child];
      } else if (const Node node = game_.nodes[at++]; node.mover == Node::kTerminal) {
        leaf(std::span(game_.payoffs).subspan(terminal++ * players_, players_));
      } else {
        inner(node);
      }
    }
  }

  Index Localise(Node node, Piece& piece);

  const Game& game_;
  size_t players_;
  std::span<const Subgame> subgames_;
  std::vector<Index> after_;  // By subgame: the first later one that it does not hold.
  std::vector<double> values_;
  // [player][infoset or sequence]: its index in its piece.
  std::vector<std::vector<Index>> local_infosets_;
  std::vector<std::vector<Index>> local_sequences_;
};

// The part of a profile of the whole game that lies in the piece.
Profile Part(const Game& game, const Piece& piece, const Profile& whole);
// Writes a profile of the piece into one of the whole game.
void Insert(const Game& game, const Piece& piece, const Profile& part, Profile& whole);

}  // namespace nearnash::solve
