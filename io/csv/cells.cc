#include "io/csv/cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "engine/base/error.h"

namespace nearnash::formats {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// For telling cells apart, a number past the limits is no number; reading it gives the cause.
std::optional<Rational> Quietly(std::string_view text) {
  try {
    return Rational::Parse(text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string Without(std::string_view text, char mark) {
  std::string rest(text);
  std::erase(rest, mark);
  return rest;
}

// With a point as the decimal mark, and nothing between the thousands.
std::string Plain(std::string_view text, Comma comma, bool comma_given) {
  if (comma != Comma::kDecimal && GroupsThousands(text, ',')) return Without(text, ',');
  if (comma == Comma::kThousands) return std::string(text);
  const bool grouped = (comma_given || text.find(',') != kNowhere) && GroupsThousands(text, '.');
  std::string plain = grouped ? Without(text, '.') : std::string(text);
  std::ranges::replace(plain, ',', '.');
  return plain;
}

// Like 1,234 or 1.234, and unlike 1,234.5 or 1,234,567.
bool CouldBeEither(std::string_view text, char mark) {
  return text.size() > 4 && text.find_first_of(".,") == text.size() - 4 &&
         GroupsThousands(text, mark);
}

}  // namespace

std::string_view Unbracketed(std::string_view text) {
  return text.starts_with('(') && text.ends_with(')') ? text.substr(1, text.size() - 2) : text;
}

bool GroupsThousands(std::string_view text, char mark) {
  for (const std::string_view sign : {"-", "+", "−"}) {
    if (text.starts_with(sign)) text.remove_prefix(sign.size());
  }
  text = text.substr(0, text.find(mark == ',' ? '.' : ','));
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (size_t at = 0; at < text.size(); ++at) {
    if ((text.size() - at) % 4 == 0 ? text[at] != mark : !IsDigit(text[at])) return false;
  }
  return true;
}

bool IsName(std::string_view text) {
  constexpr std::array<std::string_view, 15> kNoValue = {
      "nan",  "-nan", "inf",     "-inf",    "+inf",  "infinity", "-infinity", "n/a",
      "null", "#n/a", "#div/0!", "#value!", "#ref!", "#name?",   "#num!"};
  if (std::ranges::find(kNoValue, LowerCase(text)) != kNoValue.end()) return false;
  if (std::ranges::none_of(text, IsDigit)) return !text.empty();
  // What people put around digits: signs, brackets, currencies, exponents and the like.
  constexpr std::array<std::string_view, 6> kWideMarks = {"−", "–", "€", "£", "¥", kNoBreakSpace};
  constexpr std::string_view kMarks = "0123456789+-.,;/()%$' ";
  for (size_t at = 0; at < text.size();) {
    const auto wide = std::ranges::find_if(
        kWideMarks, [&](std::string_view mark) { return text.substr(at).starts_with(mark); });
    const bool exponent = (text[at] == 'e' || text[at] == 'E') && at > 0 && at + 1 < text.size();
    if (wide == kWideMarks.end() && !exponent && kMarks.find(text[at]) == kNowhere) return true;
    at += wide == kWideMarks.end() ? 1 : wide->size();
  }
  return false;
}

CellReader::CellReader(const Sheet& sheet, const Layout& layout)
    : sheet_(sheet),
      comma_(layout.comma.value_or(sheet.separator() == ';' ? Comma::kDecimal : Comma::kUnknown)),
      comma_given_(layout.comma.has_value()),
      pairs_given_(layout.pairs == true) {}

std::optional<Rational> CellReader::Peek(std::string_view text) const {
  return Quietly(Plain(text, comma_, comma_given_));
}

std::optional<CellReader::Pair> CellReader::Split(std::string_view text) const {
  const bool bracketed = Unbracketed(text) != text;
  text = Unbracketed(text);
  size_t at = text.find(';');
  if (at == kNowhere) at = text.find(", ");
  if (at == kNowhere) {
    at = text.find(',');
    if (at == kNowhere || at != text.rfind(',')) return std::nullopt;
    // Accountants write a negative number as (3,000).
    const bool one = !bracketed || (comma_ == Comma::kThousands && GroupsThousands(text, ','));
    if (comma_ != Comma::kUnknown && one && !pairs_given_ && Peek(text)) return std::nullopt;
  }
  return Pair(Trimmed(text.substr(0, at)), Trimmed(text.substr(at + 1)));
}

bool CellReader::IsPair(std::string_view text) const {
  const std::optional<Pair> halves = Split(text);
  return halves && Peek(halves->first) && Peek(halves->second);
}

Rational CellReader::Read(size_t row, size_t column, std::string_view text,
                          std::string_view advice) {
  std::optional<Rational> number;
  try {
    if (!comma_given_) number = Rational::Parse(text);
    if (!number) number = Rational::Parse(Plain(text, comma_, comma_given_));
  } catch (const InputError& error) {
    sheet_.Fail(row, column, error.what());
  }
  if (!number) {
    const std::string found = text.empty() ? "nothing" : Quoted(text);
    if (Peek(Unbracketed(text))) advice = "; if it is negative, write it with a minus sign";
    sheet_.Fail(row, column, fmt::format("expected a finite number, found {}{}", found, advice));
  }
  if (!comma_given_) CheckMarks(row, column, text);
  return std::move(*number);
}

void CellReader::CheckPoints() const {
  if (sheet_.separator() != ';' || !dotted_ || saw_decimal_point_) return;
  sheet_.Fail(dotted_->first, dotted_->second,
              fmt::format("{} is ambiguous in a semicolon file: its point may separate thousands "
                          "(--layout decimal-comma) or be the decimal mark (--layout thousands, "
                          "which leaves that job to commas)",
                          Quoted(sheet_.at(dotted_->first, dotted_->second))));
}

void CellReader::CheckMarks(size_t row, size_t column, std::string_view text) {
  if (text.find(',') != kNowhere) {
    if (comma_ == Comma::kUnknown && CouldBeEither(text, ',')) {
      sheet_.Fail(row, column,
                  fmt::format("{} is ambiguous: its comma may separate thousands (--layout "
                              "thousands) or be the decimal mark (--layout decimal-comma)",
                              Quoted(text)));
    }
    if (comma_ == Comma::kDecimal || !GroupsThousands(text, ',')) saw_decimal_comma_ = true;
  } else if (CouldBeEither(text, '.')) {
    if (!dotted_) dotted_ = {row, column};
  } else if (!saw_decimal_point_) {
    saw_decimal_point_ = text.find('.') != kNowhere;
  }
  if (saw_decimal_comma_ && dotted_) {
    sheet_.Fail(dotted_->first, dotted_->second,
                fmt::format("{} is ambiguous among numbers with decimal commas: its point may "
                            "separate thousands (--layout decimal-comma) or be a decimal mark too "
                            "(then write a comma)",
                            Quoted(sheet_.at(dotted_->first, dotted_->second))));
  }
}

}  // namespace nearnash::formats
