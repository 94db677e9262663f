#include "io/report/spot_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/holdem/kept.h"
#include "engine/holdem/line.h"
#include "io/text/output_file.h"
#include "io/text/source.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using holdem::HandReadings;
using holdem::TreeNode;

double TotalFrequency(const HandReadings& hands) {
  return std::accumulate(hands.frequency.begin(), hands.frequency.end(), 0.0);
}

// Over the hands that are there. NaN if play never comes.
double MeanOverHands(const HandReadings& hands, const std::vector<double>& readings) {
  double sum = 0;
  for (size_t h = 0; h < readings.size(); ++h) {
    if (hands.frequency[h] > 0) sum += hands.frequency[h] * readings[h];
  }
  return sum / TotalFrequency(hands);
}

std::string WhatComesNext(const holdem::Spot& spot, const TreeNode& node) {
  if (node.kind == TreeNode::kDecision) return fmt::format("{} acts", spot.name(node.player));
  return node.kind == TreeNode::kDeal ? "a card comes next" : "the betting is over";
}

Table PlayersAtPlace(const SpotView& view, const holdem::Place& place,
                     const holdem::Inspection& found) {
  const holdem::Spot& spot = *view.spot;
  const TreeNode& node = spot.tree.nodes[place.node];
  Table table{.name = "players",
              .title = fmt::format("{}: board {}{}, pot {:.12g}, {}",
                                   place.node == 0 ? "The start" : "After " + LineName(spot, place),
                                   holdem::CardNames(spot.board), holdem::CardNames(place.dealt),
                                   PotAt(spot, place.node), WhatComesNext(spot, node)),
              .notes = {fmt::format(
                  "The whole answer has an exploitability of {:.3g}% of the pot{}.",
                  100 * view.exploitability, spot.locks.empty() ? "" : ", given its locks")},
              .columns = {"player", "stack", "combos", {"equity", Digits::kPercent}, "value"}};
  for (size_t i = 0; i < spot.players(); ++i) {
    const HandReadings& hands = found.players[i];
    const double combos = std::inner_product(hands.reach.begin(), hands.reach.end(),
                                             spot.ranges[i].weights.begin(), 0.0);
    table.Add({spot.name(i), spot.stacks[i] - node.put[i], combos,
               MeanOverHands(hands, hands.equity), MeanOverHands(hands, hands.value)});
  }
  if (TotalFrequency(found.players[0]) == 0) {
    table.notes.emplace_back(
        "Play never comes here, so these strategies were not put to the test.");
  }
  if (view.last_street != holdem::kRiver) {
    table.notes.emplace_back("Values and equities need every street; the grid did not keep them.");
  }
  return table;
}

Table ActionsAtPlace(const holdem::Spot& spot, const TreeNode& node,
                     const std::vector<double>& strategy, const HandReadings& hands) {
  Table table{.name = "actions", .columns = {"action", {"frequency", Digits::kPercent}}};
  const std::vector<double> means = holdem::MeanStrategy(strategy, hands.frequency);
  for (size_t a = 0; a < means.size(); ++a) {
    table.Add({ActionName(spot.tree.nodes[node.children[a]].action), means[a]});
  }
  return table;
}

// From aces down, with each class together.
std::vector<size_t> HandsInReadingOrder(const holdem::Range& range, holdem::CardSet board) {
  std::vector<size_t> order;
  for (size_t h = 0; h < range.size(); ++h) {
    if ((range.hands[h].set() & board) == 0) order.push_back(h);
  }
  std::ranges::sort(order, std::greater(), [&](size_t h) {
    const auto [high, low] = range.hands[h];
    return std::tuple(holdem::RankOf(high), holdem::RankOf(low),
                      holdem::SuitOf(high) == holdem::SuitOf(low), h);
  });
  return order;
}

