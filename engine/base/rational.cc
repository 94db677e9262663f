#include "engine/base/rational.h"

// GMP's own rationals take 7 times as long to read a typical payoff, and 15 times as long to add
// a product of two, mostly for allocations and gcds. That pays for the small form here.
#include <fmt/format.h>
#include <gmp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "engine/base/limits.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr int kSmallDigits = 18;
constexpr auto kPowersOfTen = [] {
  std::array<int64_t, kSmallDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

thread_local const std::atomic<bool>* stop_flag = nullptr;

bool Fits(Wide value) { return value <= kLargest && value >= -kLargest; }

int Width(int64_t value) { return std::bit_width(static_cast<uint64_t>(std::abs(value))); }

struct BigInteger {
  BigInteger() { mpz_init(value); }
  BigInteger(const BigInteger&) = delete;
  BigInteger& operator=(const BigInteger&) = delete;
  ~BigInteger() { mpz_clear(value); }

  mpz_t value;
};

std::string Digits(mpz_srcptr integer) {
  std::string text(mpz_sizeinbase(integer, 10) + 2, '\0');
  text.resize(std::strlen(mpz_get_str(text.data(), 10, integer)));
  return text;
}

// The integer `digits`, divided by 10 to the power of `places`.
std::string WithPoint(std::string digits, size_t places) {
  if (places == 0) return digits;
  const size_t sign = digits[0] == '-' ? 1 : 0;
  const size_t length = digits.size() - sign;
  if (length <= places) digits.insert(sign, places + 1 - length, '0');
  digits.insert(digits.size() - places, 1, '.');
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.') digits.pop_back();
  return digits;
}

// A number as it is written: (whole fraction) * 10^exponent, or whole / denominator.
struct Literal {
  bool negative = false;
  std::string_view whole, fraction, denominator;
  int exponent = 0;
  uint64_t top = 0;  // The values of the digits, which mean nothing if there are too many.
  uint64_t bottom = 0;
};

bool Skip(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

inline bool TakeMinus(std::string_view& text) {
  constexpr std::string_view kTypographic = "−";
  if (text.starts_with(kTypographic[0]) && text.starts_with(kTypographic)) {
    text.remove_prefix(kTypographic.size());
    return true;
  }
  return !Skip(text, '+') && Skip(text, '-');
}

inline std::string_view TakeDigits(std::string_view& text, uint64_t& value) {
  size_t count = 0;
  uint64_t sum = value;  // A local one can stay in a register, since the text cannot alias it.
  for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) {
    sum = 10 * sum + (text[count] - '0');
  }
  value = sum;
  const std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

bool Scan(std::string_view text, Literal& literal) {
  literal.negative = TakeMinus(text);
  literal.whole = TakeDigits(text, literal.top);
  if (Skip(text, '/')) {
    literal.denominator = TakeDigits(text, literal.bottom);
    return text.empty() && !literal.whole.empty() &&
           literal.denominator.find_first_not_of('0') != std::string_view::npos;
  }
  if (Skip(text, '.')) literal.fraction = TakeDigits(text, literal.top);
  if (literal.whole.empty() && literal.fraction.empty()) return false;
  if (Skip(text, 'e') || Skip(text, 'E')) {
    const bool down = TakeMinus(text);
    uint64_t size = 0;
    const size_t digits = TakeDigits(text, size).size();
    if (digits == 0) return false;
    if (digits > kSmallDigits || size > kMaxExponent) size = kMaxExponent + 1;
    literal.exponent = static_cast<int>(size) * (down ? -1 : 1);
  }
  return text.empty();
}

std::optional<Rational> SmallValue(const Literal& literal) {
  if (literal.whole.size() + literal.fraction.size() > kSmallDigits + 1 ||
      literal.denominator.size() > kSmallDigits || !Fits(literal.top)) {
    return std::nullopt;
  }
  const int64_t top = static_cast<int64_t>(literal.top) * (literal.negative ? -1 : 1);
  if (!literal.denominator.empty()) return Rational(top, static_cast<int64_t>(literal.bottom));
  const int scale = literal.exponent - static_cast<int>(literal.fraction.size());
  if (std::abs(scale) > kSmallDigits) return std::nullopt;
  if (scale <= 0) return Rational(top, kPowersOfTen[-scale]);
  const Wide scaled = Wide{top} * kPowersOfTen[scale];
  if (!Fits(scaled)) return std::nullopt;
  return Rational(static_cast<int64_t>(scaled));
}

}  // namespace

struct Rational::Big {
  Big() { mpq_init(value); }
  Big(const Big&) = delete;
  Big& operator=(const Big&) = delete;
  ~Big() { mpq_clear(value); }

  // The number in lowest terms: its own storage if it is big, else this.
  mpq_srcptr View(const Rational& number) {
    if (number.is_big()) return number.top_.big->value;
    mpq_set_si(value, number.top_.small, number.bottom_);
    mpq_canonicalize(value);
    return value;
  }

  static mpq_ptr Grow(Rational& number) {
    if (!number.is_big()) {
      auto* const big = new Big;
      big->View(number);
      number.top_.big = big;
      number.bottom_ = 0;
    }
    return number.top_.big->value;
  }

  static void Shrink(Rational& number) {
    const mpq_srcptr big = number.top_.big->value;
    if (mpz_sizeinbase(mpq_numref(big), 2) < 64 && mpz_sizeinbase(mpq_denref(big), 2) < 64) {
      number = Rational(mpz_get_si(mpq_numref(big)), mpz_get_si(mpq_denref(big)));
    }
  }

  static Rational& Apply(void (*operation)(mpq_ptr, mpq_srcptr, mpq_srcptr), Rational& a,
                         const Rational& b) {
    thread_local Big scratch;
    if (stop_flag != nullptr && *stop_flag) throw StopExactArithmetic::Raised();
    const mpq_ptr result = Grow(a);
    operation(result, result, scratch.View(b));
    Shrink(a);
    return a;
  }

  static Rational From(const Literal& literal) {
    Rational number;
    const mpq_ptr big = Grow(number);
    mpz_set_str(mpq_numref(big), std::string(literal.whole).append(literal.fraction).c_str(), 10);
    const int scale = literal.exponent - static_cast<int>(literal.fraction.size());
    if (literal.denominator.empty()) {
      mpz_ui_pow_ui(mpq_denref(big), 10, std::abs(scale));
    } else {
      mpz_set_str(mpq_denref(big), std::string(literal.denominator).c_str(), 10);
    }
    if (scale > 0) {
      mpz_mul(mpq_numref(big), mpq_numref(big), mpq_denref(big));
      mpz_set_ui(mpq_denref(big), 1);
    }
    if (literal.negative) mpq_neg(big, big);
    mpq_canonicalize(big);
    Shrink(number);
    return number;
  }

  mpq_t value;
};

Rational::Rational(double value) {
  constexpr double kShortWholes = 1e15;  // A whole number below it is its own shortest decimal.
  if (std::abs(value) < kShortWholes && value == static_cast<double>(static_cast<int64_t>(value))) {
    top_.small = static_cast<int64_t>(value);
    return;
  }
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  *this = Parse({text.data(), static_cast<size_t>(end - text.data())}).value();
}

Rational Rational::Binary(double value) {
  Rational number;
  mpq_set_d(Big::Grow(number), value);
  Big::Shrink(number);
  return number;
}

void Rational::CloneBig() {
  auto* const copy = new Big;
  mpq_set(copy->value, top_.big->value);
  top_.big = copy;
}

void Rational::FreeBig() { delete top_.big; }

void Rational::CheckBigSize() const {
  // At 3.3 bits to a digit, whatever passes can be written and read again.
  if (bits() > kMaxDigits * 33 / 10) {
    throw InputError(fmt::format("a number is too long: the limit is about {} digits", kMaxDigits));
  }
}

std::optional<Rational> Rational::Parse(std::string_view text) {
  // Large files are mostly short whole numbers.
  std::string_view rest = text;
  const bool negative = Skip(rest, '-');
  uint64_t whole = 0;
  if (text.size() <= kSmallDigits && !TakeDigits(rest, whole).empty() && rest.empty()) {
    return Rational(static_cast<int64_t>(whole) * (negative ? -1 : 1));
  }
  Literal literal;
  if (!Scan(text, literal)) return std::nullopt;
  if (auto small = SmallValue(literal)) return small;
  if (text.size() > kMaxDigits) {
    throw InputError(fmt::format("a number is too long: the limit is {} digits", kMaxDigits));
  }
  if (std::abs(literal.exponent) > kMaxExponent) {
    throw InputError(fmt::format("the exponent of '{:.40}' is past ±{}", text, kMaxExponent));
  }
  return Big::From(literal);
}

// A quotient of 63 or 64 bits, made odd if a remainder is left, rounds to 53 as the fraction does.
double Rational::ToDouble() const {
  if (bottom_ == 1) return static_cast<double>(top_.small);
  if (!is_big()) {
    if (fits_doubles()) return static_cast<double>(top_.small) / static_cast<double>(bottom_);
    const int shift = 63 + Width(bottom_) - Width(top_.small);
    const UnsignedWide scaled = static_cast<UnsignedWide>(std::abs(top_.small)) << shift;
    const auto quotient = static_cast<uint64_t>(scaled / static_cast<uint64_t>(bottom_));
    const bool inexact = UnsignedWide{quotient} * bottom_ != scaled;
    const double size = std::ldexp(static_cast<double>(quotient | inexact), -shift);
    return top_.small < 0 ? -size : size;
  }
  const mpq_srcptr big = top_.big->value;
  const int64_t shift = 63 + static_cast<int64_t>(mpz_sizeinbase(mpq_denref(big), 2)) -
                        static_cast<int64_t>(mpz_sizeinbase(mpq_numref(big), 2));
  thread_local BigInteger top, bottom;
  mpz_mul_2exp(top.value, mpq_numref(big), std::max<int64_t>(shift, 0));
  mpz_mul_2exp(bottom.value, mpq_denref(big), std::max<int64_t>(-shift, 0));
  mpz_tdiv_qr(top.value, bottom.value, top.value, bottom.value);
  const uint64_t odd = mpz_get_ui(top.value) | (mpz_sgn(bottom.value) != 0 ? 1 : 0);
  return mpq_sgn(big) * std::scalbln(static_cast<double>(odd), -shift);
}

std::string Rational::ToFraction() const {
  if (bottom_ == 1) return fmt::to_string(top_.small);
  Big scratch;
  const mpq_srcptr big = scratch.View(*this);
  const std::string top = Digits(mpq_numref(big));
  return mpz_cmp_ui(mpq_denref(big), 1) == 0 ? top : top + "/" + Digits(mpq_denref(big));
}

std::string Rational::ToString() const {
  if (bottom_ == 1) return ToFraction();
  const auto power = std::ranges::find(kPowersOfTen, bottom_);
  if (power != kPowersOfTen.end()) {
    return WithPoint(fmt::to_string(top_.small), power - kPowersOfTen.begin());
  }
  Big scratch;
  const mpq_srcptr big = scratch.View(*this);
  BigInteger rest, factor;
  mpz_set_ui(factor.value, 5);
  const size_t fives = mpz_remove(rest.value, mpq_denref(big), factor.value);
  const size_t places = std::max<size_t>(fives, mpz_scan1(rest.value, 0));
  if (mpz_popcount(rest.value) != 1 || places > kMaxExponent || bits() > kMaxDigits) {
    return ToFraction();
  }
  mpz_ui_pow_ui(factor.value, 10, places);
  mpz_mul(factor.value, factor.value, mpq_numref(big));
  mpz_divexact(factor.value, factor.value, mpq_denref(big));
  return WithPoint(Digits(factor.value), places);
}

size_t Rational::bits() const {
  if (!is_big()) return Width(top_.small) + Width(bottom_);
  const mpq_srcptr big = top_.big->value;
  return mpz_sizeinbase(mpq_numref(big), 2) + mpz_sizeinbase(mpq_denref(big), 2);
}

Rational& Rational::operator+=(const Rational& other) {
  if (!is_big() && !other.is_big()) {
    // Decimals have denominators that divide one another, and so keep the larger.
    int64_t mine = 1;
    int64_t theirs = 1;
    if (bottom_ != other.bottom_) {
      const auto [less, more] = std::minmax(bottom_, other.bottom_);
      const int64_t shared = more % less == 0 ? less : 1;
      mine = other.bottom_ / shared;
      theirs = bottom_ / shared;
    }
    const Wide top = Wide{top_.small} * mine + Wide{other.top_.small} * theirs;
    if (Fits(top) && Fits(Wide{bottom_} * mine)) {
      top_.small = static_cast<int64_t>(top);
      bottom_ *= mine;
      return *this;
    }
  }
  return Big::Apply(mpq_add, *this, other);
}

Rational& Rational::operator*=(const Rational& other) {
  if (!is_big() && !other.is_big() && Fits(Wide{top_.small} * other.top_.small) &&
      Fits(Wide{bottom_} * other.bottom_)) {
    top_.small *= other.top_.small;
    bottom_ *= other.bottom_;
    return *this;
  }
  return Big::Apply(mpq_mul, *this, other);
}

Rational& Rational::operator/=(const Rational& other) {
  if (other.is_big() || other.top_.small < 0) return Big::Apply(mpq_div, *this, other);
  return *this *= Rational(other.bottom_, other.top_.small);
}

Rational Rational::operator-() const {
  if (!is_big()) return {-top_.small, bottom_};
  Rational negated = *this;
  mpq_neg(negated.top_.big->value, negated.top_.big->value);
  return negated;
}

std::strong_ordering Rational::operator<=>(const Rational& other) const {
  if (!is_big() && !other.is_big()) {
    return Wide{top_.small} * other.bottom_ <=> Wide{other.top_.small} * bottom_;
  }
  thread_local Big scratch;  // At most one of the two needs it.
  return mpq_cmp(scratch.View(*this), scratch.View(other)) <=> 0;
}

StopExactArithmetic::StopExactArithmetic(const std::atomic<bool>& stop)
    : earlier_(std::exchange(stop_flag, &stop)) {}

StopExactArithmetic::~StopExactArithmetic() { stop_flag = earlier_; }

}  // namespace nearnash
