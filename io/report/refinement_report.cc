#include "io/report/refinement_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/game/subgames.h"
#include "engine/game/tree_walk.h"
#include "io/report/describe.h"
#include "io/report/listing_report.h"
#include "io/report/solve_report.h"

namespace nearnash {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostBeliefRows = 100;
constexpr size_t kMostHistoryMoves = 8;

std::string KindText(const Game& game, EquilibriumKind kind) {
  if (kind == EquilibriumKind::kSequential) return "Nash, subgame-perfect and sequential";
  if (kind == EquilibriumKind::kNash) return "Nash only";
  return FindSubgames(game).size() > 1 ? "Nash and subgame-perfect"
                                       : "Nash, and subgame-perfect for lack of proper subgames";
}

// A game may be symmetric in fewer players than its author meant, so each group is named.
std::string TwinsText(const Game& game, const std::vector<size_t>& twins) {
  std::vector<std::string> groups;
  for (size_t first = 0; first < twins.size(); ++first) {
    std::vector<std::string> names;
    for (size_t i = first; i < twins.size(); ++i) {
      if (twins[i] == first) names.push_back(Printable(LabelOr(game.players[i].name, i + 1)));
    }
    if (names.size() > 1) groups.push_back(fmt::to_string(fmt::join(names, ", ")));
  }
  return fmt::format("Only these players can swap places, and so share a strategy: {}.",
                     fmt::join(groups, "; "));
}

// The nodes that are believed in, at the infosets that have more than one node and action.
Table BeliefsTable(const Game& game, const Refinement& refinement) {
  Table table{.name = "beliefs",
              .title = "Beliefs",
              .columns = {"player", "infoset", "history", "belief", {"loss", Digits::kThree}}};
  std::vector<std::pair<std::pair<Index, Index>, std::vector<Cell>>> rows;
  size_t believed = 0;
  ByInfoset<size_t> seen;
  for (const Player& player : game.players) seen.emplace_back(player.infosets.size());
  std::vector<std::pair<Node, Index>> history;
  const auto visit = [&](Node node) {
    if (node.mover >= Node::kChance) return;
    const Player& player = game.players[node.mover];
    const auto& [beliefs, loss] = refinement.infosets[node.mover][node.infoset];
    if (beliefs.size() < 2 || player.infosets[node.infoset].actions < 2) return;
    const double belief = beliefs[seen[node.mover][node.infoset]++];
    if (belief == 0 || ++believed > kMostBeliefRows) return;
    std::vector<std::string> moves(history.size() > kMostHistoryMoves ? 1 : 0, "...");
    for (const auto& [at, s] :
         std::span(history).last(std::min(history.size(), kMostHistoryMoves))) {
      moves.push_back(LabelOr(game.mover(at).action_labels[s],
                              s - game.mover(at).infosets[at.infoset].first + 1));
    }
    rows.push_back(
        {{Index{node.mover}, Index{node.infoset}},
         {LabelOr(player.name, node.mover + 1),
          LabelOr(player.infoset_labels[node.infoset], player.infoset_numbers[node.infoset]),
          fmt::to_string(fmt::join(moves, ", ")), belief, loss}});
  };
  WalkTree(
      game, visit, [&](Node node, Index s) { history.emplace_back(node, s); },
      [&](Node, Index) { history.pop_back(); });
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
  if (believed > kMostBeliefRows) {
    table.notes.push_back(fmt::format(
        "There are {} nodes with a belief, too many to show here; --json has them.", believed));
    return table;
  }
  for (auto& [infoset, row] : rows) table.Add(std::move(row));
  return table;
}

}  // namespace

