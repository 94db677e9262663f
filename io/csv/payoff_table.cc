#include "io/csv/payoff_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/base/parse.h"
#include "engine/base/suggest.h"
#include "engine/base/text.h"
#include "io/csv/readings.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

std::vector<size_t> ColumnNumbers(std::string_view list) {
  std::vector<size_t> columns;
  for (const std::string_view part : Split(list, '/')) {
    columns.push_back(ParseNumber<size_t>(part).value_or(0));
  }
  if (!columns.empty() && std::ranges::count(columns, 0) == 0) return columns;
  throw InputError(fmt::format("expected column numbers such as 3/4, found {}", Quoted(list)));
}

TableHints Meaning(const std::string& word) {
  using enum TableShape;
  static const std::map<std::string, TableHints> kWords = {
      {"grid", {.shape = kGrid}},
      {"long", {.shape = kLong}},
      {"matrices", {.shape = kMatrices}},
      {"pairs", {.shape = kGrid, .pairs = true}},
      {"zero-sum", {.shape = kGrid, .pairs = false}},
      {"header", {.header = true}},
      {"no-header", {.header = false}},
      {"labels", {.shape = kGrid, .labels = true}},
      {"no-labels", {.shape = kGrid, .labels = false}},
      {"comma", {.separator = ','}},
      {"semicolon", {.separator = ';'}},
      {"tab", {.separator = '\t'}},
      {"space", {.separator = ' '}},
      {"decimal-comma", {.mark = DecimalMark::kComma}},
      {"thousands", {.mark = DecimalMark::kPoint}},
  };
  if (kWords.contains(word)) return kWords.at(word);
  const std::string list = word.substr(word.find('=') + 1);
  if (word.starts_with("actions=")) return {.shape = kLong, .actions = ColumnNumbers(list)};
  if (word.starts_with("payoffs=")) return {.shape = kLong, .payoffs = ColumnNumbers(list)};
  std::vector<std::string> choices = {"actions=1/2", "payoffs=3/4"};
  for (const auto& known : kWords) choices.push_back(known.first);
  throw InputError(fmt::format("unknown layout {}{}; choose from {}, joined by '+'", Quoted(word),
                               DidYouMean(word, choices), fmt::join(choices, ", ")));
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
  std::set<std::string_view> seen;
  for (size_t row = 1; row < sheet.rows(); ++row) {
    const std::string_view name = sheet.at(row, 0);
    if (!seen.insert(name).second || !(IsName(name) || name == std::to_string(row))) return false;
  }
  return true;
}

