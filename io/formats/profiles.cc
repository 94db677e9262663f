#include "io/formats/profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/text.h"
#include "io/csv/sheet.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

constexpr std::string_view kSeparators = ",;\t";

// The separator after the tag, if this is an NE line. A spreadsheet may have saved it again.
std::optional<char> NeSeparator(std::string_view line) {
  const size_t end = line.find_first_of(kSeparators);
  const std::string_view tag = Trimmed(line.substr(0, end));
  if (tag != "NE" && tag != "\"NE\"") return std::nullopt;
  return end == std::string_view::npos ? ',' : line[end];
}

// The separator, if this line names the columns of a strategy table.
std::optional<char> HeaderSeparator(std::string_view line, TableOf kind) {
  std::string bare(line);
  std::erase(bare, '"');
  for (const char separator : kSeparators) {
    const std::vector<std::string_view> names = Split(bare, separator);
    const auto has = [&](StrategyRow::Field field) {
      return std::ranges::count(names, field, StrategyRow::FieldFor) > 0;
    };
    if ((has(&StrategyRow::probability) || kind == TableOf::kCounts) &&
        (has(&StrategyRow::action) || has(&StrategyRow::action_number))) {
      return separator;
    }
  }
  return std::nullopt;
}

// Gambit prints mixtures of reduced strategies under the same tag, and a player may have as many of
// those as it has actions. They sum to 1 for each player, and not at each infoset.
bool MixesStrategies(const Game& game, const ExactProfile& profile) {
  constexpr double kRounding = 1e-3;
  bool splits_a_unit = false;
  for (size_t i = 0; i < profile.size(); ++i) {
    const std::vector<Infoset>& infosets = game.players[i].infosets;
    std::vector<double> strategies(profile[i].size(), 1);  // From each sequence on.
    double total = 0;
    for (size_t at = infosets.size(); at-- > 0;) {
      double choices = 0;
      double sum = 0;
      for (Index s = infosets[at].first; s < infosets[at].first + infosets[at].actions; ++s) {
        choices += strategies[s];
        sum += profile[i][s].ToDouble();
      }
      strategies[infosets[at].parent] *= choices;
      total += sum;
      splits_a_unit = splits_a_unit || (sum > kRounding && sum < 1 - kRounding);
    }
    const auto actions = static_cast<double>(profile[i].size() - 1);
    if (strategies[0] != actions || std::abs(total - 1) > kRounding) return false;
  }
  return splits_a_unit;
}

ExactProfile ReadNeLine(const Sheet& line, const Game& game, TableOf kind) {
  size_t expected = 0;
  for (const Player& player : game.players) expected += player.sequences - 1;
  try {
    if (line.columns() - 1 != expected) {
      throw InputError(
          fmt::format("expected {} probabilities, one for each action at each "
                      "infoset, found {}",
                      expected, line.columns() - 1));
    }
    ExactProfile profile = ExactUniformProfile(game);
    size_t column = 1;
    for (std::vector<Rational>& strategy : profile) {
      for (size_t s = 1; s < strategy.size(); ++s)
        strategy[s] = ParseProbability(line.at(0, column++));
    }
    if (kind == TableOf::kCounts) return profile;
    if (MixesStrategies(game, profile)) {
      throw InputError(
          "this looks like a mixture of whole strategies, as Gambit prints for the strategic form; "
          "give each infoset's probabilities, which sum to 1");
    }
    CheckWeights(game, profile);
    return profile;
  } catch (const InputError& error) {
    line.Fail(0, error.what());
  }
}

std::vector<ExactProfile> ReadCsvStrategies(const Source& source, const Sheet& sheet,
                                            const Game& game, TableOf kind) {
  std::vector<std::pair<size_t, StrategyRow::Field>> columns;
  for (size_t column = 0; column < sheet.width(0); ++column) {
    const StrategyRow::Field field = StrategyRow::FieldFor(sheet.at(0, column));
    if (field == nullptr) continue;
    if (std::ranges::any_of(columns, [&](const auto& known) { return known.second == field; })) {
      sheet.Fail(
          0, fmt::format("column {}: an earlier column has the same name", sheet.number(column)));
    }
    columns.emplace_back(column, field);
  }
  StrategyRows rows(game, kind);
  size_t line = 0;
  try {
    for (size_t r = 1; r < sheet.rows(); ++r) {
      line = sheet.line(r);
      // As after a decimal comma that was not quoted, which shifts the cells after it.
      if (sheet.width(r) > sheet.width(0))
        throw InputError("the row has more cells than the header");
      StrategyRow row;
      for (const auto& [column, field] : columns) row.*field = UnguardFormula(sheet.at(r, column));
      rows.Add(row);
    }
    line = 0;
    return std::move(rows).Finish();
  } catch (const InputError& error) {
    source.Fail(line, error.what());
  }
}

}  // namespace

std::vector<ExactProfile> ReadProfileText(const Source& source, const Game& game, TableOf kind) {
  const std::string_view all = Trimmed(source.text());
  const bool json = all.starts_with('{') || all.starts_with('[') ||
                    all.starts_with('/');  // The last starts a comment.
  std::vector<ExactProfile> profiles;
  std::string_view rest = source.text();
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view from_here = rest;
    const std::string_view line = Trimmed(TakeLine(rest));
    if (const std::optional<char> separator = NeSeparator(line)) {
      profiles.push_back(ReadNeLine(Sheet(source, line, *separator, number), game, kind));
    } else if (profiles.empty() && !json) {
      if (const std::optional<char> in_header = HeaderSeparator(line, kind)) {
        return ReadCsvStrategies(source, Sheet(source, from_here, *in_header, number), game, kind);
      }
    }
  }
  if (profiles.empty() && json) return ReadJsonStrategies(source, game, kind);
  if (profiles.empty() && kind == TableOf::kCounts)
    source.Fail(0, "no line names the columns of the counts, such as player, action and count");
  if (profiles.empty()) {
    source.Fail(0,
                "found no profile: no line starts with 'NE,' and none names the columns of a "
                "strategy table, such as action and probability");
  }
  return profiles;
}

}  // namespace nearnash::formats
