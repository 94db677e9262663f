#include "io/text/table.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <utf8proc.h>
#include <boost/locale/utf.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <stdexcept>

#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr size_t kFlushBytes = 1 << 16;

// Most text is all such letters, which take one cell of a terminal and are never escaped here.
bool IsPlain(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

// Copies text by code point. `escape` returns a code point's replacement, or nothing to keep it.
template <class Escape>
std::string Transcribe(std::string_view text, Escape escape) {
  namespace utf = boost::locale::utf;
  if (IsPlain(text)) return std::string(text);
  std::string copy;
  copy.reserve(text.size());
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    if (code == utf::illegal || code == utf::incomplete) {
      copy += "\uFFFD";
      next = start + 1;
    } else if (const std::string escaped = escape(code); !escaped.empty()) {
      copy += escaped;
    } else {
      copy.append(start, next);
    }
  }
  return copy;
}

std::string EscapeControl(uint32_t code) {
  if (code < 0x20 || (code >= 0x7f && code < 0xa0)) return fmt::format("\\x{:02x}", code);
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return breaks_or_reorders ? fmt::format("\\u{:04x}", code) : "";
}

std::string JsonString(std::string_view text) {
  const auto escape = [](uint32_t code) -> std::string {
    if (code == '"' || code == '\\') return {'\\', static_cast<char>(code)};
    return EscapeControl(code).empty() ? "" : fmt::format("\\u{:04x}", code);
  };
  return '"' + Transcribe(text, escape) + '"';
}

// An underscore that runs on into a word cannot close emphasis, so solvers' names stay as typed.
std::string Markdown(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*[]<>|~&$#!";
  std::string escaped;
  char last = ' ';
  const std::string printable = Printable(text);
  for (size_t i = 0; i < printable.size(); last = printable[i++]) {
    const char c = printable[i];
    const bool inside_word = last != ' ' && std::isalnum(static_cast<uint8_t>(printable[i + 1]));
    if (kMarkup.find(c) != std::string_view::npos || (c == '_' && !inside_word)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// Leading apostrophes are skipped too, so that guarding can be undone without doubt.
bool LooksLikeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

std::string Shortest(double number) { return fmt::format(FMT_COMPILE("{}"), number); }

std::string Rounded(double number, Digits digits) {
  switch (digits) {
    case Digits::kSix:
      return fmt::format("{:.6g}", number);
    case Digits::kThree:
      return std::abs(number) >= 100 && std::abs(number) < 1e6 ? fmt::format("{:.0f}", number)
                                                               : fmt::format("{:.3g}", number);
    case Digits::kPercent:
      return fmt::format("{:.1f}%", 100 * number);
    case Digits::kFull:
      break;
  }
  return Shortest(number);
}

using Escaper = std::string (*)(std::string_view);

std::string Shown(const Cell& cell, Digits digits, Escaper escape) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return escape(*text);
  if (const auto* number = std::get_if<double>(&cell.value)) return Rounded(*number, digits);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) return fmt::to_string(*integer);
  if (const auto* flag = std::get_if<bool>(&cell.value)) return *flag ? "yes" : "no";
  return "-";
}

std::string Json(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return JsonString(*text);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) return fmt::to_string(*integer);
  if (const auto* flag = std::get_if<bool>(&cell.value)) return fmt::to_string(*flag);
  const auto* number = std::get_if<double>(&cell.value);
  return number != nullptr && std::isfinite(*number) ? Shortest(*number) : "null";
}

// In terminal cells: none for a combining accent, and two for a wide character.
size_t DisplayWidth(std::string_view text) {
  if (IsPlain(text)) return text.size();
  size_t width = 0;
  for (auto next = text.begin(); next != text.end();) {
    const auto code = boost::locale::utf::utf_traits<char>::decode_valid(next);
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
  }
  return width;
}

