// Strategy profiles of a game as given, and their verification.
#pragma once

#include <span>
#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// [player][sequence].
template <class Number>
using BySequence = std::vector<std::vector<Number>>;

// The probability of the sequence's last action at its infoset. Entry 0 is 1.
using Profile = BySequence<double>;
// The product of those probabilities along the sequence.
using RealizationPlans = BySequence<double>;
// Nonnegative numbers in proportion to a profile at each infoset, such as plans or regrets.
using SequenceWeights = BySequence<double>;

Profile UniformProfile(const Game& game);

// The form in which results files hold a profile: players in order, then their sequences, leaving
// out the empty sequence and the infosets that have one action.
size_t PackedSize(const Game& game);
std::vector<double> Pack(const Game& game, const Profile& profile);
Profile Unpack(const Game& game, std::span<const double> packed);

// Each player's gradient at the plans: what its sequences earn at once against the others' plans.
template <class Number>
BySequence<Number> Gradients(const Game& game, const std::vector<Number>& probabilities,
                             const std::vector<Number>& payoffs, const BySequence<Number>& plans) {
  const size_t n = plans.size();
  BySequence<Number> gradients;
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

// Calls visit(terminal, the probability that play ends there, each player's last sequence).
template <class Number, class Visit>
void ForEachEnding(const Game& game, const std::vector<Number>& probabilities,
                   const BySequence<Number>& plans, Visit&& visit) {
  ForEachTerminal(game, probabilities, [&](size_t z, Number reach, std::span<const Index> last) {
    for (size_t i = 0; i < plans.size(); ++i) reach *= plans[i][last[i]];
    visit(z, reach, last);
  });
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
