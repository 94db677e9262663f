#include "engine/game/responses.h"

#include <algorithm>
#include <limits>

#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

// Turns a gradient into the value of playing each sequence and following the strategy after it.
std::vector<double> Followed(std::span<const Infoset> infosets, const std::vector<double>& strategy,
                             std::vector<double> values) {
  for (size_t i = infosets.size(); i-- > 0;) {
    for (Index s = infosets[i].first; s < infosets[i].first + infosets[i].actions; ++s) {
      values[infosets[i].parent] += strategy[s] * values[s];
    }
  }
  return values;
}

}  // namespace

std::vector<Response> ResponsesTo(const Game& game, const Profile& profile) {
  const Profile strategies = StrategiesOf(game.players, profile);
  const Profile plans = PlansOf(game.players, strategies);
  const Profile gradients = Gradients(game, game.probabilities, game.payoffs, plans);
  // With payoffs of 1, a value is the probability that the others let play come there.
  const Profile shares =
      Gradients(game, game.probabilities, std::vector<double>(game.payoffs.size(), 1), plans);

  std::vector<Response> responses(profile.size());
  for (size_t i = 0; i < profile.size(); ++i) {
    const Player& player = game.players[i];
    Response& response = responses[i];
    response.values = Followed(player.infosets, strategies[i], gradients[i]);
    response.best_values = gradients[i];
    BestResponse(player.infosets, response.best_values);
    response.best = GreedyStrategy(player.infosets, response.best_values);
    const std::vector<double> reach = Followed(player.infosets, strategies[i], shares[i]);
    for (size_t s = 0; s < reach.size(); ++s) {
      for (double* value : {&response.values[s], &response.best_values[s]}) {
        *value = reach[s] > 0 ? player.offset + *value / reach[s]
                              : std::numeric_limits<double>::quiet_NaN();
      }
    }
  }
  return responses;
}

std::vector<double> GreedyStrategy(std::span<const Infoset> infosets,
                                   const std::vector<double>& values) {
  std::vector<double> strategy(values.size(), 0);
  strategy[0] = 1;
  for (const Infoset& infoset : infosets) {
    const auto own = values.begin() + infoset.first;
    strategy[std::max_element(own, own + infoset.actions) - values.begin()] = 1;
  }
  return strategy;
}

}  // namespace nearnash
