#include "engine/holdem/answer.h"

#include "kernels/layout.h"
#include "kernels/targets.h"
#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

// Turns number(action, slot) on the stored board into [action][hand], with 0 for a blocked hand.
template <class Number>
std::vector<double> ByActionAndHand(const Spot& spot, const Sighting& sighting,
                                    const TreeNode& node, const Number& number) {
  const std::vector<size_t> slots = sighting.SlotsOf(spot, node.player);
  std::vector<double> numbers;
  for (size_t a = 0; a < node.children.size(); ++a) {
    for (const size_t slot : slots)
      numbers.push_back(slot == Sighting::kBlocked ? 0 : number(a, slot));
  }
  return numbers;
}

}  // namespace

Answer::Answer(const Spot& spot, AnswerFormat format) {
  auto storage = std::make_shared<Storage>(spot, format);
  storage->Complete(spot);
  weights_.resize(storage->bytes());
  storage_ = std::move(storage);
}

Answer::Answer(const Spot& spot, const std::function<std::vector<double>(const Place&)>& strategy)
    : Answer(spot, AnswerFormat{}) {
  storage_->ForEachDecision([&](const Runout& runout, uint32_t node) {
    const auto [shape, number, byte] = storage_->Find(runout, node);
    const size_t player = spot.tree.nodes[node].player;
    const std::vector<double> given = strategy({node, runout.dealt});
    auto* const weights = reinterpret_cast<float*>(weights_.data() + byte);
    for (size_t a = 0; a < shape.actions; ++a) {
      for (size_t s = 0; s < shape.slots; ++s) {
        const size_t hand = runout.slots[player].hands[s];
        weights[shape.At(a, s)] =
            static_cast<float>(given.at(a * spot.ranges[player].size() + hand));
      }
    }
  });
}

std::vector<double> Strategy(const Spot& spot, const Answer& answer, const Place& place) {
  const Sighting sighting = FindRunout(spot, answer.storage().runouts(), place);
  const TreeNode& node = spot.tree.nodes[place.node];
  if (node.kind != TreeNode::kDecision) throw InputError("nobody acts at that point of play");
  if (node.children.size() == 1) {
    return ByActionAndHand(spot, sighting, node, [](size_t, size_t) { return 1.0; });
  }
  const auto [shape, number, byte] = answer.storage().Find(*sighting.runout, place.node);
  const FlushDenormals flush;  // As in scoring, so that both see the same strategy.
  Vectors by_slot(shape.size());
  const Rows<double> rows{by_slot.data(), shape.slots};
  ReadStrategy(shape, answer.bytes().data() + byte, rows);
  const Lock* lock = spot.FindLock(place.node, place.dealt);
  std::vector<double> strategy =
      ByActionAndHand(spot, sighting, node, [&](size_t a, size_t slot) { return rows[a][slot]; });
  const Range& range = spot.ranges[node.player];
  for (size_t i = 0; lock != nullptr && i < strategy.size(); ++i) {
    const size_t h = i % range.size();
    const bool blocked = (range.hands[h].set() & SetOf(place.dealt)) != 0;
    if (lock->held[h] != 0 && !blocked) strategy[i] = lock->probabilities[i];
  }
  return strategy;
}

void ReadStrategy(const Spot& spot, const Answer& answer, const Runout& runout, uint32_t node,
                  Rows<double> strategy) {
  const Storage::Extent extent = answer.storage().Find(runout, node);
  ReadStrategy(extent.shape, answer.bytes().data() + extent.byte, strategy);
  const Lock* lock = spot.FindLock(node, runout.dealt);
  if (lock == nullptr) return;
  ForEachHeld(*lock, runout.slots[spot.tree.nodes[node].player],
              [&](size_t slot, const double* held) {
                for (size_t a = 0; a < extent.shape.actions; ++a)
                  strategy[a][slot] = held[a * lock->held.size()];
              });
}

std::optional<Answer> UnmergeForLocks(const Spot& spot, const Answer& answer) {
  if (spot.locks.empty() || (answer.format().suits & ~Symmetries(spot)) == 0) return {};
  // The weights themselves are copied, since single precision holds them exactly.
  return Answer(spot, [&](const Place& place) {
    const Sighting sighting = FindRunout(spot, answer.storage().runouts(), place);
    const Storage::Extent extent = answer.storage().Find(*sighting.runout, place.node);
    const std::byte* weights = answer.bytes().data() + extent.byte;
    return ByActionAndHand(spot, sighting, spot.tree.nodes[place.node], [&](size_t a, size_t slot) {
      const size_t at = extent.shape.At(a, slot);
      return extent.shape.narrow
                 ? static_cast<float>(reinterpret_cast<const uint16_t*>(weights)[at])
                 : reinterpret_cast<const float*>(weights)[at];
    });
  });
}

}  // namespace nearnash::holdem
