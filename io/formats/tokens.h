// The tokens of .efg and .nfg files.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/rational.h"
#include "io/text/source.h"
#include "nearnash/error.h"

namespace nearnash::formats {

// A stream with one token of look-ahead. Commas count as white space. Errors are InputErrors that
// give the cause alone; blamed() then points at the place.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  // The next token as it is written, and empty at the end.
  std::string_view peek() const { return token_; }
  bool At(char c) const { return token_.size() == 1 && token_[0] == c; }
  bool AtLabel() const { return token_.size() > 1 && token_[0] == '"'; }
  bool AtEnd() const { return token_.empty(); }
  // The bytes from the next token on.
  size_t remaining() const { return end_ - token_.data(); }
  const char* blamed() const { return blamed_; }

  std::string_view Take();
  bool Accept(char c) { return At(c) && !Take().empty(); }
  void Expect(char c, std::string_view wanted) {
    if (!Accept(c)) Reject(wanted);
  }
  // Throws "expected WANTED, found ..." at the next token.
  [[noreturn]] void Reject(std::string_view wanted);

  // The next string as it is written between its quotes; empty if the next token is no string.
  std::string_view RawLabel();
  std::string Label();
  // { "label" ... }
  void RawLabels(std::vector<std::string_view>& labels);
  std::vector<std::string> LabelList();

  uint64_t Integer(std::string_view wanted, uint64_t lowest = 0,
                   uint64_t highest = std::numeric_limits<int64_t>::max());
  Rational Number(std::string_view what);
  // The payoffs that follow a '{', and the '}'.
  void Payoffs(std::span<Rational> payoffs);

 private:
  const char* end_;
  const char* blamed_;
  std::string_view token_;
};

// Whether a raw label differs from its text.
bool HasEscapes(std::string_view raw);
// Apart from spaces. Gambit would take the closing quote after any backslash for an escaped one, so
// such a string is written with one more space, and read with one less.
bool EndsInBackslash(std::string_view text);
// Resolves \" and \\, and turns CRLF and CR into LF.
std::string Unescaped(std::string_view raw);

struct Header {
  std::string title;
  std::vector<std::string> players;
};

// What follows the word EFG or NFG, up to the end of the players' names.
Header ReadHeader(Tokens& tokens, char version);

// Returns read(tokens), and adds the file and the line to any InputError.
template <class Read>
auto ReadTokens(const Source& source, Read&& read) {
  Tokens tokens(source.text());
  try {
    return read(tokens);
  } catch (const InputError& error) {
    source.Fail(source.LineOf(tokens.blamed()), error.what());
  }
}

}  // namespace nearnash::formats
