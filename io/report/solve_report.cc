#include "io/report/solve_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "engine/game/verify.h"
#include "io/report/solve_fields.h"

namespace nearnash {
namespace {

using Json = nlohmann::ordered_json;

// Strategies are listed whole up to this many played actions.
constexpr size_t kMostWholeRows = 200;
// Of longer ones, about a screenful.
constexpr size_t kMostExcerptRows = 30;
// An extrapolation beyond an hour says only that the search has stalled.
constexpr double kLongestForecastSeconds = 3600;

Table PlayersTable(const Game& game, const SolveResult& result, const Score& score, bool targets) {
  Table table{.name = "players", .columns = {"player", "value", {"gain", Digits::kThree}}};
  if (targets) table.columns.emplace_back("target", Digits::kThree);
  table.columns.emplace_back("stakes");
  for (size_t i = 0; i < game.players.size(); ++i) {
    std::vector<Cell> row = {LabelOr(game.players[i].name, i + 1), score.values[i], score.gains[i]};
    if (targets) row.emplace_back(result.targets[i]);
    row.emplace_back(result.stakes[i]);
    table.Add(std::move(row));
  }
  return table;
}

// An infoset with more than one action.
struct Choice {
  size_t player;
  size_t infoset;
  double reach;
  std::vector<Index> played;  // Its sequences that have a probability.
};

std::vector<Choice> Choices(const Game& game, const Profile& profile) {
  const auto reach = InfosetReach(game, profile);
  std::vector<Choice> choices;
  for (size_t i = 0; i < game.players.size(); ++i) {
    for (size_t at = 0; at < game.players[i].infosets.size(); ++at) {
      const Infoset& infoset = game.players[i].infosets[at];
      if (infoset.actions == 1) continue;
      Choice& choice = choices.emplace_back(Choice{i, at, reach[i][at]});
      for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
        if (profile[i][s] > 0) choice.played.push_back(s);
      }
    }
  }
  return choices;
}

// Keeps the likeliest actions of the infosets that play comes to most often, in the game's order.
void KeepExcerpt(const Profile& profile, std::vector<Choice>& choices) {
  std::ranges::stable_sort(choices, std::greater(), &Choice::reach);
  const size_t most_each = kMostExcerptRows / std::min(choices.size(), profile.size());
  size_t kept = 0;
  for (size_t rows = 0; kept < choices.size() && rows < kMostExcerptRows; ++kept) {
    std::vector<Index>& played = choices[kept].played;
    std::ranges::stable_sort(played, std::greater(),
                             [&](Index s) { return profile[choices[kept].player][s]; });
    played.resize(std::min(played.size(), std::max<size_t>(most_each, 2)));
    std::ranges::sort(played);
    rows += played.size();
  }
  choices.resize(kept);
  std::ranges::sort(choices, {}, [](const Choice& c) { return std::pair(c.player, c.infoset); });
}

Table PlayTable(const Game& game, const Profile& profile) {
  std::vector<Choice> choices = Choices(game, profile);
  size_t rows = 0;
  for (const Choice& choice : choices) rows += choice.played.size();
  if (rows > kMostWholeRows) KeepExcerpt(profile, choices);
  const bool tree = !IsOneShot(game);
  Table table{.name = "play", .columns = {"player", "action", "probability"}};
  if (tree) table.columns.insert(table.columns.begin() + 1, {"infoset", {"reach", Digits::kThree}});
  for (const Choice& choice : choices) {
    const Player& player = game.players[choice.player];
    for (const Index s : choice.played) {
      std::vector<Cell> row = {LabelOr(player.name, choice.player + 1)};
      if (tree) {
        row.emplace_back(
            LabelOr(player.infoset_labels[choice.infoset], player.infoset_numbers[choice.infoset]));
        row.emplace_back(choice.reach);
      }
      if (s != choice.played[0]) std::ranges::fill(row, Cell(""));
      row.emplace_back(
          LabelOr(player.action_labels[s], s - player.infosets[choice.infoset].first + 1));
      row.emplace_back(profile[choice.player][s]);
      table.Add(std::move(row));
    }
  }
  if (rows > kMostWholeRows) {
    table.notes.push_back(fmt::format("These are the likeliest {} of {} actions that are played.",
                                      table.rows.size(), rows));
  }
  return table;
}

Json ScoreJson(const Score& score) {
  return {{"gap", score.gap()},
          {"exploitability", score.exploitability()},
          {"values", score.values},
          {"gains", score.gains}};
}

}  // namespace

