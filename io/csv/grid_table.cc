// A payoff table in which player 1 picks the row and player 2 the column.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/csv/payoff_table.h"

namespace nearnash::formats {
namespace {

using Line = std::vector<std::string_view>;

Line FirstRow(const Sheet& sheet, size_t from) {
  Line cells;
  for (size_t column = from; column < sheet.columns(); ++column)
    cells.push_back(sheet.at(0, column));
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

// Nobody writes a pair as 2,05 or -0,5 or 1,000.
bool ShowsOneNumber(std::string_view half) {
  return half == "-0" || half == "−0" ||
         (half.size() > 1 && half[0] == '0' && half[1] >= '0' && half[1] <= '9');
}

class GridReader {
 public:
  GridReader(CellReader& cells, const Layout& layout)
      : cells_(cells), sheet_(cells.sheet()), layout_(layout) {
    pairs_ = layout.pairs ? *layout.pairs : HoldsPairs();
    FindLabels();
  }

  PayoffTable Read(Rounder& rounder) {
    CheckShape();
    const size_t rows = sheet_.rows() - header_;
    const size_t columns = sheet_.columns() - labels_;
    Matrix matrix{.players = {"Row", "Column"}};
    matrix.actions = {labels_ ? Names(FirstColumn(sheet_, header_)) : NumberedLabels(rows),
                      header_ ? Names(FirstRow(sheet_, labels_)) : NumberedLabels(columns)};
    Allocate(sheet_, matrix, rounder);
    size_t profile = 0;
    for (size_t row = header_; row < sheet_.rows(); ++row) {
      for (size_t column = labels_; column < sheet_.columns(); ++column, ++profile) {
        const auto [first, second] = pairs_ ? ReadPair(row, column) : ReadZeroSum(row, column);
        SetPayoff(sheet_, row, matrix, rounder, profile, 0, first);
        SetPayoff(sheet_, row, matrix, rounder, profile, 1, second);
      }
    }
    const std::string_view names = header_ && labels_ ? "a header and row labels"
                                   : header_          ? "a header"
                                   : labels_          ? "row labels"
                                                      : "no labels";
    return {std::move(matrix),
            fmt::format("{} with {}", pairs_ ? "grid of pairs" : "zero-sum grid", names)};
  }

 private:
  static std::vector<std::string> Names(const Line& line) { return {line.begin(), line.end()}; }

  bool IsPayoff(std::string_view cell) const {
    return pairs_ ? cells_.IsPair(cell) : cells_.Peek(cell).has_value();
  }

  // By a vote of the last row and column, so that one faulty cell is blamed and not the rest.
  bool HoldsPairs() const {
    CheckForThousands();
    const size_t last_row = sheet_.rows() - 1;
    const size_t last_column = sheet_.columns() - 1;
    int lead = 0;
    const auto vote = [&](std::string_view cell) {
      lead += cells_.IsPair(cell) ? 1 : cells_.Peek(cell) ? -1 : 0;
    };
    for (size_t row = 1; row < last_row; ++row) vote(sheet_.at(row, last_column));
    for (size_t column = 1; column < last_column; ++column) vote(sheet_.at(last_row, column));
    vote(sheet_.at(last_row, last_column));
    return lead > 0;
  }

  // "1,000" is taken for a pair only beside a cell that can be nothing else.
  void CheckForThousands() const {
    if (cells_.comma() != Comma::kUnknown) return;
    std::optional<std::pair<size_t, size_t>> doubtful;
    for (size_t row = 0; row < sheet_.rows(); ++row) {
      for (size_t column = 0; column < sheet_.width(row); ++column) {
        const std::string_view cell = sheet_.at(row, column);
        if (cell.find_first_of(",;") == std::string_view::npos || !cells_.IsPair(cell)) continue;
        if (!GroupsThousands(Unbracketed(cell), ',')) return;
        if (!doubtful) doubtful = {row, column};
      }
    }
    if (doubtful) FailOnComma(doubtful->first, doubtful->second);
  }

  [[noreturn]] void FailOnComma(size_t row, size_t column) const {
    const std::string_view cell = sheet_.at(row, column);
    if (Unbracketed(cell) != cell) {
      sheet_.Fail(
          row, column,
          fmt::format(
              "{} is ambiguous: it may be a pair (--layout pairs, if every cell is one) or a "
              "negative number (write it with a minus sign)",
              Quoted(cell)));
    }
    const bool thousands = GroupsThousands(cell, ',');
    sheet_.Fail(row, column,
                fmt::format("{} is ambiguous: it may be a pair (--layout pairs, if every cell is "
                            "one) or one number with {}",
                            Quoted(cell),
                            thousands ? "a thousands separator (--layout thousands)"
                                      : "a decimal comma (--layout decimal-comma)"));
  }

  // Whether the cells can only be labels. Among pairs, that goes for single numbers too.
  bool AreLabels(const Line& line) const {
    return !line.empty() && std::ranges::all_of(line, [&](std::string_view cell) {
      return IsName(cell) || (pairs_ && !cell.empty() && !cells_.Split(cell));
    });
  }

  // The numbers, if there are several and they rise from 0 or more.
  std::vector<Rational> Rising(const Line& line) const {
    std::vector<Rational> numbers;
    for (const std::string_view cell : line) {
      std::optional<Rational> number = cells_.Peek(cell);
      if (!number || (numbers.empty() ? *number < 0 : *number <= numbers.back())) return {};
      numbers.push_back(std::move(*number));
    }
    if (numbers.size() < 2) numbers.clear();
    return numbers;
  }

  // Whether numbers run as labels do, and as payoffs seldom do: 1, 2 or 10, 20, 30 or 1, 2, 5, 10.
  bool Counts(const Line& line) const {
    const std::vector<Rational> x = Rising(line);
    if (x.size() == 2) {
      return (x[0] == 0 && x[1] == 1) || (x[1] == 2 * x[0] && (x[0] == 1 || x[0] >= 5));
    }
    return x.size() > 3 || (x.size() == 3 && x[1] - x[0] == x[2] - x[1]);
  }

  void FindLabels() {
    const std::string_view corner = sheet_.at(0, 0);
    const Line top = FirstRow(sheet_, 1);
    const Line side = FirstColumn(sheet_, 1);
    bool header = false;
    bool labels = false;
    if (!IsPayoff(corner)) {
      header = AreLabels(top);
      labels = side.empty() ? IsName(corner) : AreLabels(side);
      const auto may_label = [&](const Line& line) {
        const auto is_payoff = [&](std::string_view cell) { return IsPayoff(cell); };
        return !Rising(line).empty() || (corner.empty() && std::ranges::none_of(line, is_payoff));
      };
      // An empty corner beside labels, or any corner between two rising lines, is no payoff.
      if (header || labels ? corner.empty() : may_label(top) && may_label(side)) {
        header = labels = true;
      }
    }
    header_ = layout_.header.value_or(header);
    labels_ = layout_.labels.value_or(labels);
    if (!pairs_) CheckForNumberedLabels(corner, top, side);
    if (pairs_ && !layout_.pairs && cells_.Peek(corner)) CheckForDecimalCommas();
  }

  // Whole numbers along an edge, and cells such as 2,5 within, may all be single payoffs.
  void CheckForDecimalCommas() const {
    const size_t row = sheet_.rows() - 1;
    const size_t column = sheet_.columns() - 1;
    const bool odd_header = header_ && !layout_.header && !Counts(FirstRow(sheet_, labels_));
    const bool odd_labels = labels_ && !layout_.labels && !Counts(FirstColumn(sheet_, header_));
    if ((odd_header || odd_labels) && cells_.Peek(sheet_.at(row, column))) FailOnComma(row, column);
  }

  void CheckForNumberedLabels(std::string_view corner, const Line& top, const Line& side) const {
    // As in "Row \ Column", which is no action's or column's name.
    const bool both = corner.find('\\') != std::string_view::npos ||
                      (!header_ && !labels_ && Counts(top) && Counts(side));
    // A name in the corner may say what the numbers after it are, as in Price, 10, 15.
    const auto may_head = [&](const Line& numbers, const Line& names) {
      return IsName(corner) && !Rising(numbers).empty() && !IsSeries(names);
    };
    const bool row =
        !layout_.header && !header_ && sheet_.rows() > 2 &&
        (both || Counts(FirstRow(sheet_, labels_)) || may_head(top, FirstColumn(sheet_, 0)));
    const bool column =
        !layout_.labels && !labels_ && sheet_.columns() > 2 &&
        (both || Counts(FirstColumn(sheet_, header_)) || may_head(side, FirstRow(sheet_, 0)));
    if (!row && !column) return;
    const auto words = [&](std::string_view no) {
      return row && column ? fmt::format("{0}header+{0}labels", no)
                           : fmt::format("{}{}", no, row ? "header" : "labels");
    };
    sheet_.Fail(0, fmt::format("the table is ambiguous: the numbers in its first {} may be labels "
                               "(--layout {}) or payoffs (--layout {})",
                               row && column ? "row and column"
                               : row         ? "row"
                                             : "column",
                               words(""), words("no-")));
  }

  void CheckShape() const {
    if (sheet_.rows() == header_ || sheet_.columns() == labels_) {
      sheet_.Fail(0, "found labels but no payoffs before the end of file");
    }
    for (size_t row = 0; row < sheet_.rows(); ++row) {
      for (size_t column = row == 0 && header_ && labels_; column < sheet_.columns(); ++column) {
        if (!sheet_.at(row, column).empty()) continue;
        sheet_.Fail(row, column,
                    fmt::format("the cell is empty, in a grid of {} columns{}", sheet_.columns(),
                                Advice(row, column)));
      }
    }
    const size_t last_row = sheet_.rows() - 1;
    if (labels_ && !layout_.labels && IsTotal(sheet_.at(last_row, 0))) {
      sheet_.Fail(last_row,
                  "the last row may be totals (remove it) or an action (--layout labels)");
    }
    if (header_ && !layout_.header && IsTotal(sheet_.at(0, sheet_.columns() - 1))) {
      sheet_.Fail(0, "the last column may be totals (remove it) or an action (--layout header)");
    }
  }

  std::string_view Advice(size_t row, size_t column) const {
    const bool top = row == 0 && !header_;
    const bool side = column == 0 && !labels_;
    if (top && side)
      return "; if the first row or column holds labels, use --layout header, labels or "
             "header+labels";
    if (top) return "; if the first row holds labels, use --layout header";
    return side ? "; if the first column holds labels, use --layout labels" : "";
  }

  std::pair<Rational, Rational> ReadPair(size_t row, size_t column) {
    const std::string_view cell = sheet_.at(row, column);
    const std::optional<CellReader::Pair> halves = cells_.Split(cell);
    if (!halves) {
      const bool commas = cells_.comma() == Comma::kUnknown && cells_.Peek(cell);
      sheet_.Fail(row, column,
                  fmt::format("expected a pair of payoffs like the other cells, found {}{}{}",
                              Quoted(cell), Advice(row, column),
                              commas ? "; if their commas are part of numbers, use --layout "
                                       "decimal-comma or --layout thousands"
                                     : ""));
    }
    if (!layout_.pairs && (ShowsOneNumber(halves->first) || ShowsOneNumber(halves->second)) &&
        cells_.Peek(cell)) {
      FailOnComma(row, column);
    }
    return {cells_.Read(row, column, halves->first, Advice(row, column)),
            cells_.Read(row, column, halves->second, Advice(row, column))};
  }

  std::pair<Rational, Rational> ReadZeroSum(size_t row, size_t column) {
    const std::string_view cell = sheet_.at(row, column);
    if (!layout_.pairs && cell.find(',') != std::string_view::npos &&
        cells_.comma() == Comma::kUnknown && cells_.IsPair(cell)) {
      FailOnComma(row, column);
    }
    const Rational payoff = cells_.Read(row, column, cell, Advice(row, column));
    return {payoff, -payoff};
  }

  CellReader& cells_;
  const Sheet& sheet_;
  const Layout& layout_;
  bool pairs_ = false;
  bool header_ = false;
  bool labels_ = false;
};

}  // namespace

PayoffTable ReadGrid(CellReader& cells, const Layout& layout, Rounder& rounder) {
  return GridReader(cells, layout).Read(rounder);
}

}  // namespace nearnash::formats
