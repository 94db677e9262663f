#include "engine/game/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

using Wide = long double;

// The most moves in a play.
size_t TreeDepth(const Game& game) {
  std::vector<Index> unseen;  // By open node: its children that have not ended.
  size_t depth = 0;
  for (const Node node : game.nodes) {
    if (node.mover != Node::kTerminal) {
      unseen.push_back(game.mover(node).infosets[node.infoset].actions);
      depth = std::max(depth, unseen.size());
      continue;
    }
    while (!unseen.empty() && --unseen.back() == 0) unseen.pop_back();
  }
  return depth;
}

// Of one terminal's term in an expected payoff. Its payoff is within half a double's last place of
// the exact number, and each probability within two halves, once normalised. The sums are wide.
Wide RelativeError(const Game& game) {
  return static_cast<Wide>(TreeDepth(game) + 1) * std::numeric_limits<double>::epsilon() +
         static_cast<Wide>(4 * game.nodes.size()) * std::numeric_limits<Wide>::epsilon();
}

}  // namespace

std::vector<GainBounds> BoundGains(const Game& game, const Profile& profile) {
  const size_t n = game.players.size();
  BySequence<Wide> weights;
  BySequence<Wide> low;  // The least that each gradient can be.
  for (const std::vector<double>& strategy : profile) {
    weights.emplace_back(strategy.begin(), strategy.end());
    low.emplace_back(strategy.size(), 0);
  }
  BySequence<Wide> high = low;
  const auto plans = PlansOf(game.players, StrategiesOf(game.players, std::move(weights)));
  const Wide error = RelativeError(game);
  const std::vector<Wide> chance(game.probabilities.begin(), game.probabilities.end());
  ForEachTerminal(game, chance, [&](size_t z, Wide reach, std::span<const Index> last) {
    for (size_t i = 0; i < n; ++i) {
      Wide term = reach * game.payoffs[z * n + i];
      for (size_t j = 0; j < n; ++j) term *= j == i ? 1 : plans[j][last[j]];
      low[i][last[i]] += term - error * std::abs(term);
      high[i][last[i]] += term + error * std::abs(term);
    }
  });

  std::vector<GainBounds> bounds(n);
  for (size_t i = 0; i < n; ++i) {
    const Player& player = game.players[i];
    if (player.payoff_range() == 0 || player.sequences == player.infosets.size() + 1) continue;
    Wide least_value = 0;
    Wide most_value = 0;
    for (size_t s = 0; s < player.sequences; ++s) {
      least_value += plans[i][s] * low[i][s];
      most_value += plans[i][s] * high[i][s];
    }
    const auto least = static_cast<double>(BestResponse(player.infosets, low[i]) - most_value);
    const auto most = static_cast<double>(BestResponse(player.infosets, high[i]) - least_value);
    // One more place outwards covers the rounding to doubles.
    bounds[i] = {std::max(0.0, std::nextafter(least, 0.0)), std::nextafter(most, 2 * most)};
  }
  return bounds;
}

}  // namespace nearnash
