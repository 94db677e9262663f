#include "tests/support/slow_play.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nearnash::testing {
namespace {

using Real = SlowPlay::Real;
using Reals = SlowPlay::Reals;

Reals Over(Reals sums, Real total) {
  for (Real& sum : sums) sum /= total;
  return sums;
}

Real Dot(const Reals& a, const Reals& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
}

}  // namespace

SlowPlay::SlowPlay(const Game& game, bool alternating) : game_(game), alternating_(alternating) {
  size_t node = 0;
  Collect(node, 1, std::vector<Index>(game.players.size(), 0));
  joint_.resize(terminals_.size());
  for (const Player& player : game.players) {
    plans_.emplace_back(player.sequences);
    seen_.push_back(
        {Reals(player.sequences), Reals(player.infosets.size()), Reals(terminals_.size())});
  }
  aligned_ = seen_;
}

void SlowPlay::Collect(size_t& node, Real reach, const std::vector<Index>& last) {
  const Node here = game_.nodes[node++];
  if (here.mover == Node::kTerminal) {
    Reals payoffs;
    for (size_t i = 0; i < last.size(); ++i) {
      payoffs.push_back(Real{game_.payoffs[terminals_.size() * last.size() + i]} +
                        game_.players[i].offset);
    }
    terminals_.push_back({reach, last, payoffs});
    return;
  }
  const Infoset infoset = game_.mover(here).infosets[here.infoset];
  for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
    std::vector<Index> next = last;
    if (here.mover != Node::kChance) next[here.mover] = s;
    Collect(node, here.mover == Node::kChance ? reach * game_.probabilities[s] : reach, next);
  }
}

SlowPlay::Plans SlowPlay::PlansOf(const Profile& profile) const {
  Plans plans;
  for (size_t i = 0; i < profile.size(); ++i) {
    Reals& plan = plans.emplace_back(1, 1);
    for (const Infoset& infoset : game_.players[i].infosets) {
      for (Index a = 0; a < infoset.actions; ++a)
        plan.push_back(plan[infoset.parent] * profile[i][infoset.first + a]);
    }
  }
  return plans;
}

// With `player` past the last one, the product of all the plans.
Reals SlowPlay::Others(size_t player, const Plans& plans) const {
  Reals products;
  for (const Terminal& terminal : terminals_) {
    Real product = 1;
    for (size_t j = 0; j < plans.size(); ++j)
      product *= j == player ? 1 : plans[j][terminal.last[j]];
    products.push_back(product);
  }
  return products;
}

Reals SlowPlay::Gradient(size_t player, const Reals& others) const {
  Reals gradient(game_.players[player].sequences);
  for (size_t z = 0; z < terminals_.size(); ++z) {
    gradient[terminals_[z].last[player]] +=
        terminals_[z].reach * terminals_[z].payoffs[player] * others[z];
  }
  return gradient;
}

Real SlowPlay::Best(size_t player, const Reals& gradient, Index sequence) const {
  Real value = gradient[sequence];
  for (const Infoset& infoset : game_.players[player].infosets) {
    if (infoset.parent != sequence) continue;
    Real best = -INFINITY;
    for (Index a = 0; a < infoset.actions; ++a)
      best = std::max(best, Best(player, gradient, infoset.first + a));
    value += best;
  }
  return value;
}

Real SlowPlay::Follow(size_t player, const Profile& profile, Reals& values, Index sequence) const {
  for (const Infoset& infoset : game_.players[player].infosets) {
    if (infoset.parent != sequence) continue;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      values[sequence] += profile[player][s] * Follow(player, profile, values, s);
    }
  }
  return values[sequence];
}

Reals SlowPlay::CounterfactualValues(size_t player, const Profile& profile) const {
  Reals values = Gradient(player, Others(player, PlansOf(profile)));
  Follow(player, profile, values, 0);
  return values;
}

Reals SlowPlay::GainsAt(const Plans& plans) const {
  Reals gains;
  for (size_t i = 0; i < plans.size(); ++i) {
    const Reals gradient = Gradient(i, Others(i, plans));
    gains.push_back(Best(i, gradient) - Dot(gradient, plans[i]));
  }
  return gains;
}

Reals SlowPlay::Gains(const Profile& profile) const { return GainsAt(PlansOf(profile)); }

void SlowPlay::Tally(size_t player, const Profile& profile, Real weight, Sums& sums) const {
  const Reals others = Others(player, PlansOf(profile));
  for (size_t z = 0; z < others.size(); ++z) sums.others[z] += weight * others[z];
  const Reals values = CounterfactualValues(player, profile);
  sums.value += weight * values[0];
  for (size_t k = 0; k < sums.values.size(); ++k) {
    const Infoset infoset = game_.players[player].infosets[k];
    Real value = 0;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s)
      value += profile[player][s] * values[s];
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s)
      sums.regrets[s] += weight * (values[s] - value);
    sums.values[k] += weight * value;
  }
}

