#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/holdem/cards.h"
#include "nearnash/error.h"

namespace nearnash::holdem {

inline constexpr size_t kMaxRangeBytes = 100'000;

// Reads a finite number, or a percentage as a share of 1.
std::optional<double> ParseShare(std::string_view text);

// By Hand::index.
using HandWeights = std::array<double, kHands>;

struct RangeError : InputError {
  RangeError(const std::string& message, size_t at) : InputError(message), offset(at) {}
  size_t offset;  // Of the item in the text.
};

// Reads a range such as "88+,A5s-A2s:0.5,AhQd:35%". A hand that it does not name gets `unnamed`.
// Throws RangeError with the item and the cause.
HandWeights ParseRange(std::string_view text, double unnamed = 0);

// The hands that a player may hold, in increasing order. Everything that is "by hand" follows it.
struct Range {
  std::vector<Hand> hands;
  std::vector<double> weights;  // Positive.

  size_t size() const { return hands.size(); }
};

// The hands of positive weight that share no card with the board.
Range MakeRange(const HandWeights& weights, CardSet board);

}  // namespace nearnash::holdem
