#include "io/formats/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/base/limits.h"
#include "engine/base/parse.h"

namespace nearnash::formats {
namespace {

enum Kind : uint8_t { kWord, kSpace, kBrace, kQuote, kMaybeSpace };

constexpr auto kKinds = [] {
  std::array<Kind, 256> kinds{};
  for (const char c : std::string_view(" \t\n\v\f\r,")) kinds[c] = kSpace;
  kinds['{'] = kinds['}'] = kBrace;
  kinds['"'] = kQuote;
  kinds[static_cast<uint8_t>(kNoBreakSpace[0])] = kMaybeSpace;
  return kinds;
}();

Kind KindAt(const char* at) { return kKinds[static_cast<uint8_t>(*at)]; }

bool NoBreakSpaceAt(const char* at, const char* end) {
  return KindAt(at) == kMaybeSpace && at + 1 != end && at[1] == kNoBreakSpace[1];
}

// A quote that is never closed is a token by itself.
const char* LabelEnd(const char* open, const char* end) {
  for (const char* quote = open + 1; quote != end; ++quote) {
    if (*quote != '"') quote = static_cast<const char*>(std::memchr(quote, '"', end - quote));
    if (quote == nullptr) break;
    // Backslashes escape each other in pairs.
    const char* escapes = quote;
    while (escapes[-1] == '\\') --escapes;
    if ((quote - escapes) % 2 == 0) return quote + 1;
  }
  return open + 1;
}

const char* TokenEnd(const char* at, const char* end) {
  const char* next = at + 1;
  if (KindAt(at) == kBrace) return next;
  if (KindAt(at) == kQuote) return LabelEnd(at, end);
  while (next != end &&
         (KindAt(next) == kWord || (KindAt(next) == kMaybeSpace && !NoBreakSpaceAt(next, end)))) {
    ++next;
  }
  return next;
}

}  // namespace

Tokens::Tokens(std::string_view text)
    : end_(text.data() + text.size()), blamed_(text.data()), token_(text.substr(0, 0)) {
  Take();
}

std::string_view Tokens::Take() {
  const std::string_view taken = token_;
  blamed_ = taken.data();
  const char* at = taken.data() + taken.size();
  for (; at != end_; ++at) {
    if (KindAt(at) == kSpace) continue;
    if (!NoBreakSpaceAt(at, end_)) break;
    ++at;
  }
  token_ = std::string_view(at, at == end_ ? 0 : TokenEnd(at, end_) - at);
  return taken;
}

void Tokens::Reject(std::string_view wanted) {
  if (!AtEnd()) blamed_ = token_.data();
  const std::string found = AtEnd()   ? "the end of file"
                            : At('"') ? "a quote that is still open at the end of file"
                                      : Quoted(token_);
  throw InputError(fmt::format("expected {}, found {}", wanted, found));
}

std::string_view Tokens::RawLabel() {
  if (!AtLabel()) return {};
  const std::string_view quoted = Take();
  return quoted.substr(1, quoted.size() - 2);
}

std::string Tokens::Label() { return Unescaped(RawLabel()); }

void Tokens::RawLabels(std::vector<std::string_view>& labels) {
  Expect('{', "'{' and quoted names");
  labels.clear();
  while (AtLabel()) {
    if (labels.size() == kMaxNodes) Reject(fmt::format("at most {} names", kMaxNodes));
    labels.push_back(RawLabel());
  }
  Expect('}', "a quoted name or '}'");
}

std::vector<std::string> Tokens::LabelList() {
  std::vector<std::string_view> raw;
  RawLabels(raw);
  std::vector<std::string> labels(raw.size());
  std::ranges::transform(raw, labels.begin(), Unescaped);
  return labels;
}

uint64_t Tokens::Integer(std::string_view wanted, uint64_t lowest, uint64_t highest) {
  const std::optional<uint64_t> value = ParseNumber<uint64_t>(token_);
  if (!value || *value < lowest || *value > highest) Reject(wanted);
  Take();
  return *value;
}

Rational Tokens::Number(std::string_view what) {
  if (!AtEnd()) blamed_ = token_.data();
  std::optional<Rational> number = Rational::Parse(token_);
  if (!number) Reject(fmt::format("a finite number as {}", what));
  Take();
  return std::move(*number);
}

void Tokens::Payoffs(std::span<Rational> payoffs) {
  size_t found = 0;
  for (; !Accept('}'); ++found) payoffs[std::min(found, payoffs.size() - 1)] = Number("a payoff");
  if (found != payoffs.size()) {
    throw InputError(fmt::format("expected {} payoffs, found {}", payoffs.size(), found));
  }
}

bool HasEscapes(std::string_view raw) {
  return std::ranges::any_of(raw, [](char c) { return c == '\\' || c == '\r'; });
}

bool EndsInBackslash(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1).ends_with('\\');
}

std::string Unescaped(std::string_view raw) {
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at) {
    const std::string_view two = raw.substr(at, 2);
    if (two == "\\\"" || two == "\\\\" || two == "\r\n") ++at;
    text += raw[at] == '\r' ? '\n' : raw[at];
  }
  if (text.ends_with(' ') && EndsInBackslash(text)) text.pop_back();
  return text;
}

Header ReadHeader(Tokens& tokens, char version) {
  tokens.Take();
  tokens.Expect(version, fmt::format("the version {}", version));
  if (!tokens.Accept('R')) tokens.Expect('D', "R or D");
  Header header;
  header.title = tokens.Label();
  header.players = tokens.LabelList();
  if (header.players.empty()) throw InputError("the game has no players");
  if (header.players.size() > kMaxPlayers) {
    throw InputError(fmt::format("the game is too large: the limit is {} players", kMaxPlayers));
  }
  return header;
}

}  // namespace nearnash::formats
