#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// Takes a tree's nodes in depth-first preorder. Throws InputError, with the cause but no file or
// line, on imperfect recall, a payoff that is not finite, or a game past the limits.
class GameBuilder {
 public:
  GameBuilder(std::string title, const std::vector<std::string>& player_names);

  // Declares an infoset, just before its first node, and returns its index. `number` names it in
  // messages and files; the default is its index plus 1.
  Index AddInfoset(size_t player, std::string_view label, std::span<const std::string_view> actions,
                   std::optional<uint64_t> number = {});
  // The caller has checked that the probabilities sum to 1.
  Index AddChanceInfoset(std::string_view label, std::span<const std::string_view> actions,
                         std::span<const double> probabilities,
                         std::optional<uint64_t> number = {});

  void Decision(size_t player, Index infoset);
  void Chance(Index infoset);
  void Terminal(std::span<const double> payoffs);
  // In place of that, every terminal may be left unpaid, and Pay then takes over all the payoffs,
  // by terminal and player. So another thread can work them out meanwhile.
  void UnpaidTerminal();
  void Pay(std::vector<double> payoffs);

  // Makes room for a tree that will grow to `factor` times its present size.
  void Reserve(double factor);
  // Or for one of this size.
  void Reserve(size_t nodes, size_t terminals);

  // Of the next node: how many ancestors it has.
  size_t depth() const { return open_.size(); }
  bool complete() const { return !game_.nodes.empty() && open_.empty(); }
  const Game& game() const { return game_; }

  // `offsets`, if given, are what the caller took from each player's payoffs. Otherwise a player
  // whose payoffs NeedsCentring gets the first of them as its offset.
  Game Finish(std::span<const double> offsets = {}) &&;

 private:
  struct Open {
    Index mover, next, end, last_before;
  };

  void AddNode(Index mover, Index infoset);
  void TakeNextAction();

  Game game_;
  std::vector<Open> open_;
  std::vector<Index> last_;
  size_t terminals_ = 0;
};

// Whether payoffs between these two lie so far from 0 that gaps would lose digits.
bool NeedsCentring(double lowest, double highest);

// The number of action profiles when the players have these many actions. Throws InputError if the
// one-shot game would be past the limits.
size_t CountProfiles(std::span<const size_t> actions);

// The one-shot game whose payoffs are [action of player 1]...[action of player n][player]. It
// takes the payoffs over without a copy. `offsets` is as for GameBuilder::Finish.
Game MatrixGame(std::string title, const std::vector<std::string>& player_names,
                const std::vector<std::vector<std::string>>& actions, std::vector<double> payoffs,
                std::span<const double> offsets = {});

}  // namespace nearnash
