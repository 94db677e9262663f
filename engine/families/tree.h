// The tree that a built-in game writes its rules into.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/numbering.h"
#include "engine/families/definition.h"
#include "nearnash/game_builder.h"

namespace nearnash::games {

// "Player 1", "Player 2", ...
std::vector<std::string> NumberedPlayers(size_t count);

// Names for `count` actions: the numbers from `first` on.
class NumberedActions {
 public:
  NumberedActions(size_t count, size_t first);
  NumberedActions(const NumberedActions&) = delete;  // The views point into this object.
  NumberedActions& operator=(const NumberedActions&) = delete;

  std::span<const std::string_view> all() const { return views_; }
  std::string_view operator[](size_t action) const { return views_[action]; }

 private:
  std::vector<std::string> names_;
  std::vector<std::string_view> views_;
};

// Takes a tree's nodes in depth-first preorder: a node, then the subtree of each action in turn.
class Tree {
 public:
  Tree(const Settings& settings, const std::vector<std::string>& player_names);

  // `knows` is all that the player has seen and done. Its nodes with equal text form an infoset,
  // and the text is that infoset's label. Returns the infoset.
  Index Decide(size_t player, std::string_view knows, std::span<const std::string_view> actions);
  // A further node of an infoset, for rules that can tell so without spelling out what is known.
  void DecideAgain(size_t player, Index infoset) { builder_.Decision(player, infoset); }
  // Chance picks an outcome in proportion to `weights`, or uniformly if there are none.
  void Chance(std::string_view label, std::span<const std::string_view> outcomes,
              std::span<const double> weights = {});
  void Pay(std::span<const double> payoffs) { builder_.Terminal(payoffs); }
  // As GameBuilder's UnpaidTerminal and Pay.
  void PayLater() { builder_.UnpaidTerminal(); }
  void PayAll(std::vector<double> payoffs) { builder_.Pay(std::move(payoffs)); }

  Game Finish() && { return std::move(builder_).Finish(); }

 private:
  GameBuilder builder_;
  std::vector<Numbering> infosets_;  // By player.
  Numbering chance_;
};

// Appends to a text until the end of the scope: what is known inside one subtree.
class Append {
 public:
  template <class... Pieces>
  explicit Append(std::string& text, const Pieces&... pieces) : text_(text), size_(text.size()) {
    ((text += pieces), ...);
  }
  Append(const Append&) = delete;
  Append& operator=(const Append&) = delete;
  ~Append() { text_.resize(size_); }

 private:
  std::string& text_;
  size_t size_;
};

// Makes the last payoff minus the sum of the others.
void BalanceLast(std::span<double> payoffs);

}  // namespace nearnash::games