std::string_view Why(const SolveResult& result, SolveMethod method) {
  if (result.stop == SolveStop::kTimeLimit) return "the time limit ran out";
  if (result.stop == SolveStop::kInterrupted) return "the search was interrupted";
  if (result.stop == SolveStop::kOutOfMemory) return "memory ran out";
  if (result.limited_by_rounding) return "it is finer than the rounding of the payoffs in play";
  if (result.stop == SolveStop::kTooLarge)
    return "the game is too large for the path; use the method auto";
  return method == SolveMethod::kAuto ? "the search could do no better"
                                      : "this method could do no better";
}

std::string LabelOr(std::string_view label, uint64_t number) {
  return label.empty() ? fmt::format("{}", number) : std::string(label);
}

Json ProfileJson(const Profile& profile) {
  Json json = Json::array();
  for (const auto& strategy : profile)
    json.push_back(std::vector<double>(strategy.begin() + 1, strategy.end()));
  return json;
}

Json SolutionJson(const Solution& solution) {
  Json json = ScoreJson(solution.score);
  json["profile"] = ProfileJson(solution.profile);
  return json;
}

std::string SolveVerdict(const SolveResult& result, const SolveOptions& options) {
  const Score& score = result.solutions[0].score;
  const std::string measure =
      options.exploitability
          ? fmt::format("a verified exploitability of {:.3g}", score.exploitability())
          : fmt::format("a verified gap of {:.3g}", score.gap());
  const std::string_view why = Why(result, options.method);
  if (!result.reached) {
    return fmt::format("Target not reached: {}. The best profile has {}.", why, measure);
  }
  if (result.unsolved_subgame) {
    return fmt::format(
        "Target reached, with {}, but the profile is not subgame-perfect: {}, and a player gains "
        "{:.3g} within a subgame.",
        measure, why, result.subgame_gap);
  }
  if (options.equilibria == 1) return fmt::format("Target reached, with {}.", measure);
  const size_t found = result.solutions.size();
  const bool cut = result.stop == SolveStop::kTimeLimit || result.stop == SolveStop::kInterrupted ||
                   result.stop == SolveStop::kOutOfMemory;
  return fmt::format("Found {} {} within the target{}{}. There may be others.", found,
                     found == 1 ? "equilibrium" : "distinct equilibria", cut ? " before " : "",
                     cut ? why : "");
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
  if (!progress.seconds_left) return text;
  if (*progress.seconds_left > kLongestForecastSeconds) return text + "; no end in sight";
  return text + fmt::format("; {:.0f}s more at this rate", *progress.seconds_left);
}

std::vector<Table> SolveTables(const Game& game, const SolveResult& result,
                               const SolveOptions& options) {
  std::vector<Table> tables;
  for (size_t k = 0; k < result.solutions.size(); ++k) {
    const auto& [profile, score] = result.solutions[k];
    tables.push_back(PlayersTable(game, result, score, !options.exploitability));
    if (result.solutions.size() > 1) {
      tables.back().title = fmt::format("Equilibrium {}, gap {:.3g}", k + 1, score.gap());
    }
    tables.push_back(PlayTable(game, profile));
  }
  tables.back().notes.emplace_back("-o FILE.csv writes every action, with all its digits.");
  return tables;
}

Json SolveJson(const SolveResult& result, const SolveOptions& options) {
  Json json = ScoreJson(result.solutions[0].score);
  ForEachSolveField(result, [&](const char* key, const auto& value) { json[key] = value; });
  json["limited_by_rounding"] = result.limited_by_rounding;
  json["method"] = Name(options.method);
  json["factorisations"] = result.work.factorisations;
  json["iterations"] = result.work.iterations;
  json["paths"] = result.work.paths;
  json["subgames"] = result.work.subgames;
  json["equilibria"] = Json::array();
  // What missed the target is not called an equilibrium.
  if (result.reached) {
    for (const Solution& one : result.solutions) json["equilibria"].push_back(SolutionJson(one));
  } else {
    json["best"] = SolutionJson(result.solutions[0]);
  }
  return json;
}

}  // namespace nearnash
