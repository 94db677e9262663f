#include "io/report/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <sstream>

#include "engine/form/sequence_form.h"
#include "engine/game/names.h"
#include "engine/game/subgames.h"
#include "io/text/table.h"

namespace nearnash {
namespace {

using Json = nlohmann::ordered_json;

// A path or a deviation can be as long as the tree is deep.
constexpr size_t kMovesInText = 4;
constexpr size_t kMovesInJson = 1000;

template <class Items, class Get>
Json List(const Items& items, Get&& get) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(std::invoke(get, item));
  return list;
}

std::string Line(std::string_view name, std::string_view text) {
  return fmt::format("{:<16}{}\n", name, Printable(text));
}

std::string Text(const Table& table) {
  std::ostringstream out;
  WriteTable(out, table, TableFormat::kText);
  return out.str();
}

double Lowest(const Player& player) { return player.offset + player.lowest; }
double Highest(const Player& player) { return player.offset + player.highest; }
size_t ProperSubgames(const Game& game) { return FindSubgames(game).size() - 1; }

const Player& Mover(const Game& game, const Move& move) { return game.mover({move.mover, 0}); }

std::string_view ActionLabel(const Game& game, const Move& move) {
  const Player& mover = Mover(game, move);
  return mover.action_labels[mover.infosets[move.infoset].first + move.action];
}

// By its label, and by its number too where the label does not tell it apart.
std::string ActionText(const Game& game, const Move& move) {
  const std::string_view label = ActionLabel(game, move);
  if (label.empty()) return fmt::format("action {}", move.action + 1);
  for (Index a = 0; a < Mover(game, move).infosets[move.infoset].actions; ++a) {
    if (a != move.action && ActionLabel(game, {move.mover, move.infoset, a}) == label) {
      return fmt::format("\"{}\" (action {})", label, move.action + 1);
    }
  }
  return fmt::format("\"{}\"", label);
}

std::string MoveText(const Game& game, const Move& move) {
  const Player& mover = Mover(game, move);
  const std::string_view label = mover.infoset_labels[move.infoset];
  std::string text = ActionText(game, move);
  if (mover.infosets.size() > 1 || !label.empty()) {
    text += fmt::format(" at infoset {}", mover.infoset_numbers[move.infoset]);
  }
  return label.empty() ? text : fmt::format("{} \"{}\"", text, label);
}

std::string DeviationText(const Game& game, const Deviation& deviation) {
  if (deviation.empty()) return "none";
  std::string text;
  for (size_t k = 0; k < std::min(deviation.size(), kMovesInText); ++k) {
    text += (k == 0 ? "" : k == 1 ? ", then " : ", ") + MoveText(game, deviation[k]);
  }
  if (deviation.size() <= kMovesInText) return text;
  return fmt::format("{} and {} more", text, deviation.size() - kMovesInText);
}

std::string PathText(const Game& game, std::span<const Move> path) {
  const size_t shown = std::min(path.size(), 2 * kMovesInText);
  std::vector<std::string> moves;
  if (shown < path.size()) moves.push_back(fmt::format("{} moves", path.size() - shown));
  for (const Move& move : path.last(shown)) moves.push_back(ActionText(game, move));
  return fmt::to_string(fmt::join(moves, ", "));
}

std::string AmountText(const Amount& amount) {
  std::string decimal = fmt::format("{:.15g}", amount.value + 0.0);
  if (amount.fraction.empty() || amount.fraction == decimal) return decimal;
  return fmt::format("{} ({})", amount.fraction, decimal);
}

std::string SubgameText(const Game& game, const Verdict& verdict) {
  if (verdict.subgames == 0) return Line("subgames", "no proper subgames");
  if (!verdict.worst_subgame) {
    return Line("subgames", fmt::format("{} proper, with no gain in any", verdict.subgames));
  }
  const SubgameVerdict& worst = *verdict.worst_subgame;
  return Line("subgames", fmt::format("{} proper; the worst gain in one is {}", verdict.subgames,
                                      AmountText(worst.gain))) +
         Line("",
              fmt::format("after {}: player {} should play {}", PathText(game, worst.path),
                          PlayerName(game, worst.player), DeviationText(game, worst.deviation)));
}

std::string DominatedLines(const Game& game, const Verdict& verdict) {
  if (!verdict.dominated) return Line("dominated", "not looked for in so large a tree");
  const size_t count = verdict.dominated->size();
  if (count == 0) return Line("dominated", "no play is worse under every belief");
  std::string text = Line("dominated", fmt::format("{} played {} worse under every belief", count,
                                                   count == 1 ? "action is" : "actions are"));
  for (const DominatedPlay& play :
       std::span(*verdict.dominated).first(std::min(count, kMovesInText))) {
    text += Line("", DominatedText(game, play));
  }
  return text;
}

std::string OneVerdictText(const Game& game, std::span<const double> stakes,
                           const Verdict& verdict) {
  Table table{.columns = {"player", "value", "gain", "stakes", "best deviation"}};
  for (size_t i = 0; i < verdict.players.size(); ++i) {
    const PlayerVerdict& player = verdict.players[i];
    table.Add({PlayerName(game, i), AmountText(player.value), AmountText(player.gain), stakes[i],
               DeviationText(game, player.deviation)});
  }
  return Text(table) + '\n' + Line("gap", AmountText(verdict.gap)) +
         Line("exploitability", AmountText(verdict.exploitability)) + SubgameText(game, verdict) +
         DominatedLines(game, verdict);
}

Json MovesJson(const Game& game, std::span<const Move> moves) {
  return List(moves.first(std::min(moves.size(), kMovesInJson)), [&](const Move& move) {
    const Player& mover = Mover(game, move);
    return Json{{"player_number", move.mover == Node::kChance ? 0 : move.mover + 1},
                {"infoset_number", mover.infoset_numbers[move.infoset]},
                {"action_number", move.action + 1},
                {"infoset", mover.infoset_labels[move.infoset]},
                {"action", ActionLabel(game, move)}};
  });
}

Json OneVerdictJson(const Game& game, const std::vector<double>& stakes, const Verdict& verdict) {
  const auto& players = verdict.players;
  const auto& worst = verdict.worst_subgame;
  const Amount subgame_gap = worst ? worst->gain : Amount{0, "0"};
  const auto amounts = [&](auto part) {
    return Json{{"gap", verdict.gap.*part},
                {"gains", List(players, [&](const PlayerVerdict& p) { return p.gain.*part; })},
                {"values", List(players, [&](const PlayerVerdict& p) { return p.value.*part; })},
                {"nashconv", verdict.nashconv.*part},
                {"exploitability", verdict.exploitability.*part},
                {"subgame_gap", subgame_gap.*part}};
  };
  Json json = amounts(&Amount::value);
  if (!verdict.gap.fraction.empty()) json["exact"] = amounts(&Amount::fraction);
  json["stakes"] = stakes;
  json["payoff_range"] = PayoffRange(game);
  json["deviations"] =
      List(players, [&](const PlayerVerdict& p) { return MovesJson(game, p.deviation); });
  json["dominated"] = verdict.dominated ? DominatedJson(game, *verdict.dominated) : Json();
  json["subgames"] = verdict.subgames;
  json["worst_subgame"] = nullptr;
  if (worst) {
    json["worst_subgame"] = {{"player_number", worst->player + 1},
                             {"depth", worst->path.size()},
                             {"path", MovesJson(game, worst->path)},
                             {"deviation", MovesJson(game, worst->deviation)}};
  }
  return json;
}

}  // namespace

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string DominatedText(const Game& game, const DominatedPlay& play) {
  return Printable(fmt::format(
      "player {} plays {}, but {} pays at least {:.6g} more", PlayerName(game, play.player),
      MoveText(game, {play.player, play.infoset, play.action}),
      ActionText(game, {play.player, play.infoset, play.better}), play.margin));
}

