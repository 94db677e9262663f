// A payoff table in which player 1 picks the row and player 2 the column.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/csv/readings.h"

namespace nearnash::formats {
namespace {

using Line = std::vector<std::string_view>;

Line FirstRow(const Sheet& sheet, size_t from) {
  Line cells;
  for (size_t c = from; c < sheet.columns(); ++c) cells.push_back(sheet.at(0, c));
  return cells;
}

Line FirstColumn(const Sheet& sheet, size_t from) {
  Line cells;
  for (size_t row = from; row < sheet.rows(); ++row) cells.push_back(sheet.at(row, 0));
  return cells;
}

bool IsTotal(std::string_view label) {
  const std::string lower = LowerCase(label);
  return lower == "total" || lower == "totals" || lower == "grand total" || lower == "sum";
}

// Whether the first name is plainly an action like the rest, as in A, B, C or left, middle, right.
bool IsSeries(const Line& names) {
  if (names.size() < 2 || names[0].empty()) return false;
  std::string next(names[0]);
  ++next.back();
  constexpr std::array<std::string_view, 8> kEnds = {
      "l r", "u d", "t b", "left right", "up down", "top bottom", "low high", "rock scissors"};
  const std::string ends = LowerCase(fmt::format("{} {}", names.front(), names.back()));
  return names[1] == next || std::ranges::find(kEnds, ends) != kEnds.end();
}

// The numbers, if there are several and they rise from 0 or more.
std::vector<Rational> Rising(const Line& line) {
  std::vector<Rational> numbers;
  for (const std::string_view cell : line) {
    std::optional<Rational> number = IsPair(cell) ? std::nullopt : AnyNumber(cell);
    if (!number || (numbers.empty() ? *number < 0 : *number <= numbers.back())) return {};
    numbers.push_back(std::move(*number));
  }
  if (numbers.size() < 2) numbers.clear();
  return numbers;
}

// Whether numbers run as labels do, and as payoffs seldom do: 1, 2 or 10, 20, 30 or 1, 2, 5, 10.
bool Counts(const Line& line) {
  const std::vector<Rational> x = Rising(line);
  if (x.size() == 2) {
    return (x[0] == 0 && x[1] == 1) || (x[1] == 2 * x[0] && (x[0] == 1 || x[0] >= 5));
  }
  return x.size() > 3 || (x.size() == 3 && x[1] - x[0] == x[2] - x[1]);
}

// Nobody writes a pair as 2,05 or -0,5 or 1,000.
bool ShowsOneNumber(std::string_view cell) {
  const size_t comma = cell.find(',');
  return cell.starts_with("-0,") || cell.starts_with("−0,") ||
         (comma != cell.npos && comma + 2 < cell.size() && cell[comma + 1] == '0');
}

// One choice of what the cells are, and of whether the first row and column hold labels.
struct GridReading {
  const Sheet& sheet;
  const TableHints& hints;
  bool pairs, header, labels;

  bool IsPayoff(std::string_view cell) const {
    return pairs ? IsPair(cell) : AnyNumber(cell).has_value();
  }

  template <class Test>
  bool AllPayoffs(Test test) const {
    for (size_t row = header; row < sheet.rows(); ++row) {
      for (size_t column = labels; column < sheet.width(row); ++column) {
        if (!test(sheet.at(row, column))) return false;
      }
    }
    return true;
  }

  // Whether the cells can only be labels. Among pairs that goes for single numbers too, unless the
  // whole table may be single numbers, some with decimal commas.
  bool AreLabels(const Line& line) const {
    const bool among_pairs = pairs && line.size() > 1 &&
                             (hints.pairs || !AnyNumber(sheet.at(0, 0)) ||
                              !AnyNumber(sheet.at(sheet.rows() - 1, sheet.columns() - 1)));
    return std::ranges::count(line, "") < std::ssize(line) &&
           std::ranges::all_of(line, [&](std::string_view cell) {
             return cell.empty() || IsName(cell) || (among_pairs && !Halves(cell));
           });
  }

  // Whether numbers may be labels: they count up, or rise after a name, as in Price, 10, 15.
  bool MayBeLabels(const Line& line, const Line& across) const {
    const bool named = header && labels && IsName(sheet.at(0, 0)) && !IsSeries(across);
    return (pairs || across.size() > 2) && (Counts(line) || (named && !Rising(line).empty()));
  }

  bool HasPlausibleLabels() const {
    const std::string_view corner = sheet.at(0, 0);
    const Line top = FirstRow(sheet, labels);
    const Line side = FirstColumn(sheet, header);
    const bool top_named = header && (hints.header || AreLabels(top));
    const bool side_named = labels && (hints.labels || AreLabels(side));
    if (header && labels && !IsPayoff(corner)) {
      const auto may_label = [&](const Line& line) {
        const auto is_payoff = [&](std::string_view cell) { return IsPayoff(cell); };
        return !Rising(line).empty() || (corner.empty() && std::ranges::none_of(line, is_payoff));
      };
      if (corner.empty() && (top_named || side_named || top == side)) return true;
      // A corner such as "Row \ Column" is no action's name.
      if (corner.find('\\') != corner.npos || (may_label(top) && may_label(side))) return true;
    }
    return (!header || top_named || MayBeLabels(top, FirstColumn(sheet, 0))) &&
           (!labels || side_named || MayBeLabels(side, FirstRow(sheet, 0)));
  }

  // Outside a semicolon file 2,5 is a pair, unless its digits speak for one number.
  bool MayHaveDecimalCommas() const {
    const auto groups = [](std::string_view cell) {
      return cell.find(',') == cell.npos || GroupsThousands(cell, ',');
    };
    return AllPayoffs(groups) || !AllPayoffs(std::not_fn(ShowsOneNumber));
  }

