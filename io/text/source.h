// The text of an input file, and messages that point into it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace nearnash::formats {

// Throws InputError if the file cannot be read or is past the size limit. Pipes work too.
std::string ReadBytes(const std::filesystem::path& path);

// In lower case, with its dot.
std::string Extension(const std::filesystem::path& path);

class Source {
 public:
  // Throws InputError for bytes that are not text, or too many. The caller keeps them alive.
  Source(std::string name, std::string_view bytes);
  Source(std::string name, std::shared_ptr<const std::string> bytes);

  const std::string& name() const { return name_; }
  // Without the byte-order mark.
  std::string_view text() const { return text_; }
  // Lets go of the text, so that it is not in memory together with all of the game.
  void Release();

  // Counting from 1. `at` points into the text.
  size_t LineOf(const char* at) const;
  // "name:line: cause", or "name: cause" for line 0.
  std::string Message(size_t line, std::string_view cause) const;
  [[noreturn]] void Fail(size_t line, std::string_view cause) const;

 private:
  std::string name_;
  std::string_view text_;
  std::shared_ptr<const std::string> owner_;
};

// Line ends are LF, CRLF or CR.
size_t CountLineEnds(std::string_view text);
// Removes the first line and its end from `text`, and returns the line.
std::string_view TakeLine(std::string_view& text);

inline constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
// Without the white space at either end, no-break spaces included.
std::string_view Trimmed(std::string_view text);
// Of the ASCII letters.
std::string LowerCase(std::string_view text);
// In Unicode's composed form, so that an accent compares equal however it was stored.
std::string Composed(std::string_view text);
// The start of a user's text, in quotes and safe to print.
std::string Quoted(std::string_view text);

}  // namespace nearnash::formats
