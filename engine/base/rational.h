// Exact numbers.
#pragma once

#include <atomic>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace nearnash {

// A fraction of any size. Nearly every number in a game file fits two machine words, and is kept
// there unreduced, so that reading exactly costs no allocation and no gcd. The rest go to GMP.
class Rational {
 public:
  Rational() = default;
  template <std::integral Integer>
  Rational(Integer whole) : Rational(static_cast<int64_t>(whole), 1) {}
  // The denominator is positive, and the numerator is not the lowest int64_t.
  Rational(int64_t numerator, int64_t denominator)
      : top_{.small = numerator}, bottom_(denominator) {}
  // The shortest decimal that reads as this finite double, so 0.1 gives 1/10.
  explicit Rational(double value);

  Rational(const Rational& other) : top_(other.top_), bottom_(other.bottom_) {
    if (is_big()) CloneBig();
  }
  Rational(Rational&& other) noexcept
      : top_(std::exchange(other.top_, {})), bottom_(std::exchange(other.bottom_, 1)) {}
  Rational& operator=(Rational other) noexcept {
    std::swap(top_, other.top_);
    std::swap(bottom_, other.bottom_);
    return *this;
  }
  ~Rational() {
    if (is_big()) FreeBig();
  }

  // The very value of a finite double, so 0.1 gives a fraction over a power of 2.
  static Rational Binary(double value);
  // Reads "3", "+4", ".25", "1.2e1" or "99/100", with '-' or U+2212 as the minus sign. Returns
  // nothing for any other text, and throws InputError for a number past engine/base/limits.h.
  static std::optional<Rational> Parse(std::string_view text);

  // The nearest double, or an infinity.
  double ToDouble() const;
  // In lowest terms: "3" or "-1/18".
  std::string ToFraction() const;
  // A decimal where that is exact and of reasonable length, otherwise a fraction.
  std::string ToString() const;

  // The size of the numerator and the denominator together.
  size_t bits() const;
  // Throws InputError if the number has outgrown engine/base/limits.h, as a long sum of fractions
  // can.
  void CheckSize() const {
    if (is_big()) CheckBigSize();
  }
  // True only for a whole number that a double holds exactly.
  bool is_small_integer() const { return bottom_ == 1 && fits_doubles(); }

  Rational& operator+=(const Rational& other);
  Rational& operator-=(const Rational& other) { return *this += -other; }
  Rational& operator*=(const Rational& other);
  Rational& operator/=(const Rational& other);  // `other` is not 0.
  Rational operator-() const;

  friend Rational operator+(Rational a, const Rational& b) { return std::move(a += b); }
  friend Rational operator-(Rational a, const Rational& b) { return std::move(a -= b); }
  friend Rational operator*(Rational a, const Rational& b) { return std::move(a *= b); }
  friend Rational operator/(Rational a, const Rational& b) { return std::move(a /= b); }
  std::strong_ordering operator<=>(const Rational& other) const;
  bool operator==(const Rational& other) const { return std::is_eq(*this <=> other); }

 private:
  struct Big;
  union Top {
    int64_t small = 0;
    Big* big;  // Owned.
  };

  bool is_big() const { return bottom_ == 0; }
  bool fits_doubles() const {
    constexpr int64_t kExact = int64_t{1} << 53;
    return bottom_ <= kExact && top_.small <= kExact && top_.small >= -kExact;
  }
  void CloneBig();
  void FreeBig();
  void CheckBigSize() const;

  Top top_;
  int64_t bottom_ = 1;  // 0 marks a big number.
};

// While one of these lives, this thread's arithmetic on big numbers throws Raised once `stop` is.
class StopExactArithmetic {
 public:
  struct Raised : std::exception {};

  explicit StopExactArithmetic(const std::atomic<bool>& stop);
  StopExactArithmetic(const StopExactArithmetic&) = delete;
  StopExactArithmetic& operator=(const StopExactArithmetic&) = delete;
  ~StopExactArithmetic();

 private:
  const std::atomic<bool>* earlier_;
};

}  // namespace nearnash
