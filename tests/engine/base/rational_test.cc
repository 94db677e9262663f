#include "engine/base/rational.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "nearnash/error.h"

namespace nearnash {
namespace {

Rational Number(std::string_view text) { return Rational::Parse(text).value(); }

std::string Digits(std::mt19937_64& random, size_t most) {
  std::string digits(1 + random() % most, '0');
  for (char& digit : digits) digit += random() % 10;
  return digits;
}

TEST_CASE("numbers are read in every form that files use") {
  CHECK(Number("+4") == 4);
  CHECK(Number("1.2e1") == 12);
  CHECK(Number("5.") == 5);
  CHECK(Number(".25").ToFraction() == "1/4");
  CHECK(Number("−2/036").ToFraction() == "-1/18");
  CHECK(Number("-25E-0003").ToString() == "-0.025");
  CHECK(Number("1/1024").ToString() == "0.0009765625");
  CHECK((Number("18446744073709551617") - Number("18446744073709551616")) == 1);
  CHECK(Number("-9223372036854775808").ToString() == "-9223372036854775808");
  for (const char* text :
       {"", "-", ".", "e5", "1e", "1/0", "1/-2", "1.5/2", "nan", "0x10", "+-1"}) {
    CHECK_MESSAGE(!Rational::Parse(text), text);
  }
}

TEST_CASE("numbers past the limits are refused") {
  CHECK_THROWS_AS(Rational::Parse("1e1000"), InputError);
  CHECK_THROWS_AS(Rational::Parse("1e-18446744073709551616"), InputError);
  CHECK_THROWS_AS(Rational::Parse(std::string(20'001, '7')), InputError);
}

TEST_CASE("decimals round as strtod rounds them") {
  std::mt19937_64 random(1);
  for (int k = 0; k < 20'000; ++k) {
    const std::string text = fmt::format("{}{}.{}e{}", k % 2 == 0 ? "" : "-", Digits(random, 12),
                                         Digits(random, 12), static_cast<int>(random() % 41) - 20);
    REQUIRE_MESSAGE(Number(text).ToDouble() == std::strtod(text.c_str(), nullptr), text);
  }
  // Half way between two doubles, and just past it.
  CHECK(Number("9007199254740993").ToDouble() == 0x1p53);
  CHECK(Number("9007199254740993.01").ToDouble() == 0x1p53 + 2);
  CHECK(Number("9007199254740993.00000000000000000000001").ToDouble() == 0x1p53 + 2);
  CHECK(std::isinf(Number("1e999").ToDouble()));
  CHECK(Number("1e-999").ToDouble() == 0);
}

TEST_CASE("a double comes back from its shortest decimal and from its very value") {
  std::mt19937_64 random(2);
  for (int k = 0; k < 5'000; ++k) {
    const double x = std::ldexp(static_cast<double>(random() >> 11), k % 600 - 350);
    REQUIRE(Number(Rational(x).ToString()).ToDouble() == x);
    REQUIRE(Rational::Binary(-x).ToDouble() == -x);
  }
}

TEST_CASE("the laws of arithmetic hold on both sides of the machine word") {
  std::mt19937_64 random(3);
  const auto draw = [&] {
    return Number(
        fmt::format("{}{}/1{}", "+-"[random() % 2], Digits(random, 22), Digits(random, 20)));
  };
  for (int k = 0; k < 5'000; ++k) {
    const Rational a = draw(), b = draw(), c = draw();
    REQUIRE(a * (b + c) == a * b + a * c);
    REQUIRE(a + b - a == b);
    REQUIRE((a < b) == (a - b < 0));
    REQUIRE(Number(a.ToFraction()) == a);
    if (b != 0) REQUIRE(a / b * b == a);
  }
}

}  // namespace
}  // namespace nearnash
