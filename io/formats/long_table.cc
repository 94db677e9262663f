// A payoff table with one row for each action profile: n actions, then n payoffs.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/limits.h"
#include "io/formats/payoff_table.h"

namespace nearnash::formats {
namespace {

// The first n columns, taken as actions.
class ActionColumns {
 public:
  ActionColumns(const Sheet& sheet, size_t first_row)
      : sheet_(sheet),
        first_row_(first_row),
        players_(sheet.columns() / 2),
        labels_(players_),
        chosen_(rows() * players_),
        order_(rows()) {
    for (size_t i = 0; i < players_; ++i) NumberActions(i);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, [&](Index a, Index b) {
      return std::ranges::lexicographical_compare(profile(a), profile(b));
    });
    for (size_t k = 1; k < rows(); ++k) repeats_ += Repeats(k);
  }

  size_t rows() const { return sheet_.rows() - first_row_; }
  // Once the table is complete, the row that holds this profile.
  size_t RowOf(size_t profile) const { return first_row_ + order_[profile]; }
  const std::vector<std::vector<std::string>>& labels() const { return labels_; }

  bool complete() const { return repeats_ == 0 && combinations() == static_cast<double>(rows()); }
  // As a table that was meant to be complete would be.
  bool nearly_complete() const {
    return 2.0 * static_cast<double>(rows() - repeats_) > combinations() &&
           repeats_ <= std::max<size_t>(1, rows() / 4);
  }
  size_t players_with_a_choice() const {
    return std::ranges::count_if(labels_, [](const auto& own) { return own.size() > 1; });
  }

  // For a table that is not complete: the row to blame, and a repeated or missing profile.
  std::pair<size_t, std::string> Fault() const {
    for (size_t k = 1; k < rows(); ++k) {
      if (!Repeats(k)) continue;
      return {RowOf(k), fmt::format("the profile {} is also on line {}", Show(profile(order_[k])),
                                    sheet_.line(RowOf(k - 1)))};
    }
    std::vector<Index> wanted(players_);
    for (size_t k = 0; k < rows() && std::ranges::equal(wanted, profile(order_[k])); ++k) {
      for (size_t i = players_; i-- > 0 && ++wanted[i] == labels_[i].size();) wanted[i] = 0;
    }
    return {sheet_.rows() - 1, fmt::format("the profile {} is missing", Show(wanted)) + Rarest()};
  }

 private:
  void NumberActions(size_t player) {
    std::unordered_map<std::string_view, Index> as_written;
    std::unordered_map<std::string, Index> composed;
    for (size_t r = 0; r < rows(); ++r) {
      const std::string_view label = sheet_.at(first_row_ + r, player);
      const auto [known, fresh] = as_written.try_emplace(label);
      if (fresh) {
        known->second = composed.try_emplace(Composed(label), composed.size()).first->second;
        if (composed.size() > labels_[player].size()) labels_[player].emplace_back(label);
      }
      chosen_[r * players_ + player] = known->second;
    }
  }

  std::span<const Index> profile(size_t r) const {
    return std::span(chosen_).subspan(r * players_, players_);
  }
  bool Repeats(size_t k) const {
    return std::ranges::equal(profile(order_[k]), profile(order_[k - 1]));
  }
  double combinations() const {
    double product = 1;
    for (const auto& own : labels_) product *= static_cast<double>(own.size());
    return product;
  }

  std::string Show(std::span<const Index> actions) const {
    std::string text;
    for (size_t i = 0; i < players_; ++i)
      text += (i == 0 ? "(" : ", ") + Quoted(labels_[i][actions[i]]);
    return text + ")";
  }

  // A misspelt action makes many profiles seem missing, and is itself used once.
  std::string Rarest() const {
    for (size_t i = 0; i < players_; ++i) {
      std::vector<Index> uses(labels_[i].size());
      for (size_t r = 0; r < rows(); ++r) ++uses[profile(r)[i]];
      if (std::ranges::max(uses) == 1) continue;
      for (size_t r = 0; r < rows(); ++r) {
        if (uses[profile(r)[i]] != 1) continue;
        return fmt::format(" (the action {} is on line {} alone)",
                           Quoted(labels_[i][profile(r)[i]]), sheet_.line(first_row_ + r));
      }
    }
    return "";
  }