void SlowPlay::Add(const Profile& played, const Profile& next, Real weight) {
  total_ += weight;
  ++rounds_;
  const Plans plans = PlansOf(played);
  const Reals joint = Others(plans.size(), plans);
  for (size_t z = 0; z < joint.size(); ++z) joint_[z] += weight * joint[z];
  Profile seen = played;
  for (size_t i = 0; i < plans.size(); ++i) {
    for (size_t s = 0; s < plans[i].size(); ++s) plans_[i][s] += weight * plans[i][s];
    Tally(i, played, weight, aligned_[i]);
    Tally(i, seen, weight, seen_[i]);
    if (alternating_) seen[i] = next[i];
  }
}

Real SlowPlay::RegretBound(size_t player, const Sums& sums) const {
  Real bound = 0;
  for (const Infoset& infoset : game_.players[player].infosets) {
    const auto own = sums.regrets.begin() + infoset.first;
    bound += std::max(0.0L, *std::max_element(own, own + infoset.actions));
  }
  return bound / total_;
}

std::map<Column, Reals> SlowPlay::Measure() const {
  Plans average;
  for (const Reals& sums : plans_) average.push_back(Over(sums, total_));
  const Reals product = Others(average.size(), average);
  Real largest = 0;
  Real divergence = 0;
  for (size_t z = 0; z < terminals_.size(); ++z) {
    for (const Real payoff : terminals_[z].payoffs) largest = std::max(largest, std::abs(payoff));
    const Real p = joint_[z] / total_;
    divergence +=
        terminals_[z].reach * ((p > 0 ? p * std::log(p / product[z]) : 0) - p + product[z]);
  }

  std::map<Column, Reals> found = {{Column::kPlayerGain, GainsAt(average)}};
  for (size_t i = 0; i < average.size(); ++i) {
    const Reals others = Others(i, average);
    const Real value = Dot(Gradient(i, others), average[i]);
    Reals difference;
    Real absolute = 0;
    Real imbalance = 0;
    Real aligned_imbalance = 0;
    for (size_t z = 0; z < terminals_.size(); ++z) {
      difference.push_back(others[z] - seen_[i].others[z] / total_);
      absolute += std::abs(terminals_[z].reach * difference[z] * terminals_[z].payoffs[i]);
      imbalance += std::abs(terminals_[z].reach * difference[z]);
      aligned_imbalance +=
          std::abs(terminals_[z].reach * (others[z] - aligned_[i].others[z] / total_));
    }
    Real shifted = INFINITY;
    for (const Terminal& shift : terminals_) {
      Real sum = 0;
      for (size_t z = 0; z < terminals_.size(); ++z) {
        sum += std::max(0.0L, (terminals_[z].payoffs[i] - shift.payoffs[i]) * terminals_[z].reach *
                                  difference[z]);
      }
      shifted = std::min(shifted, sum);
    }
    found[Column::kPlayerRegret].push_back(RegretBound(i, seen_[i]));
    found[Column::kPlayerCorrection].push_back(seen_[i].value / total_ - value);
    found[Column::kPlayerC1Term].push_back(Best(i, Gradient(i, difference)));
    found[Column::kPlayerC0Term].push_back(absolute);
    found[Column::kPlayerC0ShiftedTerm].push_back(shifted);
    found[Column::kPlayerCMdTerm].push_back(largest * imbalance);
    found[Column::kPlayerAligned].push_back(RegretBound(i, aligned_[i]) +
                                            aligned_[i].value / total_ - value +
                                            largest * aligned_imbalance);
    found[Column::kPlayerPinsker].push_back(RegretBound(i, seen_[i]) +
                                            largest * std::sqrt(2 * std::max(divergence, 0.0L)));
    found[Column::kPlayerExternalRegret].push_back(
        (Best(i, Gradient(i, aligned_[i].others)) - aligned_[i].value) / total_ * rounds_);
  }
  return found;
}

RunMeans SlowPlay::Means() const {
  const auto mean = [&](const Reals& sums) {
    const Reals means = Over(sums, total_);
    return std::vector<double>(means.begin(), means.end());
  };
  RunMeans means{
      .iteration = rounds_, .seen = {.plans = Profile(plans_.size())}, .joint = mean(joint_)};
  for (size_t i = 0; i < plans_.size(); ++i) {
    std::vector<double>& strategy = means.average.emplace_back(1, 1);
    for (const Infoset& infoset : game_.players[i].infosets) {
      for (Index a = 0; a < infoset.actions; ++a) {
        strategy.push_back(
            static_cast<double>(plans_[i][infoset.first + a] / plans_[i][infoset.parent]));
      }
    }
    means.seen.values.push_back(mean(seen_[i].values));
    means.seen.gradients.push_back(mean(Gradient(i, seen_[i].others)));
    means.seen.products.push_back(mean(seen_[i].others));
  }
  return means;
}

}  // namespace nearnash::testing
