// A payoff table with one row for each action profile. Some n columns list every combination of
// actions once, n others hold the payoffs, and the rest are left out.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "engine/base/limits.h"
#include "io/csv/readings.h"

namespace nearnash::formats {
namespace {

using Columns = std::vector<size_t>;
constexpr Index kNoRow = UINT32_MAX;

template <class Test>
Columns Those(Columns columns, Test test) {
  std::erase_if(columns, std::not_fn(test));
  return columns;
}

// In lower case, so that "Ann's payoff", "payoff_ann" and "uAnn" share a word, as a1 and u1 do.
std::set<std::string> WordsOf(std::string_view heading) {
  const auto kind = [](uint8_t c) { return c > 127 || std::isalpha(c) ? 2 : std::isdigit(c) != 0; };
  const auto apart = [&](uint8_t a, uint8_t b) {
    return kind(a) != kind(b) || (std::islower(a) && std::isupper(b));
  };
  std::set<std::string> words;
  for (std::string_view rest = heading; !rest.empty();) {
    const auto word = rest.substr(0, std::ranges::adjacent_find(rest, apart) - rest.begin() + 1);
    if (kind(word[0]) != 0 && word != "s") words.insert(Composed(LowerCase(word)));
    rest.remove_prefix(word.size());
  }
  return words;
}

bool SaysPayoff(const std::set<std::string>& words) {
  const auto says = [](const std::string& word) {
    return word.starts_with("payoff") || word.starts_with("utilit") || word.starts_with("profit");
  };
  return (words.size() == 2 && words.contains("u")) || std::ranges::any_of(words, says);
}

// A column, taken as one player's actions.
struct ActionColumn {
  std::vector<std::string> labels;  // By first appearance.
  std::vector<Index> label_of;      // By row of the sheet.
  std::vector<Index> uses;          // By label.
};

// What some columns list, taken as the players' actions.
struct Listing {
  Columns columns;
  std::vector<Index> row_of;  // By profile, as Matrix counts them; kNoRow if it is missing.
  size_t distinct = 0;
  double combinations = 1;
  size_t conflicts = 0;  // Repeats with another last cell, unlike a row that was pasted twice.
  size_t row = 0;        // To blame for the fault.
  std::string fault;     // Empty if every combination is there once.
};

class LongTable {
 public:
  LongTable(const Sheet& sheet, TableReadings& readings)
      : sheet_(sheet), readings_(readings), hints_(readings.hints) {
    Columns all(sheet.columns());
    std::iota(all.begin(), all.end(), 0);
    const size_t last = sheet.rows() - 1;
    const Columns figures = Those(all, [&](size_t c) { return AnyNumber(sheet.at(last, c)); });
    const Columns headed = Those(figures, [&](size_t c) { return IsName(sheet.at(0, c)); });
    header_ = hints_.header.value_or(!headed.empty() && 2 * headed.size() >= figures.size());
    rows_ = sheet.rows() - header_;
    for (const size_t c : all) words_.push_back(WordsOf(header_ ? sheet.at(0, c) : ""));
    indexed_ = header_ && sheet.at(0, 0).empty();
    indexed_ |=
        rows_ > 3 && !SaysPayoff(words_[0]) && IsNumbered(0) && Column(0).uses.size() == rows_;
    all.erase(all.begin(), all.begin() + indexed_);
    numeric_ = Those(all, [&](size_t c) { return Mostly(c, AnyNumber); });
    names_ = Those(all, [&](size_t c) { return Mostly(c, IsName); });
    announced_ = hints_.payoffs ? Hinted(*hints_.payoffs)
                                : Those(numeric_, [&](size_t c) { return SaysPayoff(words_[c]); });
    others_ = Those(all, [&](size_t c) { return std::ranges::count(announced_, c) == 0; });
    announces_ = announced_.size() >= 2 && announced_.size() <= others_.size();
    certain_ = hints_.shape || (!names_.empty() && names_.back() > 0 && sheet.columns() > 2);
  }

