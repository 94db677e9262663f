#pragma once

#include <bit>
#include <cstdint>

namespace nearnash {

// Folds a value into a hash with SplitMix64's finaliser. Results files store these hashes, so
// unlike std::hash the function is the same on every platform and in every release.
constexpr uint64_t Mix(uint64_t hash, uint64_t value) {
  uint64_t x = (std::rotl(hash, 23) + 0x9e3779b97f4a7c15) ^ (value * 0xd6e8feb86659fd93);
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// Adding 0 turns -0 into 0, so that equal numbers hash alike.
constexpr uint64_t MixReal(uint64_t hash, double value) {
  return Mix(hash, std::bit_cast<uint64_t>(value + 0.0));
}

}  // namespace nearnash