// Writes the header and the rows with each cell padded to its column's width.
class Padding {
 public:
  Padding(const Table& table, Escaper escape) : table_(table), escape_(escape) {
    for (const Heading& column : table.columns) {
      header_.emplace_back(column.name);
      widths_.push_back(std::max<size_t>(2, DisplayWidth(escape(column.name))));
    }
    numbers_.assign(header_.size(), true);
    table.ForEachRow([&](const std::vector<Cell>& row) {
      for (size_t c = 0; c < row.size(); ++c) {
        widths_[c] = std::max(widths_[c], DisplayWidth(Text(row, c)));
        if (std::holds_alternative<std::string>(row[c].value)) numbers_[c] = false;
      }
    });
    // One very long cell must not pad every other row to its length.
    constexpr size_t kWidest = 100;
    for (size_t& width : widths_) width = std::min(width, kWidest);
  }

  const std::vector<Cell>& header() const { return header_; }

  std::string Line(const std::vector<Cell>& row, std::string_view separator) const {
    std::string line;
    for (size_t c = 0; c < row.size(); ++c) {
      const std::string text = Text(row, c);
      const std::string fill(widths_[c] - std::min(widths_[c], DisplayWidth(text)), ' ');
      line.append(c == 0 ? "" : separator).append(numbers_[c] ? fill + text : text + fill);
    }
    return line;
  }

  std::string MarkdownRule() const {
    std::string rule = "|";
    for (size_t c = 0; c < widths_.size(); ++c) {
      rule.append(" ").append(widths_[c] - 1, '-').append(numbers_[c] ? ": |" : "- |");
    }
    return rule;
  }

 private:
  std::string Text(const std::vector<Cell>& row, size_t c) const {
    return Shown(row[c], table_.columns[c].digits, escape_);
  }

  const Table& table_;
  Escaper escape_;
  std::vector<Cell> header_;
  std::vector<size_t> widths_;
  std::vector<bool> numbers_;  // By column: whether it is aligned to the right.
};

void WriteText(std::ostream& out, const Table& table) {
  if (!table.title.empty()) out << Printable(table.title) << '\n';
  if (!table.columns.empty()) {
    const Padding padding(table, Printable);
    const auto write = [&](const std::vector<Cell>& row) {
      std::string line = padding.Line(row, "  ");
      line.erase(line.find_last_not_of(' ') + 1);
      out << line << '\n';
    };
    write(padding.header());
    table.ForEachRow(write);
  }
  for (const std::string& note : table.notes) out << Printable(note) << '\n';
}

void WriteMarkdown(std::ostream& out, const Table& table) {
  if (!table.title.empty()) out << "### " << Markdown(table.title) << "\n\n";
  if (!table.columns.empty()) {
    const Padding padding(table, Markdown);
    const auto write = [&](const std::vector<Cell>& row) {
      out << "| " << padding.Line(row, " | ") << " |\n";
    };
    write(padding.header());
    out << padding.MarkdownRule() << '\n';
    table.ForEachRow(write);
  }
  for (const std::string& note : table.notes) out << '\n' << Markdown(note) << '\n';
}

void WriteCsv(std::ostream& out, const Table& table) {
  CsvWriter csv(out);
  for (const Heading& column : table.columns) csv.Text(column.name);
  csv.EndRow();
  table.ForEachRow([&](const std::vector<Cell>& row) { csv.Row(row); });
}

void WriteJson(std::ostream& out, const Table& table) {
  std::vector<std::string> notes;
  std::vector<std::string> keys;
  std::ranges::transform(table.notes, std::back_inserter(notes), JsonString);
  std::ranges::transform(table.columns, std::back_inserter(keys), JsonString, &Heading::name);
  out << fmt::format(R"({{"title": {}, "notes": [{}], "columns": [{}], "rows": [)",
                     JsonString(table.title), fmt::join(notes, ", "), fmt::join(keys, ", "));
  std::string line;
  table.ForEachRow([&](const std::vector<Cell>& row) {
    line = line.empty() ? "\n  {" : ",\n  {";
    for (size_t c = 0; c < keys.size(); ++c) {
      line.append(c == 0 ? "" : ", ").append(keys[c]).append(": ").append(Json(row[c]));
    }
    out << (line += '}');
  });
  out << "]}";
}

}  // namespace

void Table::ForEachRow(const RowVisitor& visit) const {
  for (const std::vector<Cell>& row : rows) visit(row);
  if (more_rows) more_rows(visit);
}

