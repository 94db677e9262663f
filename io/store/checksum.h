// Checksums, which tell damaged values from whole ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace nearnash::store {

// The sum of a hash of each 8 bytes with their position, counted on from `position`. So the parts
// of a whole can be summed in any order, and values that are zeroed or moved do not pass.
uint64_t Checksum(uint64_t position, std::span<const std::byte> bytes);

template <class Values>
uint64_t ChecksumOf(uint64_t position, const Values& values) {
  return Checksum(position, std::as_bytes(std::span(values)));
}

uint64_t HashText(uint64_t hash, std::string_view text);

// A sealed state starts with its checksum and its length, so that it can be checked wherever it is
// copied. The key is a hash of all that decides the run.
inline constexpr size_t kSealSize = 2;
std::vector<double> Seal(uint64_t key, std::span<const double> state);
// Empty if it is damaged, or has another key. `sealed` may have room to spare.
std::vector<double> Unseal(uint64_t key, std::span<const double> sealed);

}  // namespace nearnash::store
