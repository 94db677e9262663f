#include "engine/holdem/kept.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

bool IsKept(const TreeNode& node, int last_street) {
  return node.kind == TreeNode::kDecision && node.children.size() > 1 && node.street <= last_street;
}

// By node, and then the total.
std::vector<size_t> KeptOffsets(const Spot& spot, int last_street) {
  std::vector<size_t> offsets = {0};
  for (const TreeNode& node : spot.tree.nodes) {
    size_t size = node.children.size() * spot.ranges[node.player].size();
    for (int cards = spot.first_street(); cards < node.street; ++cards) size *= kCards - cards;
    offsets.push_back(offsets.back() + (IsKept(node, last_street) ? size : 0));
  }
  return offsets;
}

void AddRunouts(const Spot& spot, Place& place, std::vector<Place>& places) {
  if (spot.board.size() + place.dealt.size() == spot.tree.nodes[place.node].street) {
    return places.push_back(place);
  }
  const CardSet board = SetOf(spot.board) | SetOf(place.dealt);
  for (Card card = 0; card < kCards; ++card) {
    if ((board & SetOf(card)) != 0) continue;
    place.dealt.push_back(card);
    AddRunouts(spot, place, places);
    place.dealt.pop_back();
  }
}

}  // namespace

size_t KeptSize(const Spot& spot, int last_street) { return KeptOffsets(spot, last_street).back(); }

std::vector<Place> KeptPlaces(const Spot& spot, int last_street) {
  std::vector<Place> places;
  for (Place place; place.node < spot.tree.nodes.size(); ++place.node) {
    if (IsKept(spot.tree.nodes[place.node], last_street)) AddRunouts(spot, place, places);
  }
  return places;
}

void AppendKept(const Spot& spot, const Answer& answer, int last_street,
                std::vector<double>& kept) {
  kept.reserve(kept.size() + KeptSize(spot, last_street));
  for (const Place& place : KeptPlaces(spot, last_street)) {
    const std::vector<double> strategy = Strategy(spot, answer, place);
    kept.insert(kept.end(), strategy.begin(), strategy.end());
  }
}

KeptStrategies::KeptStrategies(const Spot& spot, int last_street, std::vector<double> kept)
    : spot_(spot), offsets_(KeptOffsets(spot, last_street)), kept_(std::move(kept)) {
  if (kept_.size() != offsets_.back())
    throw InputError("the stored strategies do not fit the spot");
}

std::vector<double> KeptStrategies::Strategy(const Place& place) const {
  const TreeNode& node = spot_.tree.nodes[place.node];
  const size_t size = node.children.size() * spot_.ranges[node.player].size();
  std::vector<double> strategy(size, 1);
  if (node.children.size() == 1) return strategy;
  size_t runout = 0;
  CardSet board = SetOf(spot_.board);
  for (const Card card : place.dealt) {
    runout = runout * (kCards - std::popcount(board)) + std::popcount(~board & (SetOf(card) - 1));
    board |= SetOf(card);
  }
  std::copy_n(kept_.data() + offsets_[place.node] + runout * size, size, strategy.begin());
  return strategy;
}

std::vector<std::vector<double>> KeptStrategies::Reach(const Place& place) const {
  std::vector<std::vector<double>> reach(spot_.players());
  for (size_t i = 0; i < reach.size(); ++i) {
    for (const Hand hand : spot_.ranges[i].hands) {
      reach[i].push_back((hand.set() & SetOf(place.dealt)) == 0 ? 1 : 0);
    }
  }
  for (Place at = place; at.node != 0;) {
    const uint32_t child = std::exchange(at.node, spot_.tree.nodes[at.node].parent);
    const TreeNode& node = spot_.tree.nodes[at.node];
    if (node.kind == TreeNode::kDeal) {
      at.dealt.pop_back();
      continue;
    }
    const size_t action = std::ranges::find(node.children, child) - node.children.begin();
    const std::vector<double> strategy = Strategy(at);
    std::vector<double>& own = reach[node.player];
    for (size_t h = 0; h < own.size(); ++h) own[h] *= strategy[action * own.size() + h];
  }
  return reach;
}

std::vector<Range> KeptStrategies::Weighted(const std::vector<std::vector<double>>& reach) const {
  std::vector<Range> ranges = spot_.ranges;
  for (size_t i = 0; i < ranges.size(); ++i) {
    for (size_t h = 0; h < ranges[i].size(); ++h) ranges[i].weights[h] *= reach[i][h];
  }
  return ranges;
}

Inspection KeptStrategies::Inspect(const Place& place) const {
  const std::vector<std::vector<double>> reach = Reach(place);
  const std::vector<Range> ranges = Weighted(reach);
  Inspection inspection;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const std::vector<double> unknown(ranges[i].size(), NAN);
    inspection.players.push_back({reach[i], DealWeights(ranges, i), unknown, unknown});
  }
  if (const TreeNode& node = spot_.tree.nodes[place.node]; node.kind == TreeNode::kDecision) {
    inspection.action_values.assign(node.children.size() * ranges[node.player].size(), NAN);
  }
  return inspection;
}

std::vector<double> KeptStrategies::ActionFrequencies(const Place& place) const {
  const size_t player = spot_.tree.nodes[place.node].player;
  return MeanStrategy(Strategy(place), DealWeights(Weighted(Reach(place)), player));
}

std::vector<double> MeanStrategy(std::span<const double> strategy,
                                 std::span<const double> frequencies) {
  const double total = std::accumulate(frequencies.begin(), frequencies.end(), 0.0);
  std::vector<double> means;
  for (size_t first = 0; first < strategy.size(); first += frequencies.size()) {
    const double sum =
        std::inner_product(frequencies.begin(), frequencies.end(), &strategy[first], 0.0);
    means.push_back(total > 0 ? sum / total : NAN);
  }
  return means;
}

}  // namespace nearnash::holdem