  bool Try() {
    const auto is_pair = [](std::string_view cell) { return IsPair(cell) && !AnyNumber(cell); };
    const auto holds_pairs = [&](size_t c) {
      return Mostly(c, sheet_.separator() == ';' ? +is_pair : IsPair);
    };
    const bool pairs = std::ranges::any_of(others_, holds_pairs);
    const bool like_a_grid = certain_ ? pairs && numeric_.size() < 2
                                      : pairs || rows_ < 2 || (indexed_ && !Mostly(0, AnyNumber));
    if (rows_ == 0 || others_.empty()) return false;
    if (like_a_grid && !announces_ && !hints_.shape) return false;

    // The usual table has n columns of actions and then n of payoffs.
    const size_t n = announces_ ? announced_.size() : (others_.size() + announced_.size()) / 2;
    Columns first = others_;
    first.resize(std::clamp<size_t>(n, 1, first.size()));
    if (names_.size() == first.size()) first = names_;
    const Listing usual = List(hints_.actions ? Hinted(*hints_.actions) : first);
    const bool plain = IsPlain(usual.columns);
    if (hints_.actions || (plain && usual.fault.empty())) {
      return Offer(usual) || (!indexed_ && Choosers(usual) >= 2 && !LooksLikePayoffs(usual));
    }
    // In any other, the actions are among the columns whose values all recur equally often.
    const Columns even = Those(others_, [&](size_t c) { return IsEven(c); });
    const Columns owners = Those(even, [&](size_t c) {
      return std::ranges::any_of(numeric_,
                                 [&](size_t paid) { return paid != c && Owner(paid, even) == c; });
    });
    const Columns named = Those(even, [&](size_t c) { return std::ranges::count(names_, c); });
    const auto before = [&](const Columns& payoffs) {
      return Those(even, [&](size_t c) { return !payoffs.empty() && c < payoffs[0]; });
    };
    const bool meant = certain_ || announces_;
    for (const Columns& columns : {owners, named, before(numeric_), even, before(announced_)}) {
      if (columns.size() < 2) continue;
      const Listing other = List(columns);
      if (other.fault.empty() && (meant || !LooksLikePayoffs(other))) return Offer(other);
    }
    return (meant || (plain && IsNearlyComplete(usual))) && Offer(usual);
  }

 private:
  // By a vote of the first rows, so that one faulty cell is blamed and not its column.
  template <class Test>
  bool Mostly(size_t column, Test test) const {
    const size_t voters = std::min<size_t>(rows_, 100);
    size_t votes = 0;
    for (size_t r = 0; r < voters; ++r)
      votes += static_cast<bool>(test(sheet_.at(header_ + r, column)));
    return 2 * votes > voters;
  }

  const ActionColumn& Column(size_t at) {
    const auto [entry, is_new] =
        columns_.try_emplace(at, ActionColumn{.label_of = std::vector<Index>(header_)});
    ActionColumn& made = entry->second;
    std::unordered_map<std::string, Index> known;
    for (size_t row = header_; is_new && row < sheet_.rows(); ++row) {
      const auto [label, fresh] = known.try_emplace(Composed(sheet_.at(row, at)), known.size());
      if (fresh) made.labels.emplace_back(sheet_.at(row, at));
      made.uses.resize(known.size());
      ++made.uses[made.label_of.emplace_back(label->second)];
    }
    return made;
  }

  bool IsEven(size_t at) {
    const auto [fewest, most] = std::ranges::minmax(Column(at).uses);
    return fewest == most && most > 1 && most < rows_ &&
           std::ranges::count(Column(at).labels, "") == 0;
  }

  // Whether its values first appear as 0, 1, 2, ... or as 1, 2, 3, ...
  bool IsNumbered(size_t at) {
    size_t next = Column(at).labels[0] == "0" ? 0 : 1;
    return std::ranges::all_of(Column(at).labels,
                               [&](auto& label) { return label == fmt::to_string(next++); });
  }

  Columns Hinted(Columns numbers) const {
    for (size_t& number : numbers) number -= sheet_.number(0);
    if (std::ranges::max(numbers) < sheet_.columns()) return numbers;
    sheet_.Fail(0, "the layout names a column that is empty");
  }

