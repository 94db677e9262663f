#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace nearnash {

// The whole text as an integer or a finite double, with an optional sign. Returns nothing for any
// other text, or for a number that the type cannot hold. Rational::Parse reads exact numbers.
template <class Number>
std::optional<Number> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number == 0 ? Number{} : number;  // Turns -0 into 0.
}

}  // namespace nearnash
