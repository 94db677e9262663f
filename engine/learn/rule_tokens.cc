#include "engine/learn/rule_tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr std::array<std::string_view, 9> kTwoCharacterSymbols = {"<=", ">=", "==", "!=", "**",
                                                                  "+=", "-=", "*=", "/="};
constexpr std::string_view kOneCharacterSymbols = "+-*/^()<>=,";
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameCharacters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // Text copied from a page often has it.

bool StartsWithOneOf(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text[0]) != characters.npos;
}

// Letters count, so that "2x" is one bad number and not a number and then a name.
size_t NumberLength(std::string_view text) {
  size_t length = 1;
  while (StartsWithOneOf(text.substr(length), kNameCharacters) ||
         StartsWithOneOf(text.substr(length), ".") ||
         (StartsWithOneOf(text.substr(length), "+-") &&
          StartsWithOneOf(text.substr(length - 1), "eE"))) {
    ++length;
  }
  return length;
}

}  // namespace

std::string RuleToken::Quoted() const {
  constexpr size_t kMostShown = 40;
  if (kind == Kind::kEndOfLine) return "the end of the line";
  if (kind == Kind::kEndOfText) return "the end of the rule";
  return fmt::format("'{}'", text.substr(0, kMostShown));
}

RuleTokens::RuleTokens(std::string_view text, std::string_view origin)
    : rest_(text), origin_(origin), line_start_(text.data()), next_(Scan()) {}

RuleToken RuleTokens::Take() { return std::exchange(next_, Scan()); }

bool RuleTokens::Accept(std::string_view text) {
  if (next_.text != text) return false;
  Take();
  return true;
}

void RuleTokens::Expect(std::string_view text) {
  if (!Accept(text)) Refuse(next_, fmt::format("expected '{}', not {}", text, next_.Quoted()));
}

void RuleTokens::Refuse(const RuleToken& token, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}:{}: {}", origin_, token.line, token.column, cause));
}

void RuleTokens::TakeLineEnd() {
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  line_start_ = rest_.data();
  ++line_;
}

void RuleTokens::SkipSpace() {
  while (true) {
    if (StartsWithOneOf(rest_, " \t")) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with(kNoBreakSpace)) {
      rest_.remove_prefix(kNoBreakSpace.size());
      ++line_start_;  // Its two bytes are one column.
    } else if (rest_.starts_with('#')) {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (open_parentheses_ > 0 && StartsWithOneOf(rest_, "\r\n")) {
      TakeLineEnd();
    } else {
      return;
    }
  }
}

RuleToken RuleTokens::Scan() {
  using Kind = RuleToken::Kind;
  SkipSpace();
  RuleToken token{.line = line_, .column = static_cast<size_t>(rest_.data() - line_start_) + 1};
  if (rest_.empty()) return token;
  if (StartsWithOneOf(rest_, "\r\n")) {
    TakeLineEnd();
    token.kind = Kind::kEndOfLine;
    return token;
  }
  size_t length = 1;
  token.kind = Kind::kSymbol;
  if (rest_[0] == ';') {
    token.kind = Kind::kEndOfLine;
  } else if (StartsWithOneOf(rest_, kDigits) || rest_[0] == '.') {
    token.kind = Kind::kNumber;
    length = NumberLength(rest_);
  } else if (StartsWithOneOf(rest_, kNameCharacters)) {
    token.kind = Kind::kName;
    length = std::min(rest_.find_first_not_of(kNameCharacters), rest_.size());
  } else if (std::ranges::count(kTwoCharacterSymbols, rest_.substr(0, 2)) > 0) {
    length = 2;
  } else if (!StartsWithOneOf(rest_, kOneCharacterSymbols)) {
    const bool printable = rest_[0] > ' ' && rest_[0] <= '~';
    Refuse(token, printable ? fmt::format("'{}' has no meaning in a rule", rest_[0])
                            : "outside comments, a rule is written in ASCII characters");
  }
  token.text = rest_.substr(0, length);
  rest_.remove_prefix(length);
  if (token.text == "(") ++open_parentheses_;
  if (token.text == ")") --open_parentheses_;
  return token;
}

}  // namespace nearnash