  Listing List(const Columns& columns) {
    Listing listing{.columns = columns, .row = sheet_.rows() - 1};
    std::vector<uint64_t> profiles(sheet_.rows());
    for (const size_t c : columns) {
      const ActionColumn& own = Column(c);
      listing.combinations *= static_cast<double>(own.labels.size());
      for (size_t row = header_; row < sheet_.rows(); ++row) {
        profiles[row] = profiles[row] * own.labels.size() + own.label_of[row];
        if (own.uses[own.label_of[row]] == 1) listing.row = row;  // As a misspelt action is.
        if (!sheet_.at(row, c).empty()) continue;
        return {.columns = columns,
                .row = row,
                .fault = fmt::format("column {} is empty", sheet_.number(c))};
      }
    }
    const auto show = [&](uint64_t profile) {
      std::vector<std::string> labels(columns.size());
      for (size_t i = columns.size(); i-- > 0; profile /= Column(columns[i]).labels.size()) {
        labels[i] = Quoted(Column(columns[i]).labels[profile % Column(columns[i]).labels.size()]);
      }
      return fmt::format("the profile ({})", fmt::join(labels, ", "));
    };
    // With far more combinations than rows, the first of them are enough to show a fault.
    listing.row_of.assign(static_cast<size_t>(std::min(listing.combinations, 3.0 * rows_)), kNoRow);
    for (size_t row = header_, end = sheet_.columns() - 1; row < sheet_.rows(); ++row) {
      if (profiles[row] >= listing.row_of.size()) continue;
      Index& earlier = listing.row_of[profiles[row]];
      listing.distinct += earlier == kNoRow;
      earlier = std::min<Index>(earlier, row);
      listing.conflicts += sheet_.at(row, end) != sheet_.at(earlier, end);
      if (earlier == row || !listing.fault.empty()) continue;
      listing.row = row;
      listing.fault =
          fmt::format("{} is also on line {}", show(profiles[row]), sheet_.line(earlier));
    }
    if (listing.fault.empty() && listing.combinations > static_cast<double>(rows_)) {
      const size_t missing = std::ranges::find(listing.row_of, kNoRow) - listing.row_of.begin();
      listing.fault = show(missing) + " is missing, or an action is misspelt";
    }
    return listing;
  }

  size_t Choosers(const Listing& listing) {
    return Those(listing.columns, [&](size_t c) { return Column(c).labels.size() > 1; }).size();
  }

  // Negative actions speak for a grid, and so do wins and losses: the same few values everywhere.
  bool LooksLikePayoffs(const Listing& listing, bool negatives_count = true) {
    std::set<std::string_view> actions = {"0"};
    for (const size_t c : listing.columns)
      actions.insert(Column(c).labels.begin(), Column(c).labels.end());
    const auto negative = [](std::string_view label) { return label.starts_with('-'); };
    const auto alike = [&](size_t c) {
      return std::ranges::all_of(Column(c).labels,
                                 [&](auto& label) { return actions.contains(label); });
    };
    return (negatives_count && std::ranges::any_of(actions, negative)) ||
           ((actions.size() <= 2 || (rows_ <= 4 && !header_)) &&
            std::ranges::all_of(numeric_, alike));
  }

  // As a table would be that has a row missing, mistyped or repeated.
  bool IsNearlyComplete(const Listing& listing) {
    const double share = static_cast<double>(listing.distinct) / listing.combinations;
    if (Choosers(listing) < 2 || rows_ < 3 || listing.conflicts > std::max<size_t>(1, rows_ / 4))
      return false;
    const auto numbered = [&](size_t c) { return IsNumbered(c); };
    if (std::ranges::all_of(listing.columns, numbered)) return share > 1.0 / 3;
    const bool same_actions =
        Column(listing.columns[0]).labels == Column(listing.columns[1]).labels;
    return share > 0.5 && (header_ || !LooksLikePayoffs(listing, !same_actions));
  }

  bool IsPlain(const Columns& actions) {
    const size_t n = actions.size();
    const Columns payoffs = Payoffs(actions);
    // Under a header, a column that never changes may as well be the game's name as a player.
    const bool idle = header_ && n > 2 && !announces_ && Choosers({.columns = actions}) < n;
    return n >= (hints_.shape ? 1 : 2) && sheet_.columns() == 2 * n + indexed_ && !idle &&
           payoffs.size() == n && std::ranges::max(actions) < std::ranges::min(payoffs);
  }

