#include "io/report/solve_report.h"

#include <fmt/core.h>

#include "io/formats/profile_file.h"

namespace nearnash {
namespace {

constexpr size_t kMostShownActions = 200;

std::string_view Why(SolveStop stop, Method method) {
  if (stop == SolveStop::kTimeLimit) return "the time limit ran out";
  if (stop == SolveStop::kInterrupted) return "the search was interrupted";
  if (stop == SolveStop::kTooLarge)
    return "the game is too large for the path; use the method auto";
  return method == Method::kAuto ? "the search could do no better"
                                 : "this method could do no better";
}

Table PlayersTable(const Game& game, const SolveResult& result, const Solution& solution) {
  Table table{.name = "players",
              .columns = {"player", "value", {"gain", Digits::kThree}, {"target", Digits::kThree}}};
  for (size_t i = 0; i < game.players.size(); ++i) {
    const std::string& name = game.players[i].name;
    table.Add({name.empty() ? fmt::format("{}", i + 1) : name, solution.score.values[i],
               solution.score.gains[i], result.targets[i]});
  }
  return table;
}

}  // namespace

std::string SolveVerdict(const SolveResult& result, const SolveOptions& options) {
  const double gap = result.solutions[0].score.gap();
  if (!result.reached) {
    return fmt::format("Target not reached: {}. The best profile has a verified gap of {:.3g}.",
                       Why(result.stop, options.method), gap);
  }
  if (result.unsolved_subgame_gain) {
    return fmt::format(
        "Target reached, with a verified gap of {:.3g}, but the profile is not subgame-perfect: "
        "{}, and a player gains {:.3g} within a subgame.",
        gap, Why(result.stop, options.method), *result.unsolved_subgame_gain);
  }
  if (options.equilibria == 1)
    return fmt::format("Target reached, with a verified gap of {:.3g}.", gap);
  const size_t found = result.solutions.size();
  const bool cut = result.stop == SolveStop::kTimeLimit || result.stop == SolveStop::kInterrupted;
  return fmt::format("Found {} {} within the target{}{}. There may be others.", found,
                     found == 1 ? "equilibrium" : "distinct equilibria", cut ? " before " : "",
                     cut ? Why(result.stop, options.method) : "");
}

std::string Describe(const SolveProgress& progress) {
  std::string text(progress.stage);
  const auto add = [&](uint64_t count, std::string_view what) {
    if (count > 1) text += fmt::format(", {} {}", count, what);
  };
  if (progress.gap) text += fmt::format(", gap {:.2g}", *progress.gap);
  add(progress.equilibria, "equilibria");
  add(progress.work.subgames, "subgames");
  add(progress.work.iterations, "iterations");
  add(progress.work.factorisations, "factorisations");
  return text;
}

std::vector<Table> SolveTables(const Game& game, const SolveResult& result) {
  size_t actions = 0;
  for (const Player& player : game.players) actions += player.sequences - 1;
  std::vector<Table> tables;
  for (size_t k = 0; k < result.solutions.size(); ++k) {
    const Solution& solution = result.solutions[k];
    tables.push_back(PlayersTable(game, result, solution));
    if (result.solutions.size() > 1) {
      tables.back().title = fmt::format("Equilibrium {}, gap {:.3g}", k + 1, solution.score.gap());
    }
    if (actions <= kMostShownActions) {
      tables.push_back(StrategyTable(game, solution.profile));
    } else if (k + 1 == result.solutions.size()) {
      tables.back().notes.push_back(
          fmt::format("The strategies have {} actions, too many to show here.", actions));
    }
  }
  return tables;
}

}  // namespace nearnash
