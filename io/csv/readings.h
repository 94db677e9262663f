// The ways to read a payoff table, and the choice among them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/csv/payoff_table.h"
#include "io/csv/sheet.h"
#include "io/text/payoffs.h"

namespace nearnash::formats {

// One way to read a sheet. At the first cell that does not fit, it throws the cause alone.
class TableReading {
 public:
  TableReading(const Sheet& sheet, DecimalMark assumed, bool mark_given, bool exact)
      : mark(assumed), rounder(exact), sheet_(&sheet), mark_given_(mark_given) {}

  // `text` is the cell or half of it.
  Rational Number(size_t row, size_t column, std::string_view text);
  // Call it once `matrix` has its players and actions.
  void Set(size_t profile, size_t player, const Rational& payoff);
  [[noreturn]] void Fail(size_t row, size_t column, std::string_view wanted,
                         std::string_view found);
  // Keeps the reading from being taken unless the user asks for it.
  void Doubt(size_t row, std::string cause) { doubt_.emplace(sheet_->line(row), std::move(cause)); }

  DecimalMark mark;
  // Of --layout: the shape, and for a grid its cells, header and labels.
  std::vector<std::string_view> words;
  std::string description;
  Matrix matrix;
  Rounder rounder;

 private:
  friend class TableReadings;

  const Sheet* sheet_;  // Only while it is being read.
  bool mark_given_;
  bool allocated_ = false;
  size_t progress_ = 0;        // The cells before the one that is being read.
  bool marked_ = false;        // The other decimal mark would change some number.
  bool commas_ = false;        // Some number has a comma.
  bool plain_points_ = false;  // Some number has a point that cannot separate thousands.
  std::optional<std::pair<size_t, std::string>> doubt_;  // With its line.
};

class TableReadings {
 public:
  TableReadings(const Source& source, const TableHints& given, bool exact)
      : hints(given), source_(source), exact_(exact) {}

  // Calls `read` with each decimal mark that matters. It returns false to withdraw the reading.
  void Try(const Sheet& sheet, const std::function<bool(TableReading&)>& read);
  // Notes why a reading does not fit. If none does, the one with most progress gives the message.
  void Miss(size_t progress, std::string message);
  // From now on, what does not fit is not worth a message.
  void KeepMessage() { most_progress_ = message_.empty() ? 0 : SIZE_MAX; }

  // Throws InputError unless there is exactly one reading, and no doubt about it.
  TableReading Choose() &&;

  const TableHints& hints;
  std::vector<TableReading> fits;

 private:
  const Source& source_;
  bool exact_;
  size_t most_progress_ = 0;
  std::string message_;
};

// The sheet has no title rows, and is not empty.
void TryGrids(const Sheet& sheet, TableReadings& readings);
// Returns whether the sheet can only be meant as a long table.
bool TryLongTable(const Sheet& sheet, TableReadings& readings);

}  // namespace nearnash::formats
