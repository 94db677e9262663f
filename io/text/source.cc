#include "io/text/source.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "engine/base/huge_pages.h"
#include "engine/base/limits.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

void CheckFileSize(std::string_view name, size_t bytes) {
  if (bytes > kMaxFileBytes) {
    throw InputError(
        fmt::format("{}: the file is too large: the limit is {} bytes", name, kMaxFileBytes));
  }
}

[[noreturn]] void FailToRead(const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(fmt::format("{}: cannot be read: {}", path.string(), cause));
}

bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::string ReadBytes(const std::filesystem::path& path) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) FailToRead(path);
  std::error_code unknown;
  const size_t expected = std::filesystem::file_size(path, unknown);
  if (!unknown) CheckFileSize(path.string(), expected);

  constexpr size_t kPipeChunk = 1 << 16;
  std::string bytes;
  if (!unknown) ReserveHuge(bytes, expected + 1);
  for (size_t chunk = unknown ? kPipeChunk : expected + 1; !std::feof(file.get());
       chunk = kPipeChunk) {
    const size_t held = bytes.size();
    bytes.resize(held + chunk);
    bytes.resize(held + std::fread(bytes.data() + held, 1, chunk, file.get()));
    if (std::ferror(file.get()) != 0) FailToRead(path);
    CheckFileSize(path.string(), bytes.size());
  }
  return bytes;
}

std::string Extension(const std::filesystem::path& path) {
  return LowerCase(path.extension().string());
}

Source::Source(std::string name, std::string_view bytes) : name_(std::move(name)), text_(bytes) {
  CheckFileSize(name_, bytes.size());
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  if (const size_t nul = text_.find('\0'); nul != std::string_view::npos) {
    Fail(LineOf(text_.data() + nul),
         "the file has a NUL byte, as UTF-16 and workbooks do; save it as UTF-8 text, or read a "
         "workbook with nearnash.load in Python");
  }
}

Source::Source(std::string name, std::shared_ptr<const std::string> bytes)
    : Source(std::move(name), *bytes) {
  owner_ = std::move(bytes);
}

void Source::Release() {
  text_ = {};
  owner_.reset();
}

size_t Source::LineOf(const char* at) const {
  return 1 + CountLineEnds(text_.substr(0, at - text_.data()));
}

std::string Source::Message(size_t line, std::string_view cause) const {
  return Printable(line == 0 ? fmt::format("{}: {}", name_, cause)
                             : fmt::format("{}:{}: {}", name_, line, cause));
}

void Source::Fail(size_t line, std::string_view cause) const {
  throw InputError(Message(line, cause));
}

size_t CountLineEnds(std::string_view text) {
  size_t count = 0;
  char before = 0;
  for (const char c : text) {
    count += c == '\r' || (c == '\n' && before != '\r');
    before = c;
  }
  return count;
}

std::string_view TakeLine(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line = text.substr(0, end - text.begin());
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::string_view Trimmed(std::string_view text) {
  while (!text.empty()) {
    if (IsSpace(text.front())) {
      text.remove_prefix(1);
    } else if (IsSpace(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string Composed(std::string_view text) {
  // Putting a run of accents in order takes quadratic time, and no real label is this long.
  constexpr size_t kLongest = 1000;
  utf8proc_uint8_t* composed = nullptr;
  const bool ascii = std::ranges::all_of(text, [](uint8_t c) { return c < 0x80; });
  if (ascii || text.size() > kLongest ||
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &composed, utf8proc_option_t(UTF8PROC_STABLE | UTF8PROC_COMPOSE)) < 0) {
    return std::string(text);
  }
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(composed, std::free);
  return reinterpret_cast<const char*>(composed);
}

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 40;
  return fmt::format("'{}{}'", Printable(text.substr(0, kShown)), text.size() > kShown ? "…" : "");
}

}  // namespace nearnash::formats
