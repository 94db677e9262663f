#include "io/report/listing_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "io/report/solve_report.h"

namespace nearnash {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostShownEquilibria = 200;  // A few screenfuls.

std::string Counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

// Its actions in the order of the infosets, as "bet/fold".
std::string PureStrategyText(const Player& player, const equilibria::PureStrategy& strategy) {
  std::vector<std::string> actions;
  for (const Index s : strategy) {
    const Infoset& infoset = player.infosets[equilibria::InfosetOf(player, s)];
    if (infoset.actions > 1 || player.infosets.size() == 1) {
      actions.push_back(LabelOr(player.action_labels[s], s - infoset.first + 1));
    }
  }
  return actions.empty() ? "no choice" : fmt::to_string(fmt::join(actions, "/"));
}

Table ExactTable(const Game& game, const Listing& listing) {
  Table table{.name = "equilibria",
              .columns = {"equilibrium", "player", "value", "strategy", "probability"}};
  const bool grouped = !listing.components.empty();
  if (grouped) table.columns.insert(table.columns.begin(), "component");
  size_t component = 0;
  for (size_t k = 0; k < std::min(listing.exact.size(), kMostShownEquilibria); ++k) {
    if (grouped && k > listing.components[component].back()) ++component;
    for (size_t i = 0; i < game.players.size(); ++i) {
      const Player& player = game.players[i];
      std::vector<Cell> lead = {k + 1, LabelOr(player.name, i + 1),
                                listing.exact[k].values[i].fraction};
      if (grouped) lead.insert(lead.begin(), component + 1);
      if (i > 0) std::fill(lead.begin(), lead.end() - 2, Cell(""));
      for (const auto& [strategy, probability] : listing.exact[k].mixtures[i]) {
        std::vector<Cell> row = lead;
        row.insert(row.end(), {PureStrategyText(player, strategy), probability.ToFraction()});
        table.Add(std::move(row));
        std::ranges::fill(lead, Cell(""));
      }
    }
  }
  if (!IsOneShot(game)) {
    table.notes.emplace_back(
        "A strategy names its action at each infoset that it does not itself avoid, in the game's "
        "order.");
  }
  if (listing.exact.size() > kMostShownEquilibria) {
    table.notes.push_back(fmt::format(
        "These are the first {}. --json and -o FILE.ne give them all.", kMostShownEquilibria));
  }
  return table;
}

void AddSolutionTables(const Game& game, const SolveResult& result, const Solution& solution,
                       std::string title, std::vector<Table>& tables) {
  std::vector<Table> own = SolveTables(
      game, {.solutions = {solution}, .stakes = result.stakes, .targets = result.targets}, {});
  own.front().title = std::move(title);
  own.back().notes.pop_back();  // On how to get the rest, which would be repeated.
  std::ranges::move(own, std::back_inserter(tables));
}

}  // namespace

bool IsCutShort(const SolveResult& result, const Listing& listing) {
  if (listing.complete) return false;
  const bool searched_to_the_end =
      result.stop == SolveStop::kReached || result.stop == SolveStop::kExhausted;
  return result.stakes.size() <= 2 || !searched_to_the_end;
}

std::string ListingVerdict(const Game& game, const SolveResult& result, const Listing& listing) {
  const size_t exact = listing.exact.size();
  const std::string why = exact == kMostListed ? "no longer list is kept"
                                               : std::string(Why(result, SolveMethod::kAuto));
  if (game.players.size() > 2) {
    const std::string pure = Counted(exact, "pure equilibrium", "pure equilibria");
    return fmt::format(
        "{} A search found {}{}. With three or more players, that list may not be complete.",
        listing.has_all_pure ? fmt::format("The game has {}.", pure)
        : exact > 0          ? fmt::format("The game has more than {}.", pure)
                             : "The tree has too many strategies to list its pure equilibria.",
        Counted(result.reached ? result.solutions.size() - exact : 0, "other equilibrium",
                "other equilibria"),
        IsCutShort(result, listing) ? " before " + why : "");
  }
  const std::string found = Counted(exact, "extreme equilibrium", "extreme equilibria");
  if (listing.complete) {
    return fmt::format("The list is complete: {} in {}, each verified exactly.", found,
                       Counted(listing.components.size(), "component", "components"));
  }
  return fmt::format("The list is not complete: {}. It has {}{}.", why, found,
                     listing.components.size() > 1 ? ", whose components may yet join up" : "");
}

std::vector<Table> ListingTables(const Game& game, const SolveResult& result,
                                 const Listing& listing) {
  std::vector<Table> tables;
  if (!listing.exact.empty()) tables.push_back(ExactTable(game, listing));
  for (size_t k = listing.exact.size(); k < result.solutions.size(); ++k) {
    AddSolutionTables(game, result, result.solutions[k],
                      result.reached ? fmt::format("Equilibrium {}, from the search", k + 1)
                                     : "The search's best profile, which is no equilibrium",
                      tables);
  }
  if (listing.subgame_perfect) {
    const std::optional<size_t> component = listing.subgame_perfect_component;
    AddSolutionTables(game, result, *listing.subgame_perfect,
                      "A subgame-perfect equilibrium" +
                          (component ? fmt::format(", in component {}", *component + 1) : ""),
                      tables);
  }
  return tables;
}

nlohmann::ordered_json ListingJson(const Listing& listing) {
  nlohmann::ordered_json json = {{"complete", listing.complete},
                                 {"has_all_pure", listing.has_all_pure},
                                 {"components", listing.components},
                                 {"subgame_perfect", nullptr}};
  if (listing.subgame_perfect) {
    nlohmann::ordered_json& perfect = json["subgame_perfect"] =
        SolutionJson(*listing.subgame_perfect);
    perfect["component"] = nullptr;
    if (listing.subgame_perfect_component)
      perfect["component"] = *listing.subgame_perfect_component;
  }
  return json;
}

nlohmann::ordered_json ExactJson(const Game& game, const ExactEquilibrium& equilibrium) {
  Json json = {{"gap", "0"}};
  for (size_t i = 0; i < game.players.size(); ++i) {
    json["values"].push_back(equilibrium.values[i].fraction);
    Json& strategy = json["profile"].emplace_back(Json::array());
    for (const Rational& probability : std::span(equilibrium.profile[i]).subspan(1)) {
      strategy.push_back(probability.ToFraction());
    }
    Json& mixture = json["mixtures"].emplace_back(Json::array());
    for (const auto& [pure, probability] : equilibrium.mixtures[i]) {
      std::vector<Index> actions = pure;
      for (Index& action : actions) --action;  // Places in the player's list in "profile".
      mixture.push_back({{"actions", actions}, {"probability", probability.ToFraction()}});
    }
  }
  return json;
}

}  // namespace nearnash