Json DominatedJson(const Game& game, std::span<const DominatedPlay> plays) {
  return List(plays.first(std::min(plays.size(), kMovesInJson)), [&](const DominatedPlay& play) {
    const Move move{play.player, play.infoset, play.action};
    Json json = MovesJson(game, {&move, 1})[0];
    json["probability"] = play.probability;
    json["better_action_number"] = play.better + 1;
    json["better_action"] = ActionLabel(game, {play.player, play.infoset, play.better});
    json["margin"] = play.margin;
    return json;
  });
}

std::string GameText(const LoadedGame& loaded, std::string_view format,
                     const SequenceForm* reduced) {
  const Game& game = loaded.game;
  Table table{.columns = {"player",
                          "infosets",
                          "sequences",
                          {"lowest payoff", Digits::kFull},
                          {"highest payoff", Digits::kFull},
                          "stakes"}};
  const std::vector<double> stakes = loaded.Stakes();
  if (reduced != nullptr) table.columns.emplace_back("reduced sequences");
  for (size_t i = 0; i < game.players.size(); ++i) {
    const Player& player = game.players[i];
    std::vector<Cell> row = {PlayerName(game, i), player.infosets.size(), player.sequences,
                             Lowest(player),      Highest(player),        stakes[i]};
    if (reduced != nullptr) row.emplace_back(reduced->sides[i].sequences());
    table.Add(std::move(row));
  }
  std::string text = game.title.empty() ? "" : Line("title", game.title);
  text += Line("format", format) + Line("players", fmt::to_string(game.players.size())) +
          Line("nodes", fmt::to_string(game.nodes.size())) +
          Line("terminals", fmt::to_string(game.terminals()));
  if (reduced != nullptr) text += Line("  reduced", fmt::to_string(reduced->terminals()));
  return text + Line("subgames", fmt::format("{} proper", ProperSubgames(game))) +
         Line("one-shot", IsOneShot(game) ? "yes" : "no") +
         Line("payoff range", AmountText({PayoffRange(game)})) + '\n' + Text(table);
}

