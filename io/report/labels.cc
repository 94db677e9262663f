#include "io/report/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/families/builtin.h"
#include "io/report/tables.h"
#include "nearnash/error.h"

namespace nearnash::reports {
namespace {

// The name as the grid would spell it, or nothing if `spell` refuses it.
template <class Spell>
std::string Respelt(Spell spell) {
  try {
    return spell();
  } catch (const InputError&) {
    return {};
  }
}

// A rule's label goes to all its solvers, each with what sets it apart: "Bold, boost=2".
bool LabelSolvers(const Grid& grid, const std::string& name, const std::string& text,
                  std::vector<std::string>& labels) {
  const std::string spelt = Respelt([&] { return ParseSolver(name, RulesOf(grid.solvers)).name; });
  // A user's rule may have an underscore in its name. Another name for a built-in one has none.
  const bool held = std::ranges::count(grid.solvers, name, &Solver::family) > 0;
  const bool whole_rule = held || name.find('_') == std::string::npos;
  const std::string rule = held || spelt.empty() ? name : spelt.substr(0, spelt.find('_'));
  std::vector<size_t> named;
  Variation variation;
  for (size_t s = 0; s < grid.solvers.size(); ++s) {
    const Solver& solver = grid.solvers[s];
    if (whole_rule ? solver.family != rule : solver.name != name && solver.name != spelt) continue;
    named.push_back(s);
    variation.Add(AllSettings(solver));
  }
  for (const size_t s : named) {
    labels[s] = text;
    for (const Setting& setting : AllSettings(grid.solvers[s])) {
      if (std::ranges::count(variation.shared(), setting) > 0) continue;
      labels[s] += ", " + (setting.key == "order"    ? setting.value
                           : setting.value == "true" ? setting.key
                                                     : setting.key + '=' + setting.value);
    }
  }
  return !named.empty();
}

bool LabelGame(const Grid& grid, std::span<const Group> games, const std::string& name,
               const std::string& text, std::vector<std::string>& labels) {
  const std::string spelt = Respelt([&] {
    const Instance instance = ParseBuiltin(name);
    return ShortSpelling(instance.game, GivenSettings(instance));
  });
  // A file may be named without its folder, which depends on where the grid was run from.
  const auto named = std::ranges::find_if(games, [&](const Group& game) {
    const std::string setting = TitleOf(grid, game).setting;
    return game.name == name || setting == spelt || setting == name ||
           setting.ends_with('/' + name);
  });
  if (named != games.end()) labels[named - games.begin()] = text;
  return named != games.end();
}

void CheckDistinct(const std::vector<std::string>& labels, std::string_view what) {
  std::set<std::string_view> seen;
  for (const std::string& label : labels) {
    if (label.empty() || seen.insert(label).second) continue;
    throw InputError(fmt::format("two {} have the label '{}'; give one another with --label", what,
                                 Printable(label)));
  }
}

}  // namespace

Labels ResolveLabels(const Grid& grid, std::span<const Group> games,
                     const std::vector<std::string>& stored,
                     const std::vector<std::string>& given) {
  Labels labels{std::vector<std::string>(grid.solvers.size()),
                std::vector<std::string>(games.size())};
  // Both the name and the text may hold '=', so the longest name that fits is taken.
  const auto apply = [&](const std::string& entry) {
    for (size_t at = entry.rfind('='); at != std::string::npos && at > 0;
         at = entry.rfind('=', at - 1)) {
      const std::string name = entry.substr(0, at);
      const std::string text = entry.substr(at + 1);
      if (LabelSolvers(grid, name, text, labels.solvers)) return true;
      if (LabelGame(grid, games, name, text, labels.games)) return true;
    }
    return false;
  };
  for (const std::string& entry : stored) apply(entry);
  for (const std::string& entry : given) {
    if (apply(entry)) continue;
    throw InputError(
        fmt::format("the label '{}' names no solver, rule or game in view; write "
                    "NAME=TEXT, with a name from --table labels",
                    Printable(entry)));
  }
  CheckDistinct(labels.solvers, "solvers");
  CheckDistinct(labels.games, "games");
  return labels;
}

Table tables::LabelList(const Analysis& analysis) {
  Table table{.title = "What the figures call each game and solver",
              .columns = {"kind", "name", "label", "given", "rule", "pooled", "in_stakes"}};
  return WithLateRows(std::move(table), analysis, [](const Analysis& late, const RowSink& visit) {
    for (size_t g = 0; g < late.games.size(); ++g) {
      const GameTitle title =
          TitleOf(late.grid, late.games[g], late.digest.SampleOf(late.games[g].members).size());
      const std::string& label = late.labels.games[g];
      visit({"game", late.games[g].name, label.empty() ? title.shown : label, !label.empty(), "",
             title.pooled,
             !InPayoffUnits(late.results.facts[late.games[g].members[0]], late.units)});
    }
    for (size_t s = 0; s < late.grid.solvers.size(); ++s) {
      const Solver& solver = late.solver(s);
      const std::string& label = late.labels.solvers[s];
      visit({"solver", solver.name, label.empty() ? solver.name : label, !label.empty(),
             solver.family, ""});
    }
  });
}

}  // namespace nearnash::reports
