// The cells of a CSV file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/source.h"
#include "nearnash/game.h"

namespace nearnash::formats {

// The separators that `text` may be using, the likeliest first. There is at least one.
std::string Separators(const Source& source, std::string_view text);

// Cells are trimmed. Blank rows, and empty columns at either side, are left out.
class Sheet {
 public:
  // `text` is part of the source, from line `first_line` on.
  Sheet(const Source& source, std::string_view text, char separator, size_t first_line = 1);

  size_t rows() const { return rows_.size(); }
  size_t columns() const { return columns_; }
  char separator() const { return separator_; }

  // Up to the row's last filled cell.
  size_t width(size_t row) const { return rows_[row].width - margin_; }
  std::string_view at(size_t row, size_t column) const {
    return column < width(row) ? cells_[rows_[row].first + margin_ + column] : std::string_view();
  }
  size_t line(size_t row) const { return rows_[row].line; }
  // Of the column in the file, from 1.
  size_t number(size_t column) const { return margin_ + column + 1; }

  void DropRows(size_t count);
  void DropFirstColumn();
  // Moves the first row one cell to the right.
  void IndentFirstRow();

  // Throws InputError with the file and the line.
  [[noreturn]] void Fail(size_t row, std::string_view cause) const;

 private:
  struct Row {
    Index first, width, line;
  };

  void Measure();

  const Source& source_;
  char separator_;
  Labels cells_;
  std::vector<Row> rows_;
  size_t margin_ = 0;
  size_t columns_ = 0;
};

}  // namespace nearnash::formats
