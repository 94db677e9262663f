#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/rule.h"

namespace nearnash {

// x^p. The usual exponents avoid std::pow, which costs as much as an iteration of a small game.
inline double Power(double x, double p) {
  const double halves = 2 * p;
  if (halves < 0 || halves > 16 || halves != static_cast<int>(halves)) return std::pow(x, p);
  double power = static_cast<int>(halves) % 2 == 0 ? 1 : std::sqrt(x);
  for (int k = static_cast<int>(p); k > 0; --k) power *= x;
  return power;
}

// The averaging weights, on a scale that shrinks whenever they would otherwise overflow.
struct Weights {
  double weight = 0;  // w_t.
  double total = 0;   // W.
  double unit = 1;    // What a true weight of 1 is on the present scale.

  // Moves on to iteration t. Returns the power of 2, nearly always 1, by which every weighted sum
  // must be multiplied first.
  double Advance(Schedule exponent, uint64_t t, uint64_t horizon) {
    const auto now = static_cast<double>(t);
    weight = t == 1 ? 1 : weight * Power(now / (now - 1), exponent.At(t - 1, horizon));
    const double factor = weight > 0x1p128 ? 0x1p-128 : 1;
    weight *= factor;
    unit *= factor;
    total = total * factor + weight;
    return factor;
  }
};

}  // namespace nearnash