std::string EquilibriumVerdict(const Game& game, const EquilibriumResult& result,
                               const EquilibriumOptions& options) {
  if (result.listing) return ListingVerdict(game, result, *result.listing);
  const Refinement& weakest =
      *std::ranges::min_element(result.refinements, {}, &Refinement::verified);
  std::string text = SolveVerdict(result, options);
  if (!result.reached && weakest.verified != EquilibriumKind::kNone) {
    text = fmt::format(
        "No sequential equilibrium was found: {}. The best profile has a verified gap of {:.3g}.",
        result.stop == SolveStop::kTooLarge ? "the game is too large for the path"
                                            : Why(result, SolveMethod::kAuto),
        result.solutions[0].score.gap());
  }
  if (weakest.verified != EquilibriumKind::kNone) {
    text += fmt::format("\nVerified{}{}: {}.", result.solutions.size() > 1 ? " of each" : "",
                        options.locks.empty() ? "" : ", given the locks",
                        KindText(game, weakest.verified));
  }
  if (std::ranges::any_of(result.twins, [](size_t first) { return first != 0; }))
    text += '\n' + TwinsText(game, result.twins);
  for (size_t k = 0; k < result.refinements.size(); ++k) {
    const std::vector<DominatedPlay>& dominated = result.refinements[k].dominated;
    if (dominated.empty()) continue;
    const bool tried = options.sequential || MendsDominatedPlay(options);
    text += fmt::format("\nPlay that is worse under every belief {}{}: {}.",
                        tried ? "could not be removed" : "remains",
                        result.solutions.size() > 1 ? fmt::format(" in equilibrium {}", k + 1) : "",
                        DominatedText(game, dominated[0]));
    if (!options.sequential) text += " A sequential equilibrium has none.";
    break;
  }
  return text;
}

bool FallsShort(const EquilibriumResult& result, const EquilibriumOptions& options) {
  if (result.listing) return IsCutShort(result, *result.listing);
  return !result.reached || result.unsolved_subgame ||
         (MendsDominatedPlay(options) && !result.refinements[0].dominated.empty());
}

std::vector<Table> EquilibriumTables(const Game& game, const EquilibriumResult& result,
                                     const EquilibriumOptions& options) {
  if (result.listing) return ListingTables(game, result, *result.listing);
  std::vector<Table> tables;
  const Refinement* refinement = result.refinements.data();
  for (Table& table : SolveTables(game, result, options)) {
    Table& own = tables.emplace_back(std::move(table));
    if (own.name == "players") {
      if (!own.title.empty()) own.title += ": " + KindText(game, refinement->verified);
      if (refinement->lock_costs.empty()) continue;
      own.columns.emplace_back("cost of locks");
      for (size_t i = 0; i < own.rows.size(); ++i)
        own.rows[i].emplace_back(refinement->lock_costs[i]);
    } else if (own.name == "play") {
      Table beliefs = refinement->infosets.empty() ? Table() : BeliefsTable(game, *refinement);
      own.notes.insert(own.notes.end(), beliefs.notes.begin(), beliefs.notes.end());
      if (!beliefs.rows.empty()) tables.push_back(std::move(beliefs));
      ++refinement;
    }
  }
  return tables;
}

nlohmann::ordered_json RefinementJson(const Game& game, const Profile& profile,
                                      const Refinement& refinement) {
  Json json = {
      {"verified", Name(refinement.verified)},
      {"dominated", refinement.assessed ? DominatedJson(game, refinement.dominated) : Json()}};
  if (!refinement.lock_costs.empty()) json["lock_costs"] = refinement.lock_costs;
  for (size_t i = 0; i < refinement.infosets.size(); ++i) {
    Json beliefs = Json::array();
    std::vector<double> losses;
    for (const InfosetVerdict& infoset : refinement.infosets[i]) {
      beliefs.push_back(infoset.beliefs);
      losses.push_back(infoset.loss);
    }
    Json trembles = Json::array();
    for (size_t s = 1; s < profile[i].size(); ++s) {
      const bool played = profile[i][s] > 0;
      trembles.push_back(
          {played ? profile[i][s] : std::exp(refinement.trembles.log_coefficients[i][s]),
           played ? 0 : static_cast<int>(refinement.trembles.orders[i][s])});
    }
    json["beliefs"].push_back(std::move(beliefs));
    json["losses"].push_back(losses);
    json["trembles"].push_back(std::move(trembles));
  }
  return json;
}

nlohmann::ordered_json EquilibriumJson(const Game& game, const EquilibriumResult& result,
                                       const EquilibriumOptions& options) {
  nlohmann::ordered_json json = SolveJson(result, options);
  for (size_t k = 0; k < result.solutions.size(); ++k) {
    const nlohmann::ordered_json added =
        RefinementJson(game, result.solutions[k].profile, result.refinements[k]);
    (result.reached ? json["equilibria"][k] : json["best"]).update(added);
    if (k == 0) json.update(added);
  }
  if (!result.twins.empty()) json["twins"] = result.twins;
  if (result.listing) {
    json.update(ListingJson(*result.listing));
    for (size_t k = 0; k < result.listing->exact.size(); ++k) {
      json["equilibria"][k]["exact"] = ExactJson(game, result.listing->exact[k]);
    }
  }
  return json;
}

}  // namespace nearnash
