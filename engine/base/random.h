#pragma once

#include <cstdint>

#include "engine/base/hash.h"

namespace nearnash {

// A counter through a hash: the same on every platform, and free to seed, which matters when a
// game has a million small subgames.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(Mix(0, seed)) {}

  double Uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(Mix(seed_, ++count_) >> 11) * 0x1p-53;
  }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

}  // namespace nearnash
