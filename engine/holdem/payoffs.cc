#include "engine/holdem/payoffs.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace nearnash::holdem {
namespace {

using BySeat = std::array<double, kMaxSeats>;
using Strengths = std::array<uint32_t, kMaxSeats>;

// What each player wins from the pot, less what it added.
BySeat ChipsWon(const Setup& setup, const TreeNode& node, const Strengths& strengths) {
  const size_t n = setup.players();
  BySeat levels = node.put;
  std::sort(levels.begin(), levels.end());
  const double called = levels[kMaxSeats - 2];  // What the largest bet has beyond it is returned.
  BySeat won{};
  double total = setup.pot;
  for (size_t i = 0; i < n; ++i) {
    won[i] = -std::min(node.put[i], called);
    total -= won[i];
  }
  const double after_rake = total - std::min(setup.rake.rate * total, setup.rake.cap);

  // The main pot, then each side pot, goes to the best of those who have paid into all of it.
  double below = 0;
  for (size_t k = 0; k + 1 < kMaxSeats; ++k) {
    const double level = levels[k];
    double pot = k == 0 ? setup.pot : 0;
    std::array<int64_t, kMaxSeats> claims = {-1, -1, -1};
    for (size_t i = 0; i < n; ++i) {
      pot += std::clamp(node.put[i], below, level) - below;
      if ((node.folded >> i & 1) == 0 && node.put[i] >= level) claims[i] = strengths[i];
    }
    const int64_t best = *std::max_element(claims.begin(), claims.end());
    const auto winners = static_cast<double>(std::count(claims.begin(), claims.end(), best));
    for (size_t i = 0; i < n; ++i) {
      if (claims[i] == best) won[i] += pot * after_rake / total / winners;
    }
    below = level;
  }
  return won;
}

// The ICM values of the players in the hand. Many lines end in the same stacks.
class PrizeValues {
 public:
  explicit PrizeValues(const Setup& setup) : setup_(setup), before_(setup.stacks) {
    before_.insert(before_.end(), setup.other_stacks.begin(), setup.other_stacks.end());
  }

  const BySeat& After(const BySeat& won) {
    const auto [entry, is_new] = known_.try_emplace(won);
    if (is_new) {
      std::vector<double> stacks = before_;
      for (size_t i = 0; i < setup_.players(); ++i) stacks[i] += won[i];
      const std::vector<double> values = IcmValues(stacks, before_, setup_.prizes);
      std::copy_n(values.begin(), setup_.players(), entry->second.begin());
    }
    return entry->second;
  }

 private:
  const Setup& setup_;
  std::vector<double> before_;
  std::map<BySeat, BySeat> known_;
};

// With three players, a lost pot goes to either opponent alike.
void ValuePot(const Setup& setup, PrizeValues& prizes, Tree& tree) {
  const size_t n = setup.players();
  for (size_t winner = 0; winner < n; ++winner) {
    BySeat won{};
    won[winner] = setup.pot;
    const BySeat& values = prizes.After(won);
    tree.pots[winner] = values[winner];
    for (size_t i = 0; i < n; ++i) {
      if (i != winner) tree.offsets[i] += values[i] / static_cast<double>(n - 1);
    }
  }
  for (size_t i = 0; i < n; ++i) tree.pots[i] -= tree.offsets[i];
}

}  // namespace

std::vector<double> IcmValues(std::span<const double> stacks, std::span<const double> before,
                              std::span<const double> prizes) {
  const size_t n = stacks.size();
  std::vector<double> values(n);
  // By set of players: the chance that they take the first places, in any order.
  std::vector<double> chance(size_t{1} << n);
  chance[0] = 1;
  for (size_t placed = 0; placed < chance.size(); ++placed) {
    const auto place = static_cast<size_t>(std::popcount(placed));
    if (place >= std::min(n, prizes.size()) || chance[placed] == 0) continue;
    const auto is_left = [&](size_t i) { return (placed >> i & 1) == 0; };
    double chips = 0, most_before = 0;
    for (size_t i = 0; i < n; ++i) {
      if (!is_left(i)) continue;
      chips += stacks[i];
      most_before = std::max(most_before, before[i]);
    }
    std::array<double, kMaxEntrants> claims{};
    for (size_t i = 0; i < n; ++i) {
      if (is_left(i)) claims[i] = chips > 0 ? stacks[i] : (before[i] == most_before ? 1 : 0);
    }
    const double scale = chance[placed] / std::accumulate(claims.begin(), claims.end(), 0.0);
    for (size_t i = 0; i < n; ++i) {
      values[i] += scale * claims[i] * prizes[place];
      chance[placed | size_t{1} << i] += scale * claims[i];
    }
  }
  return values;
}

void AddPayoffs(const Setup& setup, Tree& tree) {
  const size_t n = setup.players();
  PrizeValues prizes(setup);
  if (setup.prizes.empty()) {
    std::fill_n(tree.pots.begin(), n, setup.pot);
  } else {
    ValuePot(setup, prizes, tree);
  }

  std::map<size_t, Strengths> rankings;  // Strengths that give each one.
  for (uint32_t digits = 0; digits < 27; ++digits) {
    const Strengths strengths = {digits % 3, digits / 3 % 3, digits / 9};
    rankings.emplace(Ranking(std::span(strengths).first(n)), strengths);
  }
  tree.payoffs.assign(tree.terminals * CountRankings(n) * n, 0);
  for (const TreeNode& node : tree.nodes) {
    if (!node.is_terminal()) continue;
    for (const auto& [ranking, strengths] : rankings) {
      const BySeat won = ChipsWon(setup, node, strengths);
      const BySeat& values = setup.prizes.empty() ? won : prizes.After(won);
      for (size_t i = 0; i < n; ++i) {
        tree.payoffs[(node.terminal * CountRankings(n) + ranking) * n + i] =
            values[i] - tree.offsets[i];
      }
    }
  }
}

}  // namespace nearnash::holdem
