// The betting tree, stored once whatever the cards.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/holdem/setup.h"

namespace nearnash::holdem {

inline constexpr size_t kMaxTreeNodes = 200'000;
inline constexpr size_t kMaxTreeDepth = 200;

// How hands rank at a showdown, from their strengths or any numbers in the same order. With
// c(i, j) = 0, 1 or 2 as player i's hand is weaker than j's, equal or stronger, it is c(0, 1) for
// two players and c(0, 1) + 3 c(0, 2) + 9 c(1, 2) for three. Only 13 of those 27 can happen.
constexpr size_t Ranking(std::span<const uint32_t> strengths) {
  const auto c = [&](int i, int j) -> size_t {
    return (strengths[i] >= strengths[j]) + (strengths[i] > strengths[j]);
  };
  return strengths.size() == 2 ? c(0, 1) : c(0, 1) + 3 * c(0, 2) + 9 * c(1, 2);
}
constexpr size_t CountRankings(size_t players) { return players == 2 ? 3 : 27; }

struct Action {
  enum Kind : uint8_t { kFold, kCheck, kCall, kBet, kRaise };
  Kind kind = kCheck;
  bool all_in = false;  // A bet or raise of the most that can be bet.
  double to = 0;        // The player's chips on this street after it.
};

// "fold", "check", "call", "bet 90" or "raise 250".
std::string ActionName(const Action& action);

struct TreeNode {
  enum Kind : uint8_t {
    kDecision,  // Fold, then check or call, then sizes in increasing order. It may be check alone.
    kDeal,      // One more card comes, and play goes on at the only child.
    kFold,      // One player is left. Its payoffs are the same for every ranking.
    kShowdown,  // Before the river, no more can be bet, and the rest of the board is still to come.
  };
  Kind kind = kDecision;
  uint8_t player = 0;  // Who acts at a decision.
  uint8_t street = 0;  // The cards on the board; at a deal, before the new one.
  uint8_t folded = 0;  // Bit i is set if player i has folded.
  uint32_t parent = 0;
  uint32_t end = 0;       // The subtree is the nodes from this one up to, but not including, `end`.
  uint32_t terminal = 0;  // At a fold or showdown: its number among those, in preorder.
  std::vector<uint32_t> children;
  Action action;                        // That led here, if the parent is a decision.
  std::array<double, kMaxSeats> put{};  // Each player's chips added since the spot began.

  bool is_terminal() const { return kind == kFold || kind == kShowdown; }
};

struct Tree {
  size_t players = 0;
  std::vector<TreeNode> nodes;  // In preorder, so the root is 0. It is a decision.
  size_t terminals = 0;

  // [terminal][ranking][player], with rake, side pots and prizes worked in. A ranking is of all the
  // hands dealt; where a folded one stands makes no difference. Impossible rankings have 0.
  std::vector<double> payoffs;
  // A player's value is its expected payoff above, plus this. It is 0 for chips. With prizes it is
  // the ICM value on losing the starting pot, taken out so that payoffs keep their digits.
  std::array<double, kMaxSeats> offsets{};
  // What the starting pot is worth to each player: its chips, or with prizes the ICM value on
  // winning it less that on losing it.
  std::array<double, kMaxSeats> pots{};

  double payoff(const TreeNode& node, size_t ranking, size_t player) const {
    return payoffs[(node.terminal * CountRankings(players) + ranking) * players + player];
  }
};

// Throws InputError if the tree would be past the limits.
Tree BuildTree(const Setup& setup);

// The mean over the players of gain / pot, which poker users quote as a percentage.
double ShareOfPot(const Tree& tree, std::span<const double> gains);

}  // namespace nearnash::holdem
