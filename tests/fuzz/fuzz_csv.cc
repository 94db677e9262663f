#include <array>

#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr std::array kLayouts = {"layout=long",
                                   "layout=grid",
                                   "layout=pairs+header+labels",
                                   "layout=zero-sum+no-header+thousands",
                                   "layout=long+header+decimal-comma",
                                   "layout=no-labels+tab",
                                   "layout=long+no-header+semicolon"};
  const std::string_view text = nearnash::fuzz::Text(data, size);
  nearnash::fuzz::CheckGameFile("game.csv", text);
  nearnash::fuzz::CheckGameFile("game.csv", text, kLayouts[size % kLayouts.size()]);
  return 0;
}
