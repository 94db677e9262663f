#pragma once

#include <cstdint>

#include "kernels/rule.h"

namespace nearnash {

// A number that moves in a straight line over the horizon T: start + change * t / T.
struct Schedule {
  double start = 0;
  double change = 0;

  double At(uint64_t t, uint64_t horizon) const {
    return start + change * static_cast<double>(t) / static_cast<double>(horizon);
  }
  bool operator==(const Schedule&) const = default;
};

// The averaging weights, on a scale that shrinks whenever they would otherwise overflow.
struct Weights {
  double weight = 0;  // w_t.
  double total = 0;   // W.
  double unit = 1;    // What a true weight of 1 is on the present scale.

  // Moves on to iteration t. Returns the power of 2, nearly always 1, by which every weighted sum
  // must be multiplied first.
  double Advance(Schedule exponent, uint64_t t, uint64_t horizon) {
    constexpr double kHeaviest = 0x1p128;  // Far from overflow, even times the largest payoff.
    const auto now = static_cast<double>(t);
    weight = t == 1 ? 1 : weight * Power(now / (now - 1), exponent.At(t - 1, horizon));
    const double factor = weight > kHeaviest ? 1 / kHeaviest : 1;
    weight *= factor;
    unit *= factor;
    total = total * factor + weight;
    return factor;
  }
};

}  // namespace nearnash
