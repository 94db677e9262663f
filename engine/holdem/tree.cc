#include "engine/holdem/tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/holdem/payoffs.h"
#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

// Amounts this close, relatively, differ only by rounding. It is a tenth of a chip at kMaxChips.
constexpr double kSameAmount = 1e-11;

bool AtLeast(double a, double b) { return a >= b - kSameAmount * std::abs(b); }

// The state of the betting. All amounts count from the start of the spot.
struct Betting {
  int street = 0;
  uint8_t folded = 0;
  std::array<double, kMaxSeats> put{};
  double base = 0;       // What those who can still bet had put in when the street began.
  double level = 0;      // What they must have put in to stay.
  double last_full = 0;  // The street's last full bet or raise; at first, the least bet.
  int bets = 0;          // And raises, on this street.
  std::array<bool, kMaxSeats> acted{};
};

class TreeBuilder {
 public:
  explicit TreeBuilder(const Setup& setup) : setup_(setup), n_(setup.players()) {}

  Tree Build() && {
    tree_.players = n_;
    Add({.street = setup_.first_street(), .last_full = setup_.chip}, 0, {}, 0, 0);
    AddPayoffs(setup_, tree_);
    return std::move(tree_);
  }

 private:
  bool HasFolded(const Betting& b, size_t i) const { return (b.folded >> i & 1) != 0; }
  bool CanBet(const Betting& b, size_t i) const {
    return !HasFolded(b, i) && b.put[i] < setup_.stacks[i];
  }
  double Pot(const Betting& b) const {
    return std::accumulate(b.put.begin(), b.put.end(), setup_.pot);
  }

  // The most that the player has and some opponent can match.
  double AllIn(const Betting& b, size_t player) const {
    double matched = 0;
    for (size_t i = 0; i < n_; ++i) {
      if (i != player && !HasFolded(b, i)) matched = std::max(matched, setup_.stacks[i]);
    }
    return std::min(matched, setup_.stacks[player]);
  }

  double Rounded(double amount) const {
    if (setup_.chip == 0) return amount;
    return std::floor(amount / setup_.chip * (1 + kSameAmount / 100) + 0.5) * setup_.chip;
  }

  // The levels to which the player may bet or raise, in increasing order.
  std::vector<double> Raises(const Betting& b, size_t player) const {
    const Street& street = setup_.street(b.street);
    const double all_in = AllIn(b, player);
    const bool reopened = !b.acted[player] || AtLeast(b.level, b.put[player] + b.last_full);
    const bool capped = street.max_raises && b.bets > *street.max_raises;
    if (all_in <= b.level || !reopened || capped) return {};

    const double faced = b.level - b.base;
    const double pot = Pot(b) + b.level - b.put[player];
    std::vector<double> levels;
    for (const Size size : b.bets == 0 ? street.sizes[player].bets : street.sizes[player].raises) {
      const double to =
          size.kind == Size::kTimes ? faced * size.amount : faced + pot * size.amount / 100;
      const double level = std::max(b.base + Rounded(to), b.level + b.last_full);
      const bool forced =
          setup_.force_allin &&
          AtLeast((pot + 2 * (level - b.level)) * *setup_.force_allin / 100, all_in - level);
      levels.push_back(size.kind == Size::kAllIn || forced || AtLeast(level, all_in) ? all_in
                                                                                     : level);
    }
    if (!levels.empty() && setup_.add_allin &&
        AtLeast(pot * *setup_.add_allin / 100, all_in - b.level)) {
      levels.push_back(all_in);
    }
    for (double& level : levels) {  // A shorter stack that this puts all in is left with nothing.
      for (const double stack : setup_.stacks) {
        if (level < stack && stack <= all_in && AtLeast(level, stack)) level = stack;
      }
    }
    std::sort(levels.begin(), levels.end());
    levels.erase(std::unique(levels.begin(), levels.end(), AtLeast), levels.end());
    return levels;
  }

