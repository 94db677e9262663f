// The yardstick by which a run keeps its best average, and a report selects among the runs.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/grid/facts.h"
#include "engine/learn/measures.h"

namespace nearnash {

// The largest of value(player), or NaN if any is.
template <class Value>
double MaxOverPlayers(size_t players, Value value) {
  double largest = -INFINITY;
  for (size_t i = 0; i < players; ++i) {
    const double own = value(i);
    if (std::isnan(own)) return NAN;
    largest = std::max(largest, own);
  }
  return largest;
}

// Infinite for a player with a single payoff, who gains nothing and so meets any threshold.
inline double UnitOfStakes(const InstanceFacts& facts, size_t player) {
  return facts.stakes[player] > 0 ? facts.stakes[player] : INFINITY;
}

// The largest of value(player), each as a share of that player's stakes. In payoff units, one
// player's rounding could outweigh all that another has at stake.
template <class Value>
double MaxInStakes(const InstanceFacts& facts, Value value) {
  return MaxOverPlayers(facts.players(),
                        [&](size_t i) { return value(i) / UnitOfStakes(facts, i); });
}

// What a checkpoint records of one player for one certificate. What it lacks is NaN.
struct BoundParts {
  double certificate;
  double term;
  double regret;  // With its correction.
  double gain;
};

// A method without regrets has no certificates, and bounds a player's gain by that gain itself.
inline double BoundOfPlayer(const BoundParts& parts, bool has_certificates) {
  const double own = has_certificates ? parts.term + parts.regret : parts.gain;
  // The certificate bounds every player's gain, so it stands in where the parts are missing.
  return own < parts.certificate ? own : parts.certificate;
}

// Of a checkpoint's row: C1, in the units by which the instance's family is judged.
double SelectionScore(const InstanceFacts& facts, const RowLayout& layout,
                      std::span<const double> row);

}  // namespace nearnash
