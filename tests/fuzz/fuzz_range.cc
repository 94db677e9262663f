// Ranges of hold'em hands.
#include <fmt/core.h>

#include "engine/holdem/range.h"
#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace nearnash::holdem;
  using nearnash::fuzz::Require;
  HandWeights weights{};
  try {
    weights = ParseRange(nearnash::fuzz::Text(data, size));
  } catch (const RangeError& error) {
    Require(error.offset < size, "the item lies within the text");
    return 0;
  }
  const Range range = MakeRange(weights, 0);
  std::string listed;
  for (size_t h = 0; h < range.size(); ++h) {
    Require(range.weights[h] <= 1, "a weight is at most 1");
    listed += fmt::format("{}:{},", HandName(range.hands[h]), range.weights[h]);
  }
  Require(ParseRange(listed) == weights, "a range survives being listed hand by hand");
  return 0;
}
