#include "io/csv/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace nearnash::formats {
namespace {

// RFC 4180, but spaces may surround a quoted cell and a bare cell may hold a quote, as in 12" tray.
class Splitter {
 public:
  Splitter(const Source& source, std::string_view text, char separator, size_t line)
      : source_(source), rest_(text), separator_(separator), line_(line) {}

  bool done() const { return rest_.empty(); }
  size_t line() const { return line_; }

  // Good until the next call.
  std::string_view TakeCell() {
    while (!done() && rest_[0] != separator_ && (rest_[0] == ' ' || rest_[0] == '\t')) Take(1);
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
    if (rest_.starts_with(separator_)) return !Take(1).empty();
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

  std::string_view TakeBare() {
    const auto ends = [&](char c) { return c == separator_ || c == '\n' || c == '\r'; };
    return Take(std::ranges::find_if(rest_, ends) - rest_.begin());
  }

  const Source& source_;
  std::string_view rest_;
  char separator_;
  size_t line_;
  std::string cell_;
};

// In this order, since a file may hold the later ones inside its cells without quotes.
constexpr std::string_view kChoices = "\t;,";
using Counts = std::array<size_t, kChoices.size()>;

// Of the separators outside quotes, on each of the first lines that are not blank.
std::vector<Counts> CountSeparators(std::string_view text) {
  constexpr size_t kSampleLines = 200;
  std::vector<Counts> lines;
  bool quoted = false;
  while (lines.size() < kSampleLines && !text.empty()) {
    Counts counts{};
    bool filled = false;
    char before = ',';
    for (const char c : TakeLine(text)) {
      const size_t choice = kChoices.find(c);
      if (c == '"') {
        // A quote opens only at the start of a cell, or as the second of a doubled pair.
        quoted = !quoted && (before == '"' || kChoices.find(before) != std::string_view::npos);
      } else if (choice == std::string_view::npos) {
        filled = filled || c != ' ';
      } else if (!quoted) {
        ++counts[choice];
      }
      if (c != ' ') before = c;
    }
    if (filled) lines.push_back(counts);
  }
  return lines;
}

}  // namespace

std::string Separators(std::string_view text) {
  std::vector<Counts> lines = CountSeparators(text);
  // Commas in the first line are a title's punctuation if the second line has another number of
  // them, or more semicolons than its cells could hold as pairs.
  if (lines.size() > 1) {
    const auto [tabs, semicolons, commas] = lines[1];
    const bool unlike = commas > 0 && lines[0].back() != commas;
    if (unlike || tabs + semicolons > commas + 1) lines[0].back() = 0;
  }
  Counts votes{};
  for (const Counts& counts : lines) {
    for (size_t i = 0; i < votes.size(); ++i) votes[i] += counts[i] > 0;
  }
  const size_t most = std::ranges::max(votes);
  if (most == 0) return ",";
  std::string separators;
  for (size_t i = 0; i < votes.size(); ++i) {
    if (votes[i] == most) separators += kChoices[i];
  }
  return separators;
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

void Sheet::Fail(size_t row, size_t column, std::string_view cause) const {
  Fail(row, fmt::format("column {}: {}", margin_ + column + 1, cause));
}

}  // namespace nearnash::formats
