// A game as given: a finite tree with perfect recall, in flat arrays.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nearnash {

using Index = uint32_t;

// Many short strings in one allocation.
class Labels {
 public:
  void Add(std::string_view label) {
    text_ += label;
    ends_.push_back(static_cast<Index>(text_.size()));
  }
  std::string_view operator[](size_t i) const {
    const Index begin = i == 0 ? 0 : ends_[i - 1];
    return std::string_view(text_).substr(begin, ends_[i] - begin);
  }
  size_t size() const { return ends_.size(); }

 private:
  std::string text_;
  std::vector<Index> ends_;
};

// Its actions are the sequences first, ..., first + actions - 1 of its player.
struct Infoset {
  Index parent;  // The player's last sequence before it; 0 is the empty sequence.
  Index first;
  Index actions;

  bool operator==(const Infoset&) const = default;
};

struct Player {
  std::string name;
  // By first appearance in the tree, so parents come before children and `first` increases.
  std::vector<Infoset> infosets;
  Index sequences = 1;
  std::vector<uint64_t> infoset_numbers;  // As in the user's file, else counted from 1.
  Labels infoset_labels;
  Labels action_labels;  // By sequence; the empty sequence has an empty label.

  // A payoff as given is the stored payoff plus `offset`. Taking a large common shift out before
  // the payoffs become doubles keeps the digits of their differences.
  double offset = 0;
  double offset_rest = 0;  // What a file's exact shift has beyond `offset`.
  double lowest = 0;       // Of the stored payoffs.
  double highest = 0;

  double payoff_range() const { return highest - lowest; }
};

struct Node {
  static constexpr Index kChance = 62;
  static constexpr Index kTerminal = 63;

  Index mover : 6;  // A player's seat, kChance or kTerminal.
  Index infoset : 26;
};

struct ExactNumbers;

struct Game {
  std::string title;
  std::string comment;
  std::vector<Player> players;
  Player chance;                      // Its infosets have no meaningful parent.
  std::vector<double> probabilities;  // By chance's sequence.
  std::vector<Node> nodes;            // In depth-first preorder.
  std::vector<double> payoffs;        // [terminal][player], terminals in preorder.
  // A file's own numbers, when its reader was asked to keep them. See ExactNumbersOf.
  std::shared_ptr<const ExactNumbers> exact;

  size_t terminals() const { return payoffs.size() / players.size(); }
  const Player& mover(Node node) const {
    return node.mover == Node::kChance ? chance : players[node.mover];
  }
};

// The largest payoff minus the smallest, as given, over all players and terminals.
double PayoffRange(const Game& game);

// Whether chance never moves and each player moves once in every play, seeing nothing.
bool IsOneShot(const Game& game);

// A hash of the tree, the probabilities and the payoffs, but not of the labels.
uint64_t Fingerprint(const Game& game);

// Calls visit(terminal, chance reach, each player's last sequence) for the terminals in order.
// `probabilities` is by chance's sequence, in any number type.
template <class Number, class Visit>
void ForEachTerminal(const Game& game, const std::vector<Number>& probabilities, Visit&& visit) {
  struct Open {
    Index mover, next, end, last_before;
    Number reach_before;
  };
  std::vector<Open> open;
  std::vector<Index> last(game.players.size(), 0);
  Number reach = 1;
  size_t terminal = 0;
  for (const Node node : game.nodes) {
    if (node.mover == Node::kTerminal) {
      visit(terminal++, reach, std::span<const Index>(last));
      for (; !open.empty() && open.back().next == open.back().end; open.pop_back()) {
        if (open.back().mover != Node::kChance) last[open.back().mover] = open.back().last_before;
      }
      if (open.empty()) return;
    } else {
      const Infoset& infoset = game.mover(node).infosets[node.infoset];
      open.push_back(
          {node.mover, infoset.first, infoset.first + infoset.actions, infoset.parent, reach});
    }
    Open& top = open.back();
    if (top.mover == Node::kChance) {
      reach = top.reach_before * probabilities[top.next++];
    } else {
      reach = top.reach_before;
      last[top.mover] = top.next++;
    }
  }
}

template <class Visit>
void ForEachTerminal(const Game& game, Visit&& visit) {
  ForEachTerminal(game, game.probabilities, visit);
}

}  // namespace nearnash
