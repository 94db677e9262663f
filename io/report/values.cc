// Parameters as columns, and the selected profiles' values and probabilities against them.
#include <fmt/format.h>

#include <algorithm>

#include "engine/base/parse.h"
#include "io/formats/profile_file.h"
#include "io/report/export.h"
#include "io/report/tables.h"
#include "nearnash/error.h"

namespace nearnash {
namespace reports {
namespace {

// A number or a flag if it is one.
Cell SettingCell(const Settings& settings, const std::string& key) {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  if (found == settings.end()) return {};
  if (const auto whole = ParseNumber<int64_t>(found->value)) return *whole;
  if (const auto real = ParseNumber<double>(found->value)) return *real;
  if (found->value == "true" || found->value == "false") return found->value == "true";
  return found->value;
}

template <class List>
Table SettingsTable(const List& items) {
  Variation variation;
  for (const auto& item : items) variation.Add(AllSettings(item));
  Table table{.columns = {variation.keys().begin(), variation.keys().end()}};
  table.more_rows = [&items, keys = variation.keys()](const RowVisitor& visit) {
    for (const auto& item : items) {
      const Settings settings = AllSettings(item);
      std::vector<Cell> row;
      row.reserve(keys.size());
      for (const std::string& key : keys) row.push_back(SettingCell(settings, key));
      visit(row);
    }
  };
  return table;
}

// NaN if the game has no such action. Each part of `wanted` is a label or, if `by_number`, may also
// be a number. Spelling each action out spares splitting at colons that a label may hold.
double ProbabilityOf(const Table& strategy, const std::string& wanted, bool by_number) {
  double probability = NAN;
  for (size_t r = 0; r < strategy.rows.size(); ++r) {
    const auto spellings = [&](const std::string& part) {
      std::vector<std::string> own = {std::get<std::string>(strategy.at(r, part).value)};
      if (by_number || part == "player") {
        own.push_back(fmt::to_string(std::get<int64_t>(strategy.at(r, part + "_number").value)));
      }
      return own;
    };
    bool named = false;
    for (const std::string& player : spellings("player")) {
      if (!wanted.starts_with(player)) continue;
      for (const std::string& infoset : spellings("infoset")) {
        for (const std::string& action : spellings("action")) {
          named = named || wanted == fmt::format("{}:{}:{}", player, infoset, action);
        }
      }
    }
    if (!named) continue;
    if (!std::isnan(probability)) {
      throw InputError(
          fmt::format("'{}' names several actions; give the infoset and the action by "
                      "their numbers",
                      Printable(wanted)));
    }
    probability = std::get<double>(strategy.at(r, "probability").value);
  }
  return probability;
}

}  // namespace

std::vector<Probability> ReadProbabilities(const Analysis& analysis,
                                           const std::vector<std::string>& actions) {
  std::vector<Probability> found;
  found.reserve(actions.size());
  for (const std::string& action : actions) {
    found.push_back({action, std::vector<double>(analysis.grid.instances.size(), NAN)});
  }
  if (actions.empty()) return found;
  bool any_profile = false;
  for (const size_t i : analysis.instances) {
    const auto selected = ReadProfileOf(analysis, i, Iterate::kAverage);
    if (!selected) continue;
    any_profile = true;
    const Table strategy = StrategyTable(selected->game, selected->profile);
    for (auto& [action, by_instance] : found) {
      // Labels come first, since an action that is labelled "1" is often number 2.
      by_instance[i] = ProbabilityOf(strategy, action, false);
      if (std::isnan(by_instance[i])) by_instance[i] = ProbabilityOf(strategy, action, true);
    }
  }
  for (const auto& [action, by_instance] : found) {
    if (!any_profile || std::ranges::any_of(by_instance, [](double p) { return p >= 0; })) continue;
    throw InputError(
        fmt::format("no game has the action '{}'; write PLAYER:INFOSET:ACTION as "
                    "`export --table strategies` lists them",
                    Printable(action)));
  }
  return found;
}

Table tables::Values(const Analysis& analysis) {
  Variation variation;
  for (const size_t i : analysis.instances) variation.Add(AllSettings(analysis.instance(i)));
  std::vector<Heading> answers = {"solver", Short("gap"), "solved"};
  for (size_t i = 1; i <= analysis.results.players; ++i)
    answers.emplace_back(fmt::format("value_{}", i));
  for (const Probability& own : analysis.probabilities)
    answers.emplace_back("P(" + own.action + ')');
  Table table{.title = "Each player's value at the selected profile",
              .notes = {"Only a solved row is an equilibrium's, and a game may have others."},
              .columns = {"game", "params"}};
  for (const std::string& key : variation.Varied()) {
    const bool taken =
        key == "game" || key == "params" || std::ranges::count(answers, key, &Heading::name) > 0;
    table.columns.emplace_back(taken ? "game_" + key : key);
  }
  table.columns.insert(table.columns.end(), answers.begin(), answers.end());
  const auto rows = [keys = variation.Varied()](const Analysis& late, const RowSink& visit) {
    for (const size_t i : late.instances) {
      std::vector<Cell> row = {late.instance(i).game, late.instance(i).params};
      const Settings settings = AllSettings(late.instance(i));
      for (const std::string& key : keys) row.push_back(SettingCell(settings, key));
      if (const Outcome outcome = late.Select(i, late.solvers); outcome.finished && outcome.point) {
        const size_t solver = outcome.point->solver;
        Append(row, {late.solver(solver).name, late.digest.run(i, solver).selected.gap,
                     outcome.Solves(late.threshold)});
        for (const double value : late.digest.values(i)) row.emplace_back(value);
        for (const Probability& own : late.probabilities) row.emplace_back(own.by_instance[i]);
      }
      visit(std::move(row));
    }
  };
  return WithLateRows(std::move(table), analysis, rows);
}

}  // namespace reports

Table GameParameterTable(const Grid& grid) { return reports::SettingsTable(grid.instances); }
Table SolverParameterTable(const Grid& grid) { return reports::SettingsTable(grid.solvers); }

}  // namespace nearnash
