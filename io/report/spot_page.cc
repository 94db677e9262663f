// The data of the page in spot_page.html.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "engine/holdem/line.h"
#include "io/formats/spot_file.h"
#include "io/report/spot_view.h"
#include "spot_page_html.h"

namespace nearnash {
namespace {

using holdem::Card;
using holdem::Place;
using holdem::TreeNode;

// This makes a page of 10 to 15 MB.
constexpr size_t kPageNumbers = 3'000'000;
// Probabilities are whole multiples of one over this, and values of the pot over this.
constexpr double kPageScale = 10'000;

// All cards, so that the first few are spread over ranks and suits. 5 and 13 share no factor.
std::vector<Card> SpreadCards() {
  std::vector<Card> cards(holdem::kCards);
  for (int k = 0; k < holdem::kCards; ++k) {
    cards[k] = holdem::MakeCard(holdem::kRanks - 1 - 5 * k % holdem::kRanks, k % holdem::kSuits);
  }
  return cards;
}

size_t NumbersAtPlace(const holdem::Spot& spot, const TreeNode& node) {
  size_t numbers = 0;
  for (const holdem::Range& range : spot.ranges) numbers += 3 * range.size();
  return numbers + 2 * node.children.size() * spot.ranges[node.player].size();
}

// The decisions and deals on the way to `start`, and below it those that need only the first card,
// the first two, and so on, each time from the top down, until the page is full.
std::vector<Place> PagePlaces(const SpotView& view, const Place& start,
                              const std::vector<Card>& cards) {
  const holdem::Spot& spot = *view.spot;
  std::vector<Place> places;
  for (Place above = start; above.node != 0;) {
    above.node = spot.tree.nodes[above.node].parent;
    if (spot.tree.nodes[above.node].kind == TreeNode::kDeal) above.dealt.pop_back();
    places.push_back(above);
  }
  // The cards that a place needs, its depth, and the place.
  std::set<std::tuple<size_t, size_t, uint32_t, std::vector<Card>>> waiting = {
      {0, 0, start.node, start.dealt}};
  for (size_t numbers = 0; !waiting.empty() && numbers < kPageNumbers;) {
    auto [needed, depth, index, dealt] = std::move(waiting.extract(waiting.begin()).value());
    const TreeNode& node = spot.tree.nodes[index];
    if (node.is_terminal() || node.street > view.last_street) continue;
    places.push_back({index, dealt});
    numbers += NumbersAtPlace(spot, node);
    if (node.kind == TreeNode::kDecision) {
      for (const uint32_t child : node.children) waiting.emplace(needed, depth + 1, child, dealt);
      continue;
    }
    const holdem::CardSet board = holdem::SetOf(spot.board) | holdem::SetOf(dealt);
    dealt.emplace_back();
    for (size_t k = 0; k < cards.size(); ++k) {
      if ((board & holdem::SetOf(cards[k])) != 0) continue;
      dealt.back() = cards[k];
      waiting.emplace(std::max(needed, k + 1), depth + 1, node.children[0], dealt);
    }
  }
  return places;
}

// As whole numbers of `unit` above `offset`, with null for NaN.
std::string Scaled(const std::vector<double>& numbers, double unit = 1, double offset = 0) {
  std::string text;
  for (const double number : numbers) {
    text += text.empty() ? '[' : ',';
    const double scaled = (number - offset) / unit * kPageScale;
    text += std::isfinite(scaled) ? fmt::format_int(std::llround(scaled)).c_str() : "null";
  }
  return text.empty() ? "[]" : text + ']';
}

void WritePlace(std::ostream& out, const SpotView& view, const Place& place,
                const holdem::Inspection& found) {
  const holdem::Tree& tree = view.spot->tree;
  const TreeNode& node = tree.nodes[place.node];
  out << fmt::format(R"("{}{}":{{)", place.node, ':' + holdem::CardNames(place.dealt));
  if (node.kind == TreeNode::kDecision) {
    out << fmt::format(
        R"("locked":{},"strategy":{},"actionValues":{},)",
        view.spot->FindLock(place.node, place.dealt) != nullptr, Scaled(view.strategy(place)),
        Scaled(found.action_values, tree.pots[node.player], tree.offsets[node.player]));
  }
  for (size_t i = 0; i < tree.players; ++i) {
    const holdem::HandReadings& hands = found.players[i];
    out << fmt::format(R"({}{{"frequency":{},"value":{},"equity":{}}})",
                       i == 0 ? R"("players":[)" : ",",
                       Scaled(hands.frequency, std::ranges::max(hands.frequency)),
                       Scaled(hands.value, tree.pots[i], tree.offsets[i]), Scaled(hands.equity));
  }
  out << "]}";
}

// Without the file's folder, since a page gets passed around.
std::string PageTitle(Instance instance) {
  instance.game = std::filesystem::path(instance.game).filename();
  return SpotName(instance);
}

// All but the numbers. It has the nodes that the places can lead to.
nlohmann::json PageOutline(const SpotView& view, const Place& start,
                           const std::vector<Place>& places) {
  const holdem::Spot& spot = *view.spot;
  nlohmann::json json = {
      {"name", PageTitle(view.instance)},
      {"exploitability", view.exploitability},
      {"locks", spot.locks.size()},
      {"scale", kPageScale},
      {"board", holdem::CardNames(spot.board)},
      {"start", {{"node", start.node}, {"dealt", holdem::CardNames(start.dealt)}}}};
  for (size_t i = 0; i < spot.players(); ++i) {
    std::vector<std::string> hands(spot.ranges[i].size());
    std::ranges::transform(spot.ranges[i].hands, hands.begin(), holdem::HandName);
    json["players"].push_back({{"name", spot.name(i)},
                               {"stack", spot.stacks[i]},
                               {"pot", spot.tree.pots[i]},
                               {"offset", spot.tree.offsets[i]},
                               {"hands", hands},
                               {"weights", spot.ranges[i].weights}});
  }
  std::set<uint32_t> shown = {0};
  for (const Place& place : places) {
    const std::vector<uint32_t>& children = spot.tree.nodes[place.node].children;
    shown.insert(children.begin(), children.end());
  }
  for (const uint32_t index : shown) {
    constexpr std::array<std::string_view, 4> kKinds = {"decision", "deal", "fold", "showdown"};
    const TreeNode& node = spot.tree.nodes[index];
    json["nodes"][fmt::to_string(index)] = {{"kind", kKinds[node.kind]},
                                            {"player", node.player},
                                            {"parent", node.parent},
                                            {"children", node.children},
                                            {"action", ActionName(node.action)},
                                            {"allIn", node.action.all_in},
                                            {"pot", PotAt(spot, index)},
                                            {"put", node.put}};
  }
  return json;
}

}  // namespace

void WritePage(std::ostream& out, const SpotView& view, std::string_view line,
               std::string_view cards) {
  const Place start = PlaceInView(view, line);
  const std::vector<Place> places =
      PagePlaces(view, start, cards.empty() ? SpreadCards() : holdem::ParseCards(cards));
  const std::vector<holdem::Inspection> found = view.inspect(places);

  constexpr std::string_view kSlot = "SPOT_DATA";
  const size_t slot = kSpotPageHtml.find(kSlot);
  out << kSpotPageHtml.substr(0, slot) << R"({"outline":)";
  // Without a '<', the user's text cannot end the script element that holds it.
  const auto replace = nlohmann::json::error_handler_t::replace;
  for (const char c : PageOutline(view, start, places).dump(-1, ' ', true, replace)) {
    out << (c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1));
  }
  out << R"(,"places":{)";
  for (size_t k = 0; k < places.size(); ++k) {
    out << (k == 0 ? "\n" : ",\n");
    WritePlace(out, view, places[k], found[k]);
  }
  out << "}}" << kSpotPageHtml.substr(slot + kSlot.size());
}

}  // namespace nearnash
