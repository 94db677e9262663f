#include "io/report/qre_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/formats/profile_file.h"
#include "io/report/solve_report.h"

namespace nearnash {
namespace {

// What fits a terminal.
constexpr size_t kMostShownPoints = 8;
constexpr size_t kMostShownChoices = 200;

// Evenly spaced, from the first to the last, and then the estimate.
std::vector<const QrePoint*> ShownPoints(const QreResult& result) {
  const size_t count = std::min(result.points.size(), kMostShownPoints);
  std::vector<const QrePoint*> shown;
  for (size_t k = 0; k < count; ++k) {
    shown.push_back(&result.points[k == 0 ? 0 : k * (result.points.size() - 1) / (count - 1)]);
  }
  if (result.fit) shown.push_back(&result.fit->point);
  return shown;
}

Table LogitPlayTable(const Game& game, const std::vector<const QrePoint*>& shown) {
  const bool tree = !IsOneShot(game);
  Table table{.name = "play", .title = "Probabilities, by lambda", .columns = {"player", "action"}};
  if (tree) table.columns.insert(table.columns.begin() + 1, "infoset");
  for (const QrePoint* point : shown)
    table.columns.emplace_back(fmt::format("{:.6g}", point->lambda));
  size_t choices = 0;
  for (size_t i = 0; i < game.players.size(); ++i) {
    const Player& player = game.players[i];
    for (size_t k = 0; k < player.infosets.size(); ++k) {
      const auto [parent, first, actions] = player.infosets[k];
      for (Index a = 0; a < actions && actions > 1; ++a) {
        if (++choices > kMostShownChoices) continue;
        std::vector<Cell> row = {LabelOr(player.name, i + 1)};
        if (tree) row.emplace_back(LabelOr(player.infoset_labels[k], player.infoset_numbers[k]));
        if (a > 0) std::ranges::fill(row, Cell(""));
        row.emplace_back(LabelOr(player.action_labels[first + a], a + 1));
        for (const QrePoint* point : shown) row.emplace_back(point->profile[i][first + a]);
        table.Add(std::move(row));
      }
    }
  }
  if (choices > kMostShownChoices) {
    table.notes.push_back(
        fmt::format("These are the first {} of {} actions.", kMostShownChoices, choices));
  }
  table.notes.emplace_back(
      "-o FILE.csv writes every point and action, and `nearnash plot` draws that file.");
  return table;
}

nlohmann::ordered_json PointJson(const QrePoint& point) {
  nlohmann::ordered_json json = {{"lambda", point.lambda},
                                 {"gap", point.score.gap()},
                                 {"values", point.score.values},
                                 {"gains", point.score.gains},
                                 {"residual", point.residual}};
  if (point.log_likelihood) json["log_likelihood"] = *point.log_likelihood;
  json["profile"] = ProfileJson(point.profile);
  return json;
}

std::string FitText(const QreFit& fit) {
  const QrePoint& point = fit.point;
  if (fit.at_end) {
    return fmt::format(
        "The likelihood is largest at lambda = {:.6g}, which is as far as the branch was followed, "
        "so there is no estimate short of that. The log likelihood is {:.6g}.",
        point.lambda, *point.log_likelihood);
  }
  const std::string error =
      fit.standard_error ? fmt::format(", with a standard error of {:.3g}", *fit.standard_error)
                         : "";
  return fmt::format("The maximum-likelihood lambda is {:.6g}{}. The log likelihood is {:.6g}.",
                     point.lambda, error, *point.log_likelihood);
}

}  // namespace

std::string QreVerdict(const QreResult& result) {
  std::string text;
  if (result.stop != QreStop::kReached) {
    text = fmt::format(
        "The branch was followed only as far as lambda = {:.6g}: {}. ", result.largest_lambda,
        result.stop == QreStop::kTimeLimit     ? "the time limit ran out"
        : result.stop == QreStop::kInterrupted ? "the work was interrupted"
                                               : "it then bends too sharply for double precision");
  }
  const size_t count = result.points.size();
  text += result.fit ? FitText(*result.fit)
                     : fmt::format("Found {} logit {} on the principal branch.", count,
                                   count == 1 ? "equilibrium" : "equilibria");
  if (!result.bifurcations.empty()) {
    text += fmt::format(" Another branch crosses at lambda = {:.3g}; this one goes straight on.",
                        result.bifurcations[0]);
  }
  return text;
}

std::vector<Table> QreTables(const Game& game, const QreResult& result) {
  const std::vector<const QrePoint*> shown = ShownPoints(result);
  if (shown.empty()) return {};
  Table points{.name = "points", .columns = {"lambda", {"Nash gap", Digits::kThree}}};
  for (size_t i = 0; i < game.players.size(); ++i)
    points.columns.emplace_back("value of " + LabelOr(game.players[i].name, i + 1));
  if (result.fit) points.columns.emplace_back("log likelihood");
  for (const QrePoint* point : shown) {
    std::vector<Cell> row = {point->lambda, point->score.gap()};
    row.insert(row.end(), point->score.values.begin(), point->score.values.end());
    if (result.fit) row.emplace_back(point->log_likelihood);
    points.Add(std::move(row));
  }
  if (result.points.size() > kMostShownPoints) {
    points.notes.push_back(
        fmt::format("These are {} of {} points.", kMostShownPoints, result.points.size()));
  }
  return {std::move(points), LogitPlayTable(game, shown)};
}

Table BranchTable(const Game& game, std::span<const QrePoint> points) {
  Table table{.name = "branch", .columns = StrategyTable(game, UniformProfile(game)).columns};
  table.columns.insert(table.columns.begin(), {"profile", "lambda"});
  table.more_rows = [&game, points](const RowVisitor& visit) {
    for (size_t k = 0; k < points.size(); ++k) {
      StrategyTable(game, points[k].profile).ForEachRow([&](const std::vector<Cell>& own) {
        std::vector<Cell> row = {k + 1, points[k].lambda};
        row.insert(row.end(), own.begin(), own.end());
        visit(row);
      });
    }
  };
  return table;
}

nlohmann::ordered_json QreJson(const QreResult& result) {
  nlohmann::ordered_json json = {{"reached", result.stop == QreStop::kReached},
                                 {"stop", Name(result.stop)},
                                 {"largest_lambda", result.largest_lambda},
                                 {"bifurcations", result.bifurcations},
                                 {"seconds", result.seconds},
                                 {"factorisations", result.factorisations}};
  json["points"] = nlohmann::ordered_json::array();
  for (const QrePoint& point : result.points) json["points"].push_back(PointJson(point));
  if (!result.fit) return json;
  json["fit"] = PointJson(result.fit->point);
  json["fit"]["standard_error"] = nullptr;
  if (result.fit->standard_error) json["fit"]["standard_error"] = *result.fit->standard_error;
  json["fit"]["at_end"] = result.fit->at_end;
  // With no lambdas of the user's, the estimate is the one point.
  if (result.points.empty()) json["points"].push_back(PointJson(result.fit->point));
  return json;
}

}  // namespace nearnash