  void AddActions(const Betting& before, size_t player, uint32_t node, size_t depth) {
    const auto add = [&](Betting after, Action::Kind kind, bool all_in = false) {
      after.acted[player] = true;
      Add(after, player + 1, {kind, all_in, after.put[player] - after.base}, node, depth + 1);
    };
    if (before.put[player] < before.level) {
      Betting fold = before, call = before;
      fold.folded |= 1 << player;
      call.put[player] = std::min(before.level, setup_.stacks[player]);
      add(fold, Action::kFold);
      add(call, Action::kCall);
    } else {
      add(before, Action::kCheck);
    }
    for (const double level : Raises(before, player)) {
      Betting raise = before;
      raise.put[player] = raise.level = level;
      raise.last_full = std::max(before.last_full, level - before.level);
      ++raise.bets;
      add(raise, before.bets == 0 ? Action::kBet : Action::kRaise, level == AllIn(before, player));
    }
  }

  // Adds the subtree in which the turn passes to the seat `next`, or the first after it to act.
  void Add(const Betting& b, size_t next, Action action, uint32_t parent, size_t depth) {
    if (tree_.nodes.size() == kMaxTreeNodes || depth > kMaxTreeDepth) {
      throw InputError(fmt::format(
          "the betting tree has {}: use fewer or larger sizes, or set max_raises",
          depth > kMaxTreeDepth ? fmt::format("a line of more than {} actions", kMaxTreeDepth)
                                : fmt::format("more than {} nodes", kMaxTreeNodes)));
    }
    size_t in_hand = 0, can_bet = 0;
    for (size_t i = 0; i < n_; ++i) {
      in_hand += !HasFolded(b, i);
      can_bet += CanBet(b, i);
    }
    std::optional<size_t> player;
    for (size_t k = 0; k < n_ && !player; ++k) {
      const size_t i = (next + k) % n_;
      if (CanBet(b, i) && (b.put[i] < b.level || (!b.acted[i] && can_bet > 1))) player = i;
    }
    const TreeNode::Kind kind = in_hand == 1                        ? TreeNode::kFold
                                : player                            ? TreeNode::kDecision
                                : can_bet > 1 && b.street != kRiver ? TreeNode::kDeal
                                                                    : TreeNode::kShowdown;
    const auto node = static_cast<uint32_t>(tree_.nodes.size());
    if (node != 0) tree_.nodes[parent].children.push_back(node);
    tree_.nodes.push_back({.kind = kind,
                           .player = static_cast<uint8_t>(player.value_or(0)),
                           .street = static_cast<uint8_t>(b.street),
                           .folded = b.folded,
                           .parent = parent,
                           .action = action,
                           .put = b.put});
    if (kind == TreeNode::kDecision) {
      AddActions(b, *player, node, depth);
    } else if (kind == TreeNode::kDeal) {
      Add({b.street + 1, b.folded, b.put, b.level, b.level, setup_.chip}, 0, {}, node, depth + 1);
    } else {
      tree_.nodes[node].terminal = static_cast<uint32_t>(tree_.terminals++);
    }
    tree_.nodes[node].end = static_cast<uint32_t>(tree_.nodes.size());
  }

  const Setup& setup_;
  size_t n_;
  Tree tree_;
};

}  // namespace

std::string ActionName(const Action& action) {
  constexpr std::array<std::string_view, 5> kNames = {"fold", "check", "call", "bet", "raise"};
  if (action.kind < Action::kBet) return std::string(kNames[action.kind]);
  return fmt::format("{} {:.12g}", kNames[action.kind], action.to);
}

Tree BuildTree(const Setup& setup) { return TreeBuilder(setup).Build(); }

double ShareOfPot(const Tree& tree, std::span<const double> gains) {
  double sum = 0;
  for (size_t i = 0; i < tree.players; ++i) sum += gains[i] / tree.pots[i];
  return sum / static_cast<double>(tree.players);
}

}  // namespace nearnash::holdem
