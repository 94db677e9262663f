// Strategy profiles of a game as given, and their verification.
#pragma once

#include <span>
#include <vector>

#include "engine/game/game.h"

namespace nearnash {

// [player][sequence]: the probability of the sequence's last action at its infoset. Entry 0 is 1.
using Profile = std::vector<std::vector<double>>;

Profile UniformProfile(const Game& game);

// The form in which results files hold a profile: players in order, then their sequences, leaving
// out the empty sequence and the infosets that have one action.
size_t PackedSize(const Game& game);
std::vector<double> Pack(const Game& game, const Profile& profile);
Profile Unpack(const Game& game, std::span<const double> packed);

// [player][sequence]: each player's gradient at the plans, on the stored (centred) payoffs.
template <class Number>
std::vector<std::vector<Number>> Gradients(const Game& game,
                                           const std::vector<Number>& probabilities,
                                           const std::vector<Number>& payoffs,
                                           const std::vector<std::vector<Number>>& plans) {
  const size_t n = plans.size();
  std::vector<std::vector<Number>> gradients;
  gradients.reserve(n);
  for (const auto& plan : plans) gradients.emplace_back(plan.size(), Number(0));
  ForEachTerminal(game, probabilities, [&](size_t z, const Number& reach, auto last) {
    for (size_t i = 0; i < n; ++i) {
      Number term = reach * payoffs[z * n + i];
      for (size_t j = 0; j < n; ++j) {
        if (j != i) term *= plans[j][last[j]];
      }
      gradients[i][last[i]] += term;
    }
  });
  return gradients;
}

struct Score {
  std::vector<double> values;  // Each player's expected payoff, as given.
  std::vector<double> gains;   // What each would add by a best response.

  double gap() const;
  double nashconv() const;
  double exploitability() const { return nashconv() / static_cast<double>(gains.size()); }
};

// Walks the whole tree, and shares nothing with the reduction or the kernels.
Score ScoreProfile(const Game& game, const Profile& profile);

}  // namespace nearnash