void Table::Add(std::vector<Cell> row) {
  if (row.size() != columns.size()) {
    throw std::logic_error(fmt::format("table {} has {} columns, but a row has {} cells", name,
                                       columns.size(), row.size()));
  }
  rows.push_back(std::move(row));
}

const Cell& Table::at(size_t row, std::string_view column) const {
  return rows.at(row).at(std::ranges::find(columns, column, &Heading::name) - columns.begin());
}

TableFormat ParseTableFormat(std::string_view name) {
  constexpr std::array<std::string_view, 4> kNames = {"text", "markdown", "csv", "json"};
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    throw InputError(fmt::format("unknown format '{}'; the choices are {}", Printable(name),
                                 fmt::join(kNames, ", ")));
  }
  return static_cast<TableFormat>(found - kNames.begin());
}

void WriteTable(std::ostream& out, const Table& table, TableFormat format) {
  switch (format) {
    case TableFormat::kText:
      return WriteText(out, table);
    case TableFormat::kMarkdown:
      return WriteMarkdown(out, table);
    case TableFormat::kCsv:
      return WriteCsv(out, table);
    case TableFormat::kJson:
      WriteJson(out, table);
      out << '\n';
  }
}

void WriteTables(std::ostream& out, std::span<const Table> tables, TableFormat format,
                 std::span<const Field> fields) {
  if (format == TableFormat::kJson) {
    out << '{';
    for (const auto& [key, cell] : fields) out << JsonString(key) << ": " << Json(cell) << ",\n ";
    out << "\"tables\": {";
    for (const Table& table : tables) {
      out << (&table == tables.data() ? "\n " : ",\n ") << JsonString(table.name) << ": ";
      WriteJson(out, table);
    }
    out << "}}\n";
    return;
  }
  for (const Table& table : tables) {
    if (&table != tables.data()) out << '\n';
    if (format == TableFormat::kCsv && tables.size() > 1) CsvWriter(out).Text(table.name).EndRow();
    WriteTable(out, table, format);
  }
}

void CsvWriter::StartCell() {
  if (in_row_) buffer_ += ',';
  in_row_ = true;
}

CsvWriter& CsvWriter::Text(std::string_view text) {
  StartCell();
  const auto needs_quotes = [](char c) { return c == ',' || c == '"' || uint8_t(c) < ' '; };
  const bool quoted = std::ranges::any_of(text, needs_quotes);
  if (quoted) buffer_ += '"';
  if (LooksLikeFormula(text)) buffer_ += '\'';
  if (!quoted) {
    buffer_ += text;
    return *this;
  }
  for (const char c : text) buffer_.append(c == '"' ? 2 : 1, c);
  buffer_ += '"';
  return *this;
}

CsvWriter& CsvWriter::Number(double number) {
  StartCell();
  if (!std::isnan(number)) {
    std::array<char, 32> digits;
    buffer_.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
  }
  return *this;
}

CsvWriter& CsvWriter::Add(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return Text(*text);
  if (const auto* number = std::get_if<double>(&cell.value)) return Number(*number);
  StartCell();
  if (!cell.empty()) buffer_ += Json(cell);
  return *this;
}

void CsvWriter::EndRow() {
  buffer_ += '\n';
  in_row_ = false;
  if (buffer_.size() >= kFlushBytes) Flush();
}

void CsvWriter::Row(std::span<const Cell> cells) {
  for (const Cell& cell : cells) Add(cell);
  EndRow();
}

void CsvWriter::Flush() {
  out_ << buffer_;
  buffer_.clear();
}

std::string GuardFormula(std::string_view text) {
  return std::string(LooksLikeFormula(text) ? "'" : "").append(text);
}

std::string_view UnguardFormula(std::string_view text) {
  return text.starts_with('\'') && LooksLikeFormula(text) ? text.substr(1) : text;
}

std::string Printable(std::string_view text) { return Transcribe(text, EscapeControl); }

std::string ValidUtf8(std::string_view text) {
  return Transcribe(text, [](uint32_t) { return std::string(); });
}

}  // namespace nearnash