std::string GameJson(const LoadedGame& loaded, std::string_view format,
                     const SequenceForm* reduced) {
  const Game& game = loaded.game;
  Json json = {{"title", game.title},
               {"format", format},
               {"players", game.players.size()},
               {"player_names", List(game.players, &Player::name)},
               {"infosets", List(game.players, [](const Player& p) { return p.infosets.size(); })},
               {"sequences", List(game.players, &Player::sequences)},
               {"nodes", game.nodes.size()},
               {"terminals", game.terminals()},
               {"subgames", ProperSubgames(game)},
               {"one_shot", IsOneShot(game)},
               {"stakes", loaded.Stakes()},
               {"payoff_range", PayoffRange(game)},
               {"payoff_ranges", List(game.players, &Player::payoff_range)},
               {"lowest_payoffs", List(game.players, Lowest)},
               {"highest_payoffs", List(game.players, Highest)},
               {"fingerprint", fmt::format("{:016x}", Fingerprint(game))}};
  if (reduced != nullptr) {
    json["reduced_sequences"] = List(reduced->sides, &SequenceForm::Side::sequences);
    json["reduced_terminals"] = reduced->terminals();
  }
  return Dump(json);
}

std::string VerdictText(const Game& game, const std::vector<double>& stakes,
                        std::span<const Verdict> verdicts) {
  if (verdicts.size() == 1) return OneVerdictText(game, stakes, verdicts[0]);
  std::string text;
  for (size_t k = 0; k < verdicts.size(); ++k) {
    text += fmt::format("{}profile {} of {}\n{}", k == 0 ? "" : "\n", k + 1, verdicts.size(),
                        OneVerdictText(game, stakes, verdicts[k]));
  }
  return text;
}

std::string VerdictJson(const Game& game, const std::vector<double>& stakes,
                        std::span<const Verdict> verdicts) {
  const auto worst =
      std::ranges::max_element(verdicts, {}, [](const Verdict& v) { return v.gap.value; });
  Json json = OneVerdictJson(game, stakes, *worst);
  if (verdicts.size() > 1) {
    json["profiles"] =
        List(verdicts, [&](const Verdict& v) { return OneVerdictJson(game, stakes, v); });
  }
  return Dump(json);
}

}  // namespace nearnash
