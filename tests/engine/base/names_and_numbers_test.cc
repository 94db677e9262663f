#include <doctest/doctest.h>

#include <array>
#include <cstdint>

#include "engine/base/parse.h"
#include "engine/base/suggest.h"

namespace nearnash {
namespace {

TEST_CASE("a number is the whole text, finite and within its type") {
  CHECK(ParseNumber<int>("+12") == 12);
  CHECK(ParseNumber<double>("-2.5e1") == -25);
  CHECK(!std::signbit(ParseNumber<double>("-0").value_or(-1)));
  for (const char* text : {"", "+", "+-1", "1 ", "1x", "nan", "inf", "1e999"}) {
    CHECK_MESSAGE(!ParseNumber<double>(text), text);
  }
  for (const char* text : {"-1", "1.0", "4294967296"}) {
    CHECK_MESSAGE(!ParseNumber<uint32_t>(text), text);
  }
}

TEST_CASE("the nearest name is suggested, if it is near") {
  constexpr std::array<std::string_view, 4> kNames = {"leduc", "kuhn", "liars_dice", "rm"};
  CHECK(DidYouMean("khun", kNames) == " (did you mean 'kuhn'?)");
  CHECK(DidYouMean("Liar-Dice", kNames) == " (did you mean 'liars_dice'?)");
  CHECK(DidYouMean("RM", kNames) == " (did you mean 'rm'?)");
  CHECK(DidYouMean("xy", kNames).empty());
  CHECK(DidYouMean("chess", kNames).empty());
  CHECK(DidYouMean(std::string(1'000'000, 'k'), kNames).empty());
}

}  // namespace
}  // namespace nearnash
