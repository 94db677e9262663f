#include "nearnash/profile.h"

#include <algorithm>
#include <numeric>

#include "engine/game/treeplex.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

template <class Visit>
void ForEachPacked(const Game& game, Visit&& visit) {
  for (size_t i = 0; i < game.players.size(); ++i) {
    for (const Infoset& infoset : game.players[i].infosets) {
      if (infoset.actions == 1) continue;
      for (Index a = 0; a < infoset.actions; ++a) visit(i, infoset.first + a);
    }
  }
}

}  // namespace

Profile UniformProfile(const Game& game) {
  Profile profile;
  profile.reserve(game.players.size());
  for (const Player& player : game.players) {
    profile.push_back(Normalised(player.infosets, std::vector<double>(player.sequences, 1)));
  }
  return profile;
}

size_t PackedSize(const Game& game) {
  size_t size = 0;
  ForEachPacked(game, [&](size_t, Index) { ++size; });
  return size;
}

std::vector<double> Pack(const Game& game, const Profile& profile) {
  std::vector<double> packed;
  ForEachPacked(game, [&](size_t i, Index s) { packed.push_back(profile[i][s]); });
  return packed;
}

Profile Unpack(const Game& game, std::span<const double> packed) {
  if (packed.size() != PackedSize(game)) throw InputError("the profile is for another game");
  Profile profile = UniformProfile(game);
  size_t at = 0;
  ForEachPacked(game, [&](size_t i, Index s) { profile[i][s] = packed[at++]; });
  return profile;
}

double Score::gap() const { return std::ranges::max(gains); }

double Score::nashconv() const { return std::accumulate(gains.begin(), gains.end(), 0.0); }

Score ScoreProfile(const Game& game, const Profile& profile) {
  const RealizationPlans plans = PlansOf(game.players, StrategiesOf(game.players, profile));
  auto gradients = Gradients(game, game.probabilities, game.payoffs, plans);
  Score score;
  score.values.reserve(profile.size());
  score.gains.reserve(profile.size());
  for (size_t i = 0; i < profile.size(); ++i) {
    const Player& player = game.players[i];
    std::vector<double>& values = gradients[i];
    score.values.push_back(player.offset +
                           std::inner_product(values.begin(), values.end(), plans[i].begin(), 0.0));
    score.gains.push_back(BestGain(player.infosets, values, plans[i]));
  }
  return score;
}

}  // namespace nearnash
