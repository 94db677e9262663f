#include "io/store/checksum.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/base/hash.h"

namespace nearnash::store {

uint64_t Checksum(uint64_t position, std::span<const std::byte> bytes) {
  uint64_t sum = 0;
  uint64_t word = 0;
  size_t at = 0;
  for (; at + sizeof(word) <= bytes.size(); at += sizeof(word)) {
    std::memcpy(&word, &bytes[at], sizeof(word));
    sum += Mix(position++, word);
  }
  for (; at < bytes.size(); ++at) sum += Mix(position++, static_cast<uint64_t>(bytes[at]));
  return sum;
}

uint64_t HashText(uint64_t hash, std::string_view text) {
  for (const unsigned char letter : text) hash = Mix(hash, letter);
  return Mix(hash, text.size());
}

std::vector<double> Seal(uint64_t key, std::span<const double> state) {
  if (state.empty()) return {};
  std::vector<double> sealed(kSealSize + state.size());
  sealed[0] = std::bit_cast<double>(ChecksumOf(key, state));
  sealed[1] = static_cast<double>(state.size());
  std::ranges::copy(state, sealed.begin() + kSealSize);
  return sealed;
}

std::vector<double> Unseal(uint64_t key, std::span<const double> sealed) {
  if (sealed.size() < kSealSize) return {};
  const double length = sealed[1];
  if (!(length > 0 && length <= static_cast<double>(sealed.size() - kSealSize))) return {};
  const auto state = sealed.subspan(kSealSize, static_cast<size_t>(length));
  if (ChecksumOf(key, state) != std::bit_cast<uint64_t>(sealed[0])) return {};
  return {state.begin(), state.end()};
}

}  // namespace nearnash::store
