// The largest games that are accepted, from a file or built in.
#pragma once

#include <cstddef>

namespace nearnash {

inline constexpr size_t kMaxPlayers = 60;
inline constexpr size_t kMaxNodes = 64'000'000;
inline constexpr size_t kMaxPayoffs = 256'000'000;  // Terminals times players.
// Leaves room to sum regrets over any horizon, times any step size, without overflow.
inline constexpr double kMaxPayoff = 1e100;

inline constexpr size_t kMaxFileBytes = 2'000'000'000;
// Of a number in a file, and of a sum of such numbers.
inline constexpr size_t kMaxDigits = 20'000;
inline constexpr int kMaxExponent = 999;

}  // namespace nearnash
