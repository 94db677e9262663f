#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace nearnash {

// Draws what numpy.random.default_rng(seed) draws, bit for bit, so that a seed names the same game
// here as in the papers. That generator is O'Neill's PCG64 (XSL-RR), seeded through a SeedSequence.
class NumpyRandom {
 public:
  explicit NumpyRandom(uint64_t seed);

  double Uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(Next64() >> 11) * 0x1p-53);
  }

  // Of 0, ..., count - 1.
  std::vector<uint32_t> Permutation(uint32_t count);

 private:
  uint64_t Next64();
  uint32_t Next32();
  uint32_t AtMost(uint32_t most);

  __uint128_t state_ = 0;
  __uint128_t increment_ = 0;
  std::optional<uint32_t> spare_;  // The high half of the last output that Next32 split.
};

}  // namespace nearnash
