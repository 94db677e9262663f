#include "io/csv/cells.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <string>

#include "io/text/source.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kNarrowSpace = "\u202f";  // Between thousands, in French.

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

std::string_view Unbracketed(std::string_view text) {
  const bool enclosed = (text.starts_with('(') && text.ends_with(')')) ||
                        (text.starts_with('[') && text.ends_with(']'));
  return enclosed ? Trimmed(text.substr(1, text.size() - 2)) : text;
}

bool GroupsThousands(std::string_view text, char mark) {
  if (std::ranges::find(text, mark) == text.end()) return false;
  for (const std::string_view sign : {"-", "+", "−"}) {
    if (text.starts_with(sign)) text.remove_prefix(sign.size());
  }
  text = text.substr(0, text.find_first_of(mark == ',' ? "." : mark == '.' ? "," : ".,"));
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
  constexpr std::array<std::string_view, 7> kWideMarks = {"−", "–",           "€",         "£",
                                                          "¥", kNoBreakSpace, kNarrowSpace};
  constexpr std::string_view kMarks = "0123456789+-.,;/()[]%$' ";
  for (size_t at = 0; at < text.size();) {
    const auto wide = std::ranges::find_if(
        kWideMarks, [&](std::string_view mark) { return text.substr(at).starts_with(mark); });
    const bool exponent = (text[at] == 'e' || text[at] == 'E') && at > 0 && at + 1 < text.size();
    if (wide == kWideMarks.end() && !exponent && kMarks.find(text[at]) == kNowhere) return true;
    at += wide == kWideMarks.end() ? 1 : wide->size();
  }
  return false;
}

std::optional<Rational> AnyNumber(std::string_view text) {
  try {
    std::optional<Rational> number = NumberWith(DecimalMark::kPoint, text);
    return number ? number : NumberWith(DecimalMark::kComma, text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<std::pair<std::string_view, std::string_view>> Halves(std::string_view text) {
  text = Unbracketed(text);
  // In this order, since the halves may hold the later ones.
  for (const std::string_view between : {";", ", ", " ,", " ", "\t", ","}) {
    const size_t at = text.find(between);
    if (at == kNowhere) continue;
    if (between == "," && at != text.rfind(',')) break;
    return std::pair(Trimmed(text.substr(0, at)), Trimmed(text.substr(at + between.size())));
  }
  return std::nullopt;
}

bool IsPair(std::string_view text) {
  const auto halves = Halves(text);
  return halves && AnyNumber(halves->first) && AnyNumber(halves->second);
}

std::optional<Rational> NumberWith(DecimalMark mark, std::string_view text) {
  const char between_thousands = mark == DecimalMark::kPoint ? ',' : '.';
  std::string plain(text);
  for (const std::string_view space : {kNoBreakSpace, kNarrowSpace}) {
    if (std::ranges::count(text, space[0]) > 0) boost::replace_all(plain, space, " ");
  }
  for (const char separator : {' ', between_thousands}) {
    if (GroupsThousands(plain, separator)) std::erase(plain, separator);
  }
  if (mark == DecimalMark::kComma) std::ranges::replace(plain, ',', '.');
  return Rational::Parse(plain);
}

}  // namespace nearnash::formats
