#include "io/csv/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/csv/cells.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

// RFC 4180, but spaces may surround a quoted cell and a bare cell may hold a quote, as in 12" tray.
// Numbers in brackets are one cell without quotes. The separator ' ' stands for any run of blanks.
class Splitter {
 public:
  Splitter(const Source& source, std::string_view text, char separator, size_t line)
      : source_(source), rest_(text), separator_(separator), line_(line) {}

  bool done() const { return rest_.empty(); }
  size_t line() const { return line_; }

  // Good until the next call.
  std::string_view TakeCell() {
    while (!done() && IsBlank(rest_[0]) && (separator_ == ' ' || rest_[0] != separator_)) Take(1);
    if (!rest_.starts_with('"')) return TakeBare();
    cell_.clear();
    while (true) {
      Take(1);
      const size_t close = rest_.find('"');
      if (close == rest_.npos) source_.Fail(line_, "a quote is still open at the end of file");
      cell_ += Take(close);
      Take(1);
      if (!rest_.starts_with('"')) break;
      cell_ += '"';
    }
    line_ += CountLineEnds(cell_);
    if (const std::string_view after = Trimmed(TakeBare()); !after.empty()) {
      source_.Fail(line_, fmt::format("found {} after a closing quote", Quoted(after)));
    }
    return cell_;
  }

  // Takes what ends a cell.
  bool ContinuesRow() {
    if (!done() && Separates(rest_[0])) return !Take(1).empty();
    TakeLine(rest_);
    ++line_;
    return false;
  }

 private:
  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  static bool IsBlank(char c) { return c == ' ' || c == '\t'; }
  bool Separates(char c) const { return c == separator_ || (separator_ == ' ' && c == '\t'); }

  std::string_view TakeBare() {
    size_t size = 0;
    if (rest_.starts_with('(') || rest_.starts_with('[')) {
      const size_t close = rest_.find_first_of("()[]\r\n", 1);
      if (close != rest_.npos && IsPair(rest_.substr(0, close + 1))) size = close;
    }
    const auto ends = [&](char c) { return Separates(c) || c == '\n' || c == '\r'; };
    return Take(std::find_if(rest_.begin() + size, rest_.end(), ends) - rest_.begin());
  }

  const Source& source_;
  std::string_view rest_;
  char separator_;
  size_t line_;
  std::string cell_;
};

// How many of the first rows the separator divides. The very first may be a title with its own
// punctuation, and so counts for less than any other.
size_t DividedRows(const Source& source, std::string_view text, char separator) {
  constexpr size_t kSampleRows = 20;
  Splitter splitter(source, text, separator, 1);
  size_t first = 0;
  size_t later = 0;
  try {
    for (size_t row = 0; row < kSampleRows && !splitter.done();) {
      bool filled = !Trimmed(splitter.TakeCell()).empty();
      bool divided = false;
      for (; splitter.ContinuesRow(); divided = true) filled |= !splitter.TakeCell().empty();
      if (filled) (row++ == 0 ? first : later) += divided;
    }
  } catch (const InputError&) {
    return later;  // Quotes go wrong with another separator than the file's.
  }
  return later > 0 ? later + 1 : first;
}

}  // namespace

std::string Separators(const Source& source, std::string_view text) {
  std::string separators;
  size_t most = 1;
  // In this order, since a file may hold the later ones inside its cells without quotes.
  for (const char separator : {'\t', ';', ','}) {
    const size_t rows = DividedRows(source, text, separator);
    if (rows < most) continue;
    if (rows > std::exchange(most, rows)) separators.clear();
    separators += separator;
  }
  return !separators.empty() ? separators : DividedRows(source, text, ' ') > 1 ? " " : ",";
}

Sheet::Sheet(const Source& source, std::string_view text, char separator, size_t first_line)
    : source_(source), separator_(separator) {
  Splitter splitter(source, text, separator, first_line);
  while (!splitter.done()) {
    const auto first = static_cast<Index>(cells_.size());
    const auto line = static_cast<Index>(splitter.line());
    size_t blanks = 0;  // Stored only once a filled cell follows them.
    do {
      const std::string_view cell = Trimmed(splitter.TakeCell());
      if (cell.empty()) {
        ++blanks;
        continue;
      }
      for (; blanks > 0; --blanks) cells_.Add("");
      cells_.Add(cell);
    } while (splitter.ContinuesRow());
    const auto width = static_cast<Index>(cells_.size() - first);
    if (width > 0) rows_.push_back({first, width, line});
  }
  Measure();
}

void Sheet::DropRows(size_t count) {
  rows_.erase(rows_.begin(), rows_.begin() + static_cast<ptrdiff_t>(count));
  Measure();
}

void Sheet::DropFirstColumn() {
  std::erase_if(rows_, [&](const Row& row) { return row.width == margin_ + 1; });
  ++margin_;
  --columns_;
}

void Sheet::IndentFirstRow() {
  Row& row = rows_[0];
  const Index old = std::exchange(row.first, static_cast<Index>(cells_.size()));
  cells_.Add("");
  for (Index k = 0; k < row.width; ++k) cells_.Add(std::string(cells_[old + k]));
  ++row.width;
}

void Sheet::Measure() {
  size_t widest = 0;
  margin_ = rows_.empty() ? 0 : rows_[0].width;
  for (const Row& row : rows_) {
    size_t blanks = 0;
    while (blanks < margin_ && cells_[row.first + blanks].empty()) ++blanks;
    margin_ = blanks;
    widest = std::max<size_t>(widest, row.width);
  }
  columns_ = widest - margin_;
}

void Sheet::Fail(size_t row, std::string_view cause) const { source_.Fail(line(row), cause); }

}  // namespace nearnash::formats
