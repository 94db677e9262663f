// The words of a rule's text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nearnash {

struct RuleToken {
  enum class Kind { kName, kNumber, kSymbol, kEndOfLine, kEndOfText };

  Kind kind = Kind::kEndOfText;
  std::string_view text;
  size_t line = 1;
  size_t column = 1;

  // For a message.
  std::string Quoted() const;
};

// Reads one token ahead. Comments are dropped, and so are line ends between parentheses.
class RuleTokens {
 public:
  // `origin` names the text in messages.
  RuleTokens(std::string_view text, std::string_view origin);

  const RuleToken& next() const { return next_; }
  RuleToken Take();
  // Takes the next token if it is that name or symbol.
  bool Accept(std::string_view text);
  void Expect(std::string_view text);
  // Throws InputError, as "origin:line:column: cause".
  [[noreturn]] void Refuse(const RuleToken& token, std::string_view cause) const;

 private:
  void SkipSpace();
  void TakeLineEnd();
  RuleToken Scan();

  std::string_view rest_;
  std::string_view origin_;
  const char* line_start_;
  size_t line_ = 1;
  int open_parentheses_ = 0;
  RuleToken next_;
};

}  // namespace nearnash
