#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nearnash::fuzz::CheckGameFile("game.efg", nearnash::fuzz::Text(data, size));
  return 0;
}
