#include "engine/equilibria/symmetric.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <string>

#include "engine/equilibria/strategic_form.h"
#include "engine/game/names.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Payoffs that a program worked out in another order differ by a few roundings. The answer is
// verified on the game as given, so overlooking such a difference cannot make it wrong.
constexpr double kSymmetryTolerance = 1e-12;

// The terminals, merged where every player has the same last sequence. Those sums decide all
// expected payoffs.
class Plays {
 public:
  explicit Plays(const Game& game) : players_(game.players.size()) {
    std::vector<Index> lasts;
    std::vector<double> reaches;
    ForEachTerminal(game, [&](size_t /*z*/, double reach, std::span<const Index> last) {
      lasts.insert(lasts.end(), last.begin(), last.end());
      reaches.push_back(reach);
    });
    const auto last_of = [&](size_t z) { return std::span(lasts).subspan(z * players_, players_); };
    std::vector<size_t> order(game.terminals());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::ranges::lexicographical_compare, last_of);
    for (const size_t z : order) {
      if (reaches[z] == 0) continue;
      if (reaches_.empty() || !std::ranges::equal(last(size() - 1), last_of(z))) {
        lasts_.insert(lasts_.end(), last_of(z).begin(), last_of(z).end());
        reaches_.push_back(0);
        sums_.resize(lasts_.size());
        magnitudes_.resize(lasts_.size());
      }
      reaches_.back() += reaches[z];
      for (size_t i = 0, at = lasts_.size() - players_; i < players_; ++i, ++at) {
        const double term = reaches[z] * (game.payoffs[z * players_ + i] + game.players[i].offset);
        sums_[at] += term;
        magnitudes_[at] += std::abs(term);
      }
    }
  }

  size_t size() const { return reaches_.size(); }
  std::span<const Index> last(size_t k) const {
    return std::span(lasts_).subspan(k * players_, players_);
  }
  double reach(size_t k) const { return reaches_[k]; }
  double payoff(size_t k, size_t i) const { return sums_[k * players_ + i] / reaches_[k]; }
  double magnitude(size_t k, size_t i) const { return magnitudes_[k * players_ + i] / reaches_[k]; }

  std::optional<size_t> Find(std::span<const Index> sequences) const {
    size_t low = 0;
    for (size_t high = size(); low < high;) {
      const size_t middle = (low + high) / 2;
      if (std::ranges::lexicographical_compare(last(middle), sequences)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == size() || !std::ranges::equal(last(low), sequences)) return std::nullopt;
    return low;
  }

 private:
  size_t players_;
  std::vector<Index> lasts_;  // [play][player], in lexicographic order.
  std::vector<double> reaches_;
  std::vector<double> sums_;        // Of chance's reach times the payoff.
  std::vector<double> magnitudes_;  // Of their absolute values.
};

// Such as "(yield, press)": each player's last action, with its infoset if it has several.
std::string DescribePlay(const Game& game, std::span<const Index> last) {
  std::vector<std::string> moves;
  for (size_t i = 0; i < last.size(); ++i) {
    const Player& player = game.players[i];
    if (last[i] == 0) {
      moves.emplace_back("no move");
      continue;
    }
    const size_t k = equilibria::InfosetOf(player, last[i]);
    std::string& move = moves.emplace_back(player.action_labels[last[i]]);
    if (move.empty()) move = fmt::format("action {}", last[i] - player.infosets[k].first + 1);
    if (player.infosets.size() > 1)
      move += fmt::format(" at infoset {}", player.infoset_numbers[k]);
  }
  return fmt::format("({})", fmt::join(moves, ", "));
}

// Why the two players cannot swap places, unless they can.
std::optional<std::string> Asymmetry(const Game& game, const Plays& plays, size_t a, size_t b) {
  if (game.players[a].infosets != game.players[b].infosets) {
    return fmt::format(
        "players {} and {} do not have the same infosets and actions in the same order",
        PlayerName(game, a), PlayerName(game, b));
  }
  std::vector<Index> swapped;
  for (size_t k = 0; k < plays.size(); ++k) {
    swapped.assign(plays.last(k).begin(), plays.last(k).end());
    std::swap(swapped[a], swapped[b]);
    const std::optional<size_t> twin = plays.Find(swapped);
    const double twin_reach = twin ? plays.reach(*twin) : 0;
    if (std::abs(plays.reach(k) - twin_reach) > kSymmetryTolerance * plays.reach(k)) {
      return fmt::format("play ends after {} with chance's probability {}, but after {} with {}",
                         DescribePlay(game, plays.last(k)), plays.reach(k),
                         DescribePlay(game, swapped), twin_reach);
    }
    for (size_t i = 0; i < swapped.size(); ++i) {
      const size_t j = i == a ? b : i == b ? a : i;
      const double difference = std::abs(plays.payoff(k, i) - plays.payoff(*twin, j));
      const double scale = plays.magnitude(k, i) + plays.magnitude(*twin, j);
      const double range = std::max(game.players[i].payoff_range(), game.players[j].payoff_range());
      if (difference <= kSymmetryTolerance * std::min(scale, range)) continue;
      return fmt::format("player {} gets {} at {}, but player {} gets {} at {}",
                         PlayerName(game, i), plays.payoff(k, i), DescribePlay(game, plays.last(k)),
                         PlayerName(game, j), plays.payoff(*twin, j), DescribePlay(game, swapped));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<size_t> SymmetricPlayers(const Game& game) {
  const Plays plays(game);
  std::vector<size_t> twins(game.players.size());
  std::iota(twins.begin(), twins.end(), 0);
  bool any = twins.size() == 1;
  std::string reason;
  bool reason_is_payoff = false;
  for (size_t b = 1; b < twins.size(); ++b) {
    for (size_t a = 0; a < b && twins[b] == b; ++a) {
      if (twins[a] != a) continue;
      const std::optional<std::string> asymmetry = Asymmetry(game, plays, a, b);
      if (!asymmetry) {
        twins[b] = a;
        any = true;
      } else if (!reason_is_payoff) {
        reason = *asymmetry;
        reason_is_payoff = game.players[a].infosets == game.players[b].infosets;
      }
    }
  }
  if (!any) throw InputError("the game is not symmetric in any two players: " + reason);
  return twins;
}

}  // namespace nearnash