  const Sheet& sheet_;
  size_t first_row_;
  size_t players_;
  std::vector<std::vector<std::string>> labels_;
  std::vector<Index> chosen_;  // [row][player]
  std::vector<Index> order_;   // The rows, sorted by profile.
  size_t repeats_ = 0;
};

bool HasHeader(const CellReader& cells) {
  const Sheet& sheet = cells.sheet();
  for (size_t column = sheet.columns() / 2; column < sheet.columns(); ++column) {
    const std::string_view cell = sheet.at(0, column);
    if (!cell.empty() && !IsName(cell)) return false;
  }
  return true;
}

template <class Test>
bool MostOfColumn(const Sheet& sheet, size_t first_row, size_t column, Test&& test) {
  size_t passed = 0;
  for (size_t row = first_row; row < sheet.rows(); ++row) passed += test(sheet.at(row, column));
  return 2 * passed > sheet.rows() - first_row;
}

// Actions may be numbered from 0 or 1, or be quantities; a negative number speaks for a payoff.
bool HasNegative(const ActionColumns& actions) {
  return std::ranges::any_of(actions.labels(), [](const auto& own) {
    return std::ranges::any_of(own,
                               [](const std::string& label) { return label.starts_with('-'); });
  });
}

// For a table whose second column holds numbers.
bool IsLong(const Sheet& sheet, const ActionColumns& actions, bool header) {
  constexpr std::string_view kBoth =
      "the table is ambiguous: it may be a zero-sum grid (--layout grid), or a long table with "
      "numbered actions (--layout long)";
  if (actions.complete()) {
    // With one player to choose, any grid that has a constant column would pass.
    if (actions.players_with_a_choice() < 2) sheet.Fail(0, kBoth);
    return true;
  }
  if (actions.nearly_complete() && actions.players_with_a_choice() >= 2 && actions.rows() > 2 &&
      (header || !HasNegative(actions))) {
    const auto [row, fault] = actions.Fault();
    sheet.Fail(row, fmt::format("{} in which {}", kBoth, fault));
  }
  return false;
}

void CheckRowsAreFull(const Sheet& sheet, size_t first_row) {
  if (first_row == sheet.rows()) sheet.Fail(0, "found no payoffs before the end of file");
  for (size_t row = first_row; row < sheet.rows(); ++row) {
    for (size_t column = 0; column < sheet.columns(); ++column) {
      if (!sheet.at(row, column).empty()) continue;
      sheet.Fail(row, column,
                 fmt::format("the cell is empty; each row of this long table needs {0} actions and "
                             "{0} payoffs",
                             sheet.columns() / 2));
    }
  }
}

bool AnyRowIsShort(const Sheet& sheet, size_t first_row) {
  for (size_t row = first_row; row < sheet.rows(); ++row) {
    if (sheet.width(row) < sheet.columns()) return true;
  }
  return false;
}

}  // namespace

std::optional<PayoffTable> ReadLongTable(CellReader& cells, const Layout& layout,
                                         Rounder& rounder) {
  if (layout.grid == true) return std::nullopt;
  const Sheet& sheet = cells.sheet();
  const size_t n = sheet.columns() / 2;
  const bool header = layout.header.value_or(HasHeader(cells));
  const size_t first_row = header ? 1 : 0;
  const bool named = n >= 2 && MostOfColumn(sheet, first_row, 1, IsName);
  const bool certain = layout.grid == false || named;
  if (sheet.columns() % 2 != 0 || n > kMaxPlayers) {
    if (!certain) return std::nullopt;
    sheet.Fail(0, fmt::format("a long table has a column of actions for each player (at most {}), "
                              "then a column of payoffs for each, but this one has {} columns",
                              kMaxPlayers, sheet.columns()));
  }
  if (!certain) {
    const auto is_pair = [&](std::string_view cell) { return cells.IsPair(cell); };
    if (n < 2 || first_row == sheet.rows() || sheet.at(0, 0).empty() ||
        AnyRowIsShort(sheet, first_row) || MostOfColumn(sheet, first_row, 1, is_pair)) {
      return std::nullopt;
    }
  } else {
    CheckRowsAreFull(sheet, first_row);
  }

  const ActionColumns actions(sheet, first_row);
  if (!certain && !IsLong(sheet, actions, header)) return std::nullopt;
  if (!actions.complete()) {
    // A row that is no profile at all, such as a second header, is the likelier cause.
    for (size_t row = first_row; row < sheet.rows(); ++row) cells.Read(row, n, sheet.at(row, n));
    const auto [row, fault] = actions.Fault();
    sheet.Fail(row, "in this long table, " + fault);
  }

  Matrix matrix{.actions = actions.labels()};
  for (size_t i = 0; i < n; ++i) {
    matrix.players.push_back(header ? std::string(sheet.at(0, i))
                                    : fmt::format("Player {}", i + 1));
  }
  Allocate(sheet, matrix, rounder);
  for (size_t profile = 0; profile < actions.rows(); ++profile) {
    const size_t row = actions.RowOf(profile);
    for (size_t i = 0; i < n; ++i) {
      SetPayoff(sheet, row, matrix, rounder, profile, i,
                cells.Read(row, n + i, sheet.at(row, n + i)));
    }
  }
  return PayoffTable{std::move(matrix), header ? "long table with a header" : "long table"};
}

}  // namespace nearnash::formats