  // The column of the only player with whose heading this one shares a word of that player's own.
  std::optional<size_t> Owner(size_t column, const Columns& actions) const {
    std::set<size_t> owners;
    for (const std::string& word : words_[column]) {
      const Columns sharing =
          Those(actions, [&](size_t c) { return c != column && words_[c].contains(word); });
      if (sharing.size() == 1) owners.insert(sharing[0]);
    }
    return owners.size() == 1 ? std::optional(*owners.begin()) : std::nullopt;
  }

  // The columns that may be payoffs beside these actions, by player if their headings tell.
  Columns Payoffs(const Columns& actions) const {
    if (hints_.payoffs) return announced_;
    Columns payoffs =
        Those(numeric_, [&](size_t c) { return std::ranges::count(actions, c) == 0; });
    const auto owned = [&](size_t c) { return Owner(c, actions).has_value(); };
    if (!announced_.empty() &&
        (payoffs.size() != actions.size() || !std::ranges::all_of(payoffs, owned))) {
      payoffs =
          Those(announced_, owned).size() == actions.size() ? Those(announced_, owned) : announced_;
    }
    for (size_t i = 0; i < actions.size() && payoffs.size() == actions.size(); ++i) {
      const auto own =
          std::ranges::find(payoffs, actions[i], [&](size_t c) { return Owner(c, actions); });
      if (own != payoffs.end()) std::swap(payoffs[i], *own);
    }
    return payoffs;
  }

  std::string Show(Columns columns) const {
    for (size_t& column : columns) column = sheet_.number(column);
    return fmt::to_string(fmt::join(columns, "/"));
  }

  // A long table with a fault is offered too, so that it is not taken for a grid unasked.
  bool Offer(const Listing& listing) {
    const Columns& actions = listing.columns;
    const Columns payoffs = Payoffs(actions);
    const std::string where = fmt::format("actions={}+payoffs={}", Show(actions), Show(payoffs));
    const bool plain = IsPlain(actions) && std::ranges::is_sorted(payoffs);
    std::string fault = listing.fault;
    if (fault.empty() && payoffs.size() != actions.size()) {
      fault = fmt::format("{} players need as many columns of payoffs", actions.size());
    }
    if (!fault.empty() && !plain)
      fault += fmt::format("; if {} is wrong, give the right columns as --layout", where);
    if (!fault.empty() && certain_) sheet_.Fail(listing.row, "in this long table, " + fault);
    readings_.Try(sheet_, [&](TableReading& reading) {
      reading.words = {"long"};
      reading.description = fmt::format("long table{}{}", header_ ? " with a header" : "",
                                        !fault.empty() ? " in which " + fault
                                        : plain        ? ""
                                                       : ", " + where);
      if (!fault.empty()) reading.Doubt(listing.row, "in this long table, " + fault);
      if (!fault.empty()) return true;
      reading.matrix = {};
      for (const size_t c : actions) {
        const std::string seat = fmt::format("Player {}", reading.matrix.players.size() + 1);
        reading.matrix.players.emplace_back(header_ ? sheet_.at(0, c) : seat);
        reading.matrix.actions.push_back(Column(c).labels);
      }
      for (size_t profile = 0; profile < rows_; ++profile) {
        for (size_t i = 0, row = listing.row_of[profile]; i < actions.size(); ++i) {
          reading.Set(profile, i, reading.Number(row, payoffs[i], sheet_.at(row, payoffs[i])));
        }
      }
      return true;
    });
    return fault.empty() && (certain_ || announces_);
  }

  const Sheet& sheet_;
  TableReadings& readings_;
  const TableHints& hints_;
  bool header_ = false;
  size_t rows_ = 0;
  bool indexed_ =
      false;  // The first column has no name or numbers the rows, as pandas and R write.
  bool announces_ = false;  // Several columns are called payoffs, with as many left for actions.
  bool certain_ = false;    // The user says that it is long, or names stand where no grid has them.
  Columns numeric_, names_, announced_, others_;  // The last are those not announced as payoffs.
  std::vector<std::set<std::string>> words_;      // Of each heading.
  std::map<size_t, ActionColumn> columns_;        // Each is made when it is first needed.
};

}  // namespace

bool TryLongTable(const Sheet& sheet, TableReadings& readings) {
  // Room for every player's two columns, and as many again for notes.
  return sheet.columns() <= 4 * kMaxPlayers && LongTable(sheet, readings).Try();
}

}  // namespace nearnash::formats
