// A payoff table with one row for each action profile: n actions, then n payoffs.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/limits.h"
#include "engine/base/parse.h"
#include "io/csv/payoff_table.h"

namespace nearnash::formats {
namespace {

// Any odd column out is an index, and comes first.
size_t FirstActionColumn(const Sheet& sheet) { return sheet.columns() % 2; }
size_t FirstPayoffColumn(const Sheet& sheet) { return sheet.columns() - sheet.columns() / 2; }

// The n columns before the payoffs, taken as actions.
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
    for (size_t k = 1; k < rows(); ++k) {
      if (!Repeats(k)) continue;
      ++repeats_;
      conflicts_ += !SamePayoffs(RowOf(k), RowOf(k - 1));
    }
  }

  size_t rows() const { return sheet_.rows() - first_row_; }
  // Once the table is complete, the row that holds this profile.
  size_t RowOf(size_t profile) const { return first_row_ + order_[profile]; }
  const std::vector<std::vector<std::string>>& labels() const { return labels_; }

  bool complete() const { return repeats_ == 0 && combinations() == static_cast<double>(rows()); }
  // As a table that was meant to be complete would be.
  bool nearly_complete() const {
    return 2.0 * static_cast<double>(rows() - repeats_) > combinations() &&
           conflicts_ <= std::max<size_t>(1, rows() / 4);
  }
  // Whether mending one row would complete a table whose actions count from 0 or 1.
  bool one_row_amiss() const {
    if (repeats_ > 0) return false;
    std::vector<std::vector<Index>> uses(players_);
    for (size_t i = 0; i < players_; ++i) uses[i] = Uses(i);
    for (size_t r = 0; r < rows(); ++r) {
      const auto stray = [&](size_t i) { return uses[i][profile(r)[i]] == 1; };
      const auto others = [&](size_t i) { return labels_[i].size() - stray(i); };
      double product = 1;
      for (size_t i = 0; i < players_; ++i) product *= static_cast<double>(others(i));
      bool counted = product == static_cast<double>(rows());
      for (size_t i = 0; i < players_ && counted; ++i) {
        counted = others(i) > 1;
        for (size_t a = 0; a < labels_[i].size() && counted; ++a) {
          counted = (stray(i) && a == profile(r)[i]) ||
                    ParseNumber<size_t>(labels_[i][a]).value_or(SIZE_MAX) <= others(i);
        }
      }
      if (counted) return true;
    }
    return false;
  }
  // As when someone lists profiles: in order, or with the same actions for every player.
  bool regular() const {
    const std::unordered_set<std::string_view> first(labels_[0].begin(), labels_[0].end());
    return std::ranges::is_sorted(order_) || std::ranges::all_of(labels_, [&](const auto& own) {
             return first == std::unordered_set<std::string_view>(own.begin(), own.end());
           });
  }
  // Whether the last columns hold nothing but what the first do, as in a grid of wins and losses.
  bool payoffs_look_alike() const {
    std::unordered_set<std::string_view> actions = {"0"};
    for (const auto& own : labels_) actions.insert(own.begin(), own.end());
    for (size_t row = first_row_; row < sheet_.rows(); ++row) {
      for (size_t column = FirstPayoffColumn(sheet_); column < sheet_.columns(); ++column) {
        if (!actions.contains(sheet_.at(row, column))) return false;
      }
    }
    return true;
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
      const std::string_view label = sheet_.at(first_row_ + r, FirstActionColumn(sheet_) + player);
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
  bool SamePayoffs(size_t row, size_t other) const {
    for (size_t column = FirstPayoffColumn(sheet_); column < sheet_.columns(); ++column) {
      if (sheet_.at(row, column) != sheet_.at(other, column)) return false;
    }
    return true;
  }
  std::vector<Index> Uses(size_t player) const {
    std::vector<Index> uses(labels_[player].size());
    for (size_t r = 0; r < rows(); ++r) ++uses[profile(r)[player]];
    return uses;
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
      const std::vector<Index> uses = Uses(i);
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
  size_t conflicts_ = 0;  // Repeats with other payoffs, unlike a row that was pasted twice.
};

bool HasHeader(const CellReader& cells) {
  const Sheet& sheet = cells.sheet();
  for (size_t column = sheet.columns() / 2; column < sheet.columns(); ++column) {
    const std::string_view cell = sheet.at(0, column);
    if (!cell.empty() && !IsName(cell)) return false;
  }
  return true;
}

// As pandas and R write by default: an unnamed first column of row numbers.
bool HasIndex(const Sheet& sheet) {
  if (sheet.columns() % 2 == 0 || sheet.columns() < 5 || !sheet.at(0, 0).empty()) return false;
  for (size_t row = 1; row < sheet.rows(); ++row) {
    if (!ParseNumber<size_t>(sheet.at(row, 0))) return false;
  }
  return true;
}

// Whether the header calls the last n columns payoffs, and no others: "Ann's payoff", u1 or uAnn.
bool NamesPayoffs(const Sheet& sheet) {
  const auto says_payoff = [](const std::string& name) {
    return name.find("payoff") != name.npos || name.find("utility") != name.npos ||
           name.find("profit") != name.npos;
  };
  for (size_t i = 0; i < sheet.columns() / 2; ++i) {
    const std::string action = LowerCase(sheet.at(0, FirstActionColumn(sheet) + i));
    std::string payoff = LowerCase(sheet.at(0, FirstPayoffColumn(sheet) + i));
    std::erase(payoff, '_');
    const bool symbol = payoff == fmt::format("u{}", i + 1) || payoff == "u" + action;
    if (says_payoff(action) || !(symbol || says_payoff(payoff))) return false;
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
  const bool announced = header && NamesPayoffs(sheet);
  // With one player to choose, any grid that has a constant column would pass.
  const bool choices = actions.players_with_a_choice() >= 2;
  if (actions.complete()) {
    const bool indexed = FirstActionColumn(sheet) > 0;
    if (indexed ? choices || announced : !choices) sheet.Fail(0, kBoth);
    return !indexed;
  }
  const auto like_actions = [&] {
    return header || !HasNegative(actions) || (actions.regular() && !actions.payoffs_look_alike());
  };
  if (announced || (choices && actions.rows() > 2 &&
                    (actions.nearly_complete() ? like_actions() : actions.one_row_amiss()))) {
    const auto [row, fault] = actions.Fault();
    sheet.Fail(row, fmt::format("{} in which {}", kBoth, fault));
  }
  return false;
}

// As when a zero-sum matrix is melted into row, column and payoff.
bool ListsPairsOfActions(const Sheet& sheet) {
  std::set<std::string_view> first;
  std::set<std::string_view> second;
  std::set<std::pair<std::string_view, std::string_view>> both;
  for (size_t row = 1; row < sheet.rows(); ++row) {
    if (sheet.at(row, 0).starts_with('-') || sheet.at(row, 1).starts_with('-')) return false;
    first.insert(sheet.at(row, 0));
    second.insert(sheet.at(row, 1));
    if (!both.emplace(sheet.at(row, 0), sheet.at(row, 1)).second) return false;
  }
  return first.size() > 1 && second.size() > 1 && both.size() == first.size() * second.size();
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
  const bool indexed = layout.header != false && HasIndex(sheet);
  const bool header = indexed || layout.header.value_or(HasHeader(cells));
  const size_t first_row = header ? 1 : 0;
  const bool named = n >= 2 && (MostOfColumn(sheet, first_row, 1, IsName) ||
                                (indexed && MostOfColumn(sheet, first_row, 2, IsName)));
  const bool certain = layout.grid == false || named;
  if ((sheet.columns() % 2 != 0 && !indexed) || n > kMaxPlayers) {
    if (!certain && header && ListsPairsOfActions(sheet)) {
      sheet.Fail(
          0,
          "the table is ambiguous: it may be a zero-sum grid (--layout grid), or a long table "
          "whose two columns of actions need exactly two columns of payoffs");
    }
    if (!certain) return std::nullopt;
    sheet.Fail(0, fmt::format("a long table has a column of actions for each player (at most {}), "
                              "then a column of payoffs for each, but this one has {} columns",
                              kMaxPlayers, sheet.columns()));
  }
  if (!certain) {
    const auto is_pair = [&](std::string_view cell) { return cells.IsPair(cell); };
    if (n < 2 || first_row == sheet.rows() ||
        (indexed ? !HasHeader(cells) : sheet.at(0, 0).empty()) || AnyRowIsShort(sheet, first_row) ||
        MostOfColumn(sheet, first_row, 1, is_pair)) {
      return std::nullopt;
    }
  } else {
    CheckRowsAreFull(sheet, first_row);
  }

  const ActionColumns actions(sheet, first_row);
  const size_t payoffs = FirstPayoffColumn(sheet);
  if (!certain && !IsLong(sheet, actions, header)) return std::nullopt;
  if (!actions.complete()) {
    // A row that is no profile at all, such as a second header, is the likelier cause.
    for (size_t row = first_row; row < sheet.rows(); ++row) {
      cells.Read(row, payoffs, sheet.at(row, payoffs));
    }
    const auto [row, fault] = actions.Fault();
    sheet.Fail(row, "in this long table, " + fault);
  }

  Matrix matrix{.actions = actions.labels()};
  for (size_t i = 0; i < n; ++i) {
    matrix.players.push_back(header ? std::string(sheet.at(0, FirstActionColumn(sheet) + i))
                                    : fmt::format("Player {}", i + 1));
  }
  Allocate(sheet, matrix, rounder);
  for (size_t profile = 0; profile < actions.rows(); ++profile) {
    const size_t row = actions.RowOf(profile);
    for (size_t i = 0; i < n; ++i) {
      SetPayoff(sheet, row, matrix, rounder, profile, i,
                cells.Read(row, payoffs + i, sheet.at(row, payoffs + i)));
    }
  }
  return PayoffTable{std::move(matrix), indexed  ? "long table with a header and an index"
                                        : header ? "long table with a header"
                                                 : "long table"};
}

}  // namespace nearnash::formats