  // The first row of the lower half, if blank rows part the payoffs there and nowhere else, as they
  // would one player's matrix from the other's.
  std::optional<size_t> SecondMatrix() const {
    const size_t half = (sheet.rows() - header) / 2;
    const size_t middle = header + half;
    if (pairs || half < 2 || middle + half != sheet.rows()) return std::nullopt;
    if (labels && sheet.at(middle, 0) != sheet.at(header, 0)) return std::nullopt;
    for (size_t row = header + 1; row < sheet.rows(); ++row) {
      const bool after_blank = sheet.line(row) > sheet.line(row - 1) + 1;
      if (after_blank != (row == middle)) return std::nullopt;
    }
    return middle;
  }

  void RaiseDoubts(TableReading& reading) const {
    if (const auto middle = SecondMatrix(); middle && !hints.shape) {
      reading.Doubt(*middle,
                    "this may be more of a zero-sum grid (--layout zero-sum) or the second "
                    "player's matrix (then keep only the numbers, apart by spaces, under a line "
                    "with the numbers of rows and columns)");
    }
    const size_t last_row = sheet.rows() - 1;
    if (labels && !hints.labels && IsTotal(sheet.at(last_row, 0))) {
      reading.Doubt(last_row,
                    "the last row may be totals (remove it) or an action (--layout labels)");
    }
    if (header && !hints.header && IsTotal(sheet.at(0, sheet.columns() - 1))) {
      reading.Doubt(0, "the last column may be totals (remove it) or an action (--layout header)");
    }
    const auto groups = [](std::string_view cell) {
      return !cell.starts_with('[') && GroupsThousands(Unbracketed(cell), ',');
    };
    if (pairs && !hints.pairs && AllPayoffs(groups)) {
      reading.Doubt(header,
                    "a cell such as (3,000) may be a pair (--layout pairs) or a negative number "
                    "(write it with a minus sign)");
    }
  }

  std::pair<Rational, Rational> Payoffs(TableReading& reading, size_t row, size_t column) const {
    const std::string_view cell = sheet.at(row, column);
    if (!pairs) {
      const Rational payoff = reading.Number(row, column, cell);
      return {payoff, -payoff};
    }
    const auto halves = Halves(cell);
    // Naming a mark says that 2,5 is one number.
    const bool one = hints.mark && !hints.pairs && NumberWith(*hints.mark, cell);
    if (!halves || one) reading.Fail(row, column, "a pair of payoffs", cell);
    return {reading.Number(row, column, halves->first),
            reading.Number(row, column, halves->second)};
  }

  bool Read(TableReading& reading) const {
    if (reading.mark == DecimalMark::kComma && sheet.separator() != ';' && !pairs && !hints.pairs &&
        !hints.mark) {
      if (!MayHaveDecimalCommas()) return false;
      reading.Doubt(header, "the commas in cells may be decimal marks (--layout decimal-comma)");
    }
    // Before any memory is taken for what a ragged sheet only seems to hold.
    for (size_t row = 0; row < sheet.rows(); ++row) {
      for (size_t column = row == 0 && header && labels; column < sheet.columns(); ++column) {
        if (sheet.at(row, column).empty()) reading.Fail(row, column, "", "");
      }
    }
    const auto names = [](const Line& line, bool named) {
      return named ? std::vector<std::string>(line.begin(), line.end())
                   : NumberedLabels(line.size());
    };
    reading.matrix = {.players = {"Row", "Column"},
                      .actions = {names(FirstColumn(sheet, header), labels),
                                  names(FirstRow(sheet, labels), header)}};
    for (size_t row = header, profile = 0; row < sheet.rows(); ++row) {
      for (size_t column = labels; column < sheet.columns(); ++column) {
        const auto [first, second] = Payoffs(reading, row, column);
        reading.Set(profile, 0, first);
        reading.Set(profile++, 1, second);
      }
    }
    RaiseDoubts(reading);
    reading.words = {"grid", pairs ? "pairs" : "zero-sum", header ? "header" : "no-header",
                     labels ? "labels" : "no-labels"};
    reading.description = fmt::format("{} with {}", pairs ? "grid of pairs" : "zero-sum grid",
                                      header && labels ? "a header and row labels"
                                      : header         ? "a header"
                                      : labels         ? "row labels"
                                                       : "no labels");
    return true;
  }
};

}  // namespace

void TryGrids(const Sheet& sheet, TableReadings& readings) {
  const TableHints& hints = readings.hints;
  const auto choices = [](std::optional<bool> hint) {
    return hint ? std::vector{*hint} : std::vector{false, true};
  };
  // Two cells are asked, so that a faulty one is blamed and not the rest.
  const bool has_pairs = IsPair(sheet.at(sheet.rows() - 1, sheet.columns() - 1)) ||
                         IsPair(sheet.at(sheet.rows() / 2, (sheet.columns() - 1) / 2));
  for (const bool pairs : choices(has_pairs ? hints.pairs : hints.pairs.value_or(false))) {
    for (const bool header : choices(hints.header)) {
      for (const bool labels : choices(hints.labels)) {
        const GridReading grid{sheet, hints, pairs, header, labels};
        if (sheet.rows() == header || sheet.columns() == labels || !grid.HasPlausibleLabels())
          continue;
        readings.Try(sheet, [&](TableReading& reading) { return grid.Read(reading); });
      }
    }
  }
}

}  // namespace nearnash::formats
