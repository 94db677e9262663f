// Passes over one player's infosets, in any number type. Vectors are indexed by sequence.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "nearnash/profile.h"

namespace nearnash {

// For long sums of like terms, which in doubles can be off by thousands of ulps.
template <class Number>
using WideSum = std::conditional_t<std::is_same_v<Number, double>, long double, Number>;

// The realization plan of a strategy: the product of the probabilities along each sequence.
template <class Number>
std::vector<Number> RealizationPlan(std::span<const Infoset> infosets,
                                    std::vector<Number> strategy) {
  strategy[0] = 1;
  for (const Infoset& infoset : infosets) {
    for (Index a = 0; a < infoset.actions; ++a) {
      strategy[infoset.first + a] *= strategy[infoset.parent];
    }
  }
  return strategy;
}

// The strategy in proportion to nonnegative weights, such as a plan; uniform where they sum to 0.
template <class Number>
std::vector<Number> Normalised(std::span<const Infoset> infosets, std::vector<Number> weights) {
  weights[0] = 1;
  for (const Infoset& infoset : infosets) {
    const std::span<Number> own(weights.data() + infoset.first, infoset.actions);
    WideSum<Number> sum = 0;
    for (const Number& weight : own) sum += weight;
    const auto total = static_cast<Number>(sum);
    for (Number& weight : own) weight = total > 0 ? Number(weight / total) : Number(1) / own.size();
  }
  return weights;
}

// Turns a gradient into the value of playing each sequence and best-responding after it, and
// returns the best response's value. In a reduced game, infoset I stands for copies[I] children of
// its parent.
template <class Number>
Number BestResponse(std::span<const Infoset> infosets, std::vector<Number>& values,
                    std::span<const double> copies = {}) {
  for (size_t i = infosets.size(); i-- > 0;) {
    const auto own = values.begin() + infosets[i].first;
    const Number& best = *std::max_element(own, own + infosets[i].actions);
    values[infosets[i].parent] += copies.empty() ? best : Number(best * Number(copies[i]));
  }
  return values[0];
}

// A best response's gain over a plan, from the values that BestResponse left. Summing what each
// action gives up, rather than subtracting two totals, cancels nothing and is never negative. In a
// reduced game, sequence s stands for counts[s] sequences.
template <class Number>
Number Gain(std::span<const Infoset> infosets, const std::vector<Number>& values,
            const std::vector<Number>& plan, std::span<const double> counts = {}) {
  WideSum<Number> gain = 0;
  for (const Infoset& infoset : infosets) {
    const auto own = values.begin() + infoset.first;
    const Number& best = *std::max_element(own, own + infoset.actions);
    WideSum<Number> lost = 0;
    for (Index a = 0; a < infoset.actions; ++a) lost += plan[infoset.first + a] * (best - own[a]);
    if (!counts.empty()) lost *= Number(counts[infoset.first]);
    gain += lost;
  }
  return static_cast<Number>(gain);
}

// Each player's realization plan. `players` is a game's players or a form's sides.
template <class Players, class Number>
BySequence<Number> PlansOf(const Players& players, BySequence<Number> strategies) {
  for (size_t i = 0; i < strategies.size(); ++i) {
    strategies[i] = RealizationPlan(players[i].infosets, std::move(strategies[i]));
  }
  return strategies;
}

// Each player's strategy, as Normalised gives it.
template <class Players, class Number>
BySequence<Number> StrategiesOf(const Players& players, BySequence<Number> weights) {
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = Normalised(players[i].infosets, std::move(weights[i]));
  }
  return weights;
}

// What a best response gains over a plan. It turns the gradient into values, as BestResponse does.
template <class Number>
Number BestGain(std::span<const Infoset> infosets, std::vector<Number>& gradient,
                const std::vector<Number>& plan, std::span<const double> copies = {},
                std::span<const double> counts = {}) {
  BestResponse(infosets, gradient, copies);
  return Gain(infosets, gradient, plan, counts);
}

}  // namespace nearnash
