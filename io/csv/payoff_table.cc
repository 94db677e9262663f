#include "io/csv/payoff_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "io/formats/reading.h"

namespace nearnash::formats {
namespace {

std::string_view Name(char separator) {
  return separator == ',' ? "comma" : separator == ';' ? "semicolon" : "tab";
}

// Returns the first title, and drops them all.
std::string TakeTitles(Sheet& sheet) {
  size_t titles = 0;
  while (titles < sheet.rows() && sheet.width(titles) == 1 && IsName(sheet.at(titles, 0))) ++titles;
  std::string title(titles == 0 ? "" : sheet.at(0, 0));
  sheet.DropRows(titles);
  return title;
}

// As in a textbook, with one player's name above the header and the other's beside the row labels.
// Returns the row player's and the column player's, and drops them.
std::vector<std::string> TakePlayers(Sheet& sheet) {
  if (sheet.rows() < 3 || sheet.width(0) < 3 || !sheet.at(1, 1).empty()) return {};
  std::vector<std::string> names;
  for (size_t row = 0; row < sheet.rows(); ++row) {
    if (sheet.at(row, 0).empty()) continue;
    if (row < 2 || !names.empty()) return {};
    names.emplace_back(sheet.at(row, 0));
  }
  for (size_t column = 0; column < sheet.width(0); ++column) {
    if (!sheet.at(0, column).empty()) names.emplace_back(sheet.at(0, column));
  }
  if (names.size() != 2 || !sheet.at(0, 1).empty() || !std::ranges::all_of(names, IsName))
    return {};
  sheet.DropRows(1);
  sheet.DropFirstColumn();
  return names;
}

// R's write.table gives the column of row names no cell in the header.
bool LacksCorner(const Sheet& sheet) {
  if (sheet.rows() < 2 || sheet.width(0) + 1 != sheet.columns()) return false;
  for (size_t column = 0; column < sheet.width(0); ++column) {
    if (!IsName(sheet.at(0, column))) return false;
  }
  std::unordered_set<std::string_view> seen;
  for (size_t row = 1; row < sheet.rows(); ++row) {
    const std::string_view name = sheet.at(row, 0);
    if (!seen.insert(name).second || !(IsName(name) || name == std::to_string(row))) return false;
  }
  return true;
}

struct Attempt {
  PayoffTable table;
  Rounder rounder;
  char separator;
};

Attempt ReadWith(const Source& source, std::string_view text, char separator, size_t first_line,
                 const Layout& layout, bool exact) {
  Sheet sheet(source, text, separator, first_line);
  std::string title = TakeTitles(sheet);
  if (sheet.rows() == 0) source.Fail(1, "found no payoffs before the end of file");
  std::vector<std::string> players = TakePlayers(sheet);
  if (layout.header != false && layout.labels != false && LacksCorner(sheet))
    sheet.IndentFirstRow();
  CellReader cells(sheet, layout);
  Rounder rounder(exact);
  PayoffTable table = ReadCentred(source, rounder, [&] {
    std::optional<PayoffTable> long_table =
        players.empty() ? ReadLongTable(cells, layout, rounder) : std::nullopt;
    return long_table ? std::move(*long_table) : ReadGrid(cells, layout, rounder);
  });
  cells.CheckPoints();
  table.matrix.title = std::move(title);
  if (!players.empty()) table.matrix.players = std::move(players);
  return {std::move(table), std::move(rounder), separator};
}

bool NamesHold(const Matrix& matrix, std::string_view separators) {
  const auto holds = [&](const std::string& name) {
    return name.find_first_of(separators) != std::string::npos;
  };
  return holds(matrix.title) || std::ranges::any_of(matrix.actions, [&](const auto& labels) {
           return std::ranges::any_of(labels, holds);
         });
}

// Every line of a semicolon file may hold decimal commas, and every line of a comma file pairs
// such as 3;1. So each separator is tried, and a less likely one counts only if it explains the
// likelier ones away.
template <class Read>
Attempt ChooseSeparator(const Source& source, std::string_view separators, Read&& read) {
  std::optional<Attempt> chosen;
  std::exception_ptr first_error;
  for (size_t i = 0; i < separators.size(); ++i) {
    std::optional<Attempt> attempt;
    try {
      attempt = read(separators[i]);
    } catch (const InputError&) {
      if (i == 0) first_error = std::current_exception();
    }
    if (!attempt || NamesHold(attempt->table.matrix, separators.substr(0, i))) continue;
    if (chosen) {
      source.Fail(1, fmt::format("the table is ambiguous: its cells may end at each {0} (--layout "
                                 "{0}) or at each {1} (--layout {1})",
                                 Name(chosen->separator), Name(separators[i])));
    }
    chosen = std::move(attempt);
    if (separators[i] == '\t') break;  // No cell holds a bare tab.
  }
  if (!chosen) std::rethrow_exception(first_error);
  return std::move(*chosen);
}

}  // namespace

void Allocate(const Sheet& sheet, Matrix& matrix, Rounder& rounder) {
  try {
    matrix.Allocate(rounder);
  } catch (const InputError& error) {
    sheet.Fail(0, error.what());
  }
}

void SetPayoff(const Sheet& sheet, size_t row, Matrix& matrix, Rounder& rounder, size_t profile,
               size_t player, const Rational& payoff) {
  try {
    matrix.Set(rounder, profile, player, payoff);
  } catch (const InputError& error) {
    sheet.Fail(row, error.what());
  }
}

Reading ReadPayoffTable(Source source, const Layout& layout, bool exact) {
  std::string_view text = source.text();
  std::string separators;
  size_t first_line = 1;
  // Excel takes the separator from such a first line.
  std::string_view rest = text;
  if (const std::string line = LowerCase(TakeLine(rest));
      line.size() == 5 && line.starts_with("sep=")) {
    text = rest;
    separators = line.substr(4);
    first_line = 2;
  }
  if (layout.separator) separators = std::string(1, *layout.separator);
  if (separators.empty()) separators = Separators(text);

  Attempt attempt = ChooseSeparator(source, separators, [&](char separator) {
    return ReadWith(source, text, separator, first_line, layout, exact);
  });
  source.Release();
  return {.game = std::move(attempt.table.matrix).Finish(attempt.rounder),
          .format = "csv, " + attempt.table.description};
}

}  // namespace nearnash::formats
