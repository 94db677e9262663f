// Tables, and the four ways to write them. Text is never trusted: each rendering keeps it as text.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace nearnash {

// One value. The default, an empty optional and NaN all mean that there is none.
struct Cell {
  using Value = std::variant<std::monostate, bool, int64_t, double, std::string>;

  Cell() = default;
  Cell(bool flag) : value(flag) {}
  template <std::integral Integer>
  Cell(Integer number) : value(static_cast<int64_t>(number)) {}
  Cell(double number) {
    if (number == number) value = number;
  }
  Cell(std::string text) : value(std::move(text)) {}
  Cell(std::string_view text) : value(std::string(text)) {}
  Cell(const char* text) : value(std::string(text)) {}
  template <class T>
  Cell(const std::optional<T>& maybe) : Cell(maybe ? Cell(*maybe) : Cell()) {}

  bool empty() const { return value.index() == 0; }
  bool operator==(const Cell&) const = default;

  Value value;
};

// How a column's doubles are shown in text and Markdown. CSV and JSON always hold every digit.
enum class Digits {
  kSix,
  kThree,
  kPercent,  // A fraction, shown as 89.1%.
  kFull,
};

struct Heading {
  Heading(std::string text, Digits shown = Digits::kSix) : name(std::move(text)), digits(shown) {}
  Heading(const char* text, Digits shown = Digits::kSix) : name(text), digits(shown) {}

  std::string name;
  Digits digits;
};

using RowVisitor = std::function<void(const std::vector<Cell>&)>;

struct Table {
  std::string name;   // A key for programs, in lower case with underscores.
  std::string title;  // For people; may be empty.
  std::vector<std::string> notes;
  std::vector<Heading> columns;
  std::vector<std::vector<Cell>> rows;
  // For a table too long to hold: makes the rows that follow `rows`, anew at each call.
  std::function<void(const RowVisitor&)> more_rows;

  void ForEachRow(const RowVisitor& visit) const;
  // Throws std::logic_error unless there is one cell for each column.
  void Add(std::vector<Cell> row);
  // Throws std::out_of_range for an unknown row or column.
  const Cell& at(size_t row, std::string_view column) const;
};

enum class TableFormat { kText, kMarkdown, kCsv, kJson };

// "text", "markdown", "csv" or "json". Throws InputError with the valid choices.
TableFormat ParseTableFormat(std::string_view name);

// CSV has the header and the rows alone. JSON is an object with `title`, `notes`, `columns` and
// `rows`, each row an object; what is missing or infinite is null.
void WriteTable(std::ostream& out, const Table& table, TableFormat format);

using Field = std::pair<std::string, Cell>;

// Several tables, with a blank line between them; in CSV each then follows a line with its name.
// JSON is one object, and it alone shows the fields: they come first, then `tables` by name.
void WriteTables(std::ostream& out, std::span<const Table> tables, TableFormat format,
                 std::span<const Field> fields = {});

// Writes CSV a cell at a time, for tables too long to hold. Doubles take the shortest form that
// parses back to the same bits, and NaN is an empty cell.
class CsvWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {}
  CsvWriter(const CsvWriter&) = delete;
  CsvWriter& operator=(const CsvWriter&) = delete;
  ~CsvWriter() { Flush(); }

  CsvWriter& Text(std::string_view text);
  CsvWriter& Number(double number);
  CsvWriter& Add(const Cell& cell);
  void EndRow();
  void Row(std::span<const Cell> cells);
  void Flush();

 private:
  void StartCell();

  std::ostream& out_;
  std::string buffer_;
  bool in_row_ = false;
};

// Puts an apostrophe before text that a spreadsheet would run as a formula, such as =1+1.
std::string GuardFormula(std::string_view text);
// The inverse, for a cell that is read back from CSV.
std::string_view UnguardFormula(std::string_view text);

// For a terminal: control characters become escapes such as \x1b, and invalid UTF-8 becomes U+FFFD.
std::string Printable(std::string_view text);
// Replaces each invalid sequence with U+FFFD.
std::string ValidUtf8(std::string_view text);

}  // namespace nearnash