// Two sizes, and then each player's matrix, as lrsnash reads a game. Returns whether the text can
// only be meant so: the sizes stand apart, and it is no spreadsheet's with a blank row.
bool TryMatrices(const Source& source, std::string_view text, bool spaced,
                 TableReadings& readings) {
  const bool asked = readings.hints.shape == TableShape::kMatrices;
  std::string_view rest = Trimmed(text);
  const auto sizes = Halves(Trimmed(TakeLine(rest))).value_or(std::pair("", ""));
  const size_t rows = ParseNumber<Index>(sizes.first).value_or(0);
  const size_t columns = ParseNumber<Index>(sizes.second).value_or(0);
  if (rows * columns == 0 && !asked) return false;
  const bool apart = Trimmed(TakeLine(rest)).empty() && !rest.empty();
  const Sheet sheet(source, text, ' ');
  size_t found = 0;
  for (size_t row = 1; row < sheet.rows(); ++row) found += sheet.width(row);
  if (found == 0 || found % 2 != 0 || found / 2 != rows * columns) {
    if (!asked && !(spaced && (apart || sheet.columns() > 2))) return false;
    source.Fail(1,
                fmt::format("two {} by {} matrices should follow these sizes, but {} payoffs do; "
                            "if they are no sizes, use --layout grid",
                            rows, columns, found));
  }
  readings.Try(sheet, [&](TableReading& reading) {
    reading.words = {"matrices"};
    reading.description = "pair of matrices";
    reading.matrix = {.players = {"Row", "Column"},
                      .actions = {NumberedLabels(rows), NumberedLabels(columns)}};
    for (size_t row = 1, at = 0; row < sheet.rows(); ++row) {
      for (size_t column = 0; column < sheet.width(row); ++column, ++at) {
        reading.Set(at % (found / 2), at / (found / 2),
                    reading.Number(row, column, sheet.at(row, column)));
      }
    }
    return true;
  });
  return apart || asked;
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
// such as 3;1. So each is tried, and loses if it leaves names that hold another, `likelier` or fit.
void TrySheet(Sheet sheet, std::string_view likelier, TableReadings& readings) {
  const TableHints& hints = readings.hints;
  const std::string title = TakeTitles(sheet);
  if (sheet.rows() == 0 || (sheet.rows() == 1 && IsName(sheet.at(0, sheet.columns() - 1)))) return;
  const std::vector<std::string> players = TakePlayers(sheet);
  if (hints.header != false && hints.labels != false && LacksCorner(sheet)) sheet.IndentFirstRow();

  std::vector<TableReading>& fits = readings.fits;
  const size_t earlier = fits.size();
  const bool may_be_long = players.empty() && hints.shape != TableShape::kGrid;
  const bool is_long = may_be_long && TryLongTable(sheet, readings);
  if (!is_long && hints.shape != TableShape::kLong) TryGrids(sheet, readings);
  for (size_t k = fits.size(); k-- > earlier;) {
    fits[k].matrix.title = title;
    if (!players.empty()) fits[k].matrix.players = players;
    if (NamesHold(fits[k].matrix, likelier)) fits.erase(fits.begin() + static_cast<ptrdiff_t>(k));
  }
  const std::string own(1, sheet.separator());
  if (fits.size() == earlier || earlier == 0 || !NamesHold(fits[0].matrix, own)) return;
  fits.erase(fits.begin(), fits.begin() + static_cast<ptrdiff_t>(earlier));
}

}  // namespace

TableHints ParseLayout(std::string_view words) {
  TableHints hints;
  const auto merge = [&](auto& setting, const auto& said) {
    if (!said) return;
    if (setting && setting != said) {
      throw InputError(fmt::format("the layout {} contradicts itself", Quoted(words)));
    }
    setting = said;
  };
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of("+,"));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    const TableHints says = Meaning(LowerCase(Trimmed(word)));
    merge(hints.shape, says.shape);
    merge(hints.pairs, says.pairs);
    merge(hints.header, says.header);
    merge(hints.labels, says.labels);
    merge(hints.separator, says.separator);
    merge(hints.mark, says.mark);
    merge(hints.actions, says.actions);
    merge(hints.payoffs, says.payoffs);
  }
  return hints;
}

std::pair<Game, std::string> ReadPayoffTable(Source source, const TableHints& hints, bool exact) {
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
  if (hints.separator) separators = std::string(1, *hints.separator);
  if (separators.empty()) separators = Separators(source, text);

  TableReadings readings(source, hints, exact);
  const bool may_be_matrices =
      hints.shape ? hints.shape == TableShape::kMatrices : separators == " " || separators == "\t";
  if (may_be_matrices && TryMatrices(source, text, separators == " ", readings)) separators.clear();
  for (size_t k = 0; k < separators.size(); ++k) {
    try {
      TrySheet(Sheet(source, text, separators[k], first_line), separators.substr(0, k), readings);
    } catch (const InputError& error) {
      readings.Miss(0, error.what());
    }
    readings.KeepMessage();
    if (separators[k] == '\t' && !readings.fits.empty()) break;  // No cell holds a bare tab.
  }
  TableReading reading = std::move(readings).Choose();
  source.Release();
  return {std::move(reading.matrix).Finish(reading.rounder), std::move(reading.description)};
}

}  // namespace nearnash::formats
