#include "engine/base/numpy_random.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace nearnash {
namespace {

constexpr __uint128_t Join(uint64_t high, uint64_t low) { return __uint128_t{high} << 64 | low; }

constexpr __uint128_t kMultiplier = Join(0x2360ed051fc65da4, 0x4385df649fccf645);

constexpr uint32_t FoldHalves(uint32_t word) { return word ^ (word >> 16); }

// SeedSequence's hash, whose key moves on with every word.
struct RollingHash {
  uint32_t key;
  uint32_t step;

  uint32_t operator()(uint32_t word) {
    word ^= key;
    key *= step;
    return FoldHalves(word * key);
  }
};

// SeedSequence(seed).generate_state(4, uint64).
std::array<uint64_t, 4> ExpandSeed(uint64_t seed) {
  std::array<uint32_t, 4> pool{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  RollingHash absorb{0x43b0d7e5, 0x931e8875};
  for (uint32_t& word : pool) word = absorb(word);
  for (size_t from = 0; from < pool.size(); ++from) {
    for (size_t to = 0; to < pool.size(); ++to) {
      if (to != from)
        pool[to] = FoldHalves(0xca01f9dd * pool[to] - 0x4973f715 * absorb(pool[from]));
    }
  }
  std::array<uint64_t, 4> words{};
  RollingHash emit{0x8b51f9dd, 0x58f38ded};
  for (size_t half = 0; half < 2 * words.size(); ++half) {
    words[half / 2] |= uint64_t{emit(pool[half % pool.size()])} << (32 * (half % 2));
  }
  return words;
}

}  // namespace

NumpyRandom::NumpyRandom(uint64_t seed) {
  const std::array<uint64_t, 4> words = ExpandSeed(seed);
  increment_ = Join(words[2], words[3]) << 1 | 1;
  state_ = (increment_ + Join(words[0], words[1])) * kMultiplier + increment_;
}

uint64_t NumpyRandom::Next64() {
  state_ = state_ * kMultiplier + increment_;
  return std::rotr(static_cast<uint64_t>(state_ ^ state_ >> 64), static_cast<int>(state_ >> 122));
}

uint32_t NumpyRandom::Next32() {
  if (spare_) return *std::exchange(spare_, std::nullopt);
  const uint64_t both = Next64();
  spare_ = static_cast<uint32_t>(both >> 32);
  return static_cast<uint32_t>(both);
}

uint32_t NumpyRandom::AtMost(uint32_t most) {
  const uint32_t mask = ~uint32_t{0} >> std::countl_zero(most);
  while (true) {
    if (const uint32_t draw = Next32() & mask; draw <= most) return draw;
  }
}

std::vector<uint32_t> NumpyRandom::Permutation(uint32_t count) {
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t left = count; left > 1; --left) std::swap(order[left - 1], order[AtMost(left - 1)]);
  return order;
}

}  // namespace nearnash