// `strategy` is empty unless the player acts.
Table HandsAtPlace(const holdem::Spot& spot, const holdem::Place& place, size_t player,
                   const std::vector<double>& strategy, const holdem::Inspection& found) {
  const holdem::Range& range = spot.ranges[player];
  const HandReadings& hands = found.players[player];
  const size_t actions = strategy.size() / range.size();
  Table table{.name = "hands",
              .title = fmt::format("The hands of {}", spot.name(player)),
              .columns = {"hand",
                          "class",
                          {"weight", Digits::kThree},
                          {"reach", Digits::kPercent},
                          {"frequency", Digits::kThree},
                          {"equity", Digits::kPercent},
                          "value"}};
  const auto name = [&](size_t a) {
    return ActionName(spot.tree.nodes[spot.tree.nodes[place.node].children[a]].action);
  };
  for (size_t a = 0; a < actions; ++a) table.columns.emplace_back(name(a), Digits::kPercent);
  for (size_t a = 0; a < actions; ++a) table.columns.emplace_back("value of " + name(a));
  const holdem::Lock* lock = actions > 0 ? spot.FindLock(place.node, place.dealt) : nullptr;
  if (lock != nullptr) table.columns.emplace_back("locked");

  const double total = TotalFrequency(hands);
  for (const size_t h : HandsInReadingOrder(range, holdem::SetOf(place.dealt))) {
    std::vector<Cell> row = {
        HandName(range.hands[h]),   ClassName(range.hands[h]), range.weights[h], hands.reach[h],
        hands.frequency[h] / total, hands.equity[h],           hands.value[h]};
    for (const std::vector<double>* by_action : {&strategy, &found.action_values}) {
      for (size_t a = 0; a < actions; ++a) row.emplace_back((*by_action)[a * range.size() + h]);
    }
    if (lock != nullptr) row.emplace_back(lock->held[h] != 0);
    table.Add(std::move(row));
  }
  return table;
}

}  // namespace

SpotView ViewAnswer(const SpotAnswer& stored) {
  return {
      .instance = stored.instance,
      .spot = stored.spot,
      .exploitability = stored.exploitability,
      .strategy = [=](const auto& place) { return Strategy(*stored.spot, *stored.answer, place); },
      .inspect = [=](auto places) { return Inspect(*stored.spot, *stored.answer, places); }};
}

holdem::Place PlaceInView(const SpotView& view, std::string_view line) {
  holdem::Place place;
  try {
    place = FollowLine(*view.spot, line);
  } catch (const InputError& error) {
    throw InputError(Printable(error.what()));
  }
  if (std::ranges::count(place.dealt, holdem::kAnyCard) > 0) {
    throw InputError("only a lock's line can have 'any' for a card");
  }
  if (const int street = view.spot->tree.nodes[place.node].street; street > view.last_street) {
    throw InputError(
        fmt::format("the grid did not keep the {0}: run it with keep={0}, or solve this spot alone",
                    holdem::kStreetNames[street - holdem::kFlop]));
  }
  return place;
}

std::vector<Table> PlaceTables(const SpotView& view, std::string_view line,
                               std::optional<size_t> player) {
  const holdem::Spot& spot = *view.spot;
  if (player && (*player < 1 || *player > spot.players())) {
    throw InputError(fmt::format("the players are numbered from 1 to {}", spot.players()));
  }
  const holdem::Place place = PlaceInView(view, line);
  const TreeNode& node = spot.tree.nodes[place.node];
  const holdem::Inspection found = std::move(view.inspect({&place, 1})[0]);
  std::vector<Table> tables = {PlayersAtPlace(view, place, found)};
  std::vector<double> strategy;
  if (node.kind == TreeNode::kDecision) {
    strategy = view.strategy(place);
    tables.push_back(ActionsAtPlace(spot, node, strategy, found.players[node.player]));
  }
  const size_t shown = player ? *player - 1 : node.player;
  if (shown != node.player) strategy.clear();
  tables.push_back(HandsAtPlace(spot, place, shown, strategy, found));
  return tables;
}

void WritePlaceTables(std::ostream& out, std::span<const Table> tables, TableFormat format) {
  if (format == TableFormat::kCsv) return WriteTable(out, tables.back(), format);
  WriteTables(out, tables, format);
}

void WriteView(const std::filesystem::path& path, bool force, const SpotView& view,
               std::string_view line, std::optional<size_t> player, std::string_view cards) {
  const std::string extension = formats::Extension(path);
  if (extension != ".html" && extension != ".csv" && extension != ".json") {
    throw InputError(Printable(path.string()) + ": the name must end in .html, .csv or .json");
  }
  WriteFile(path, force, [&](std::ostream& out) {
    if (extension == ".html") return WritePage(out, view, line, cards);
    WritePlaceTables(out, PlaceTables(view, line, player), ParseTableFormat(extension.substr(1)));
  });
}

}  // namespace nearnash
