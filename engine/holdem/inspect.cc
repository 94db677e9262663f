#include "engine/holdem/inspect.h"

#include <cmath>
#include <map>
#include <set>

#include "engine/holdem/replay.h"

namespace nearnash::holdem {
namespace {

// Inclusion and exclusion leave rounding error where the others hold nothing. Below this share of
// their whole reach, a hand counts as never met.
constexpr double kLeastPresence = 1e-12;

// The rows of one node on one stored board, each by player and slot.
struct NodeRows {
  using ByPlayer = std::array<std::vector<double>, kMaxSeats>;
  ByPlayer reach;
  std::array<ByPlayer, 3> values;  // By Goal.

  const std::vector<double>& of(Goal goal, size_t player) const {
    return values[static_cast<size_t>(goal)][player];
  }
};

class Inspector final : public Replay {
 public:
  Inspector(const Spot& spot, const Answer& answer, std::span<const Place> places)
      : Replay(spot, answer), ranges_(UnitRanges(spot)) {
    std::vector<bool> asked(spot.tree.nodes.size()), with_children = asked;
    for (const Place& place : places) {
      const Runout* runout = FindRunout(spot, answer.storage().runouts(), place).runout;
      for (auto end = runout->dealt.begin(); end != runout->dealt.end();) {
        on_the_way_.emplace(runout->dealt.begin(), ++end);
      }
      boards_.insert(runout->dealt);
      rows_[{runout, place.node}];
      asked[place.node] = with_children[place.node] = true;
      if (spot.tree.nodes[place.node].kind != TreeNode::kDecision) continue;
      for (const uint32_t child : spot.tree.nodes[place.node].children) {
        rows_[{runout, child}];
        with_children[child] = true;
      }
    }
    for (const Goal goal : {Goal::kPayoffs, Goal::kEquity, Goal::kPresence}) {
      goal_ = goal;
      Walk<double> walk(spot, answer.storage(),
                        MakeForests(spot, goal, goal == Goal::kPayoffs ? with_children : asked));
      for (player_ = 0; player_ < spot.players(); ++player_) walk.Run(player_, *this);
    }
  }

  Inspection Read(const Place& place) const {
    const Sighting sighting = FindRunout(spot_, answer_.storage().runouts(), place);
    const NodeRows& rows = rows_.at({sighting.runout, place.node});
    const TreeNode& node = spot_.tree.nodes[place.node];
    Inspection inspection;
    for (size_t p = 0; p < spot_.players(); ++p) {
      const std::vector<size_t> slots = sighting.SlotsOf(spot_, p);
      const double least = kLeastPresence * OthersReach(*sighting.runout, rows, p);
      const auto presence = [&](size_t slot) {
        const bool met = slot != Sighting::kBlocked && rows.of(Goal::kPresence, p)[slot] > least;
        return met ? rows.of(Goal::kPresence, p)[slot] : 0;
      };
      const auto append = [&](std::vector<double>& means, const std::vector<double>& row,
                              double offset) {
        for (const size_t slot : slots) {
          means.push_back(presence(slot) > 0 ? row[slot] / presence(slot) + offset : NAN);
        }
      };
      HandReadings& readings = inspection.players.emplace_back();
      for (size_t h = 0; h < slots.size(); ++h) {
        readings.reach.push_back(slots[h] == Sighting::kBlocked ? 0 : rows.reach[p][slots[h]]);
        readings.frequency.push_back(ranges_[p].weights[h] * readings.reach[h] *
                                     presence(slots[h]));
      }
      append(readings.value, rows.of(Goal::kPayoffs, p), spot_.tree.offsets[p]);
      append(readings.equity, rows.of(Goal::kEquity, p), 0);
      if (node.kind != TreeNode::kDecision || node.player != p) continue;
      for (const uint32_t child : node.children) {
        append(inspection.action_values, rows_.at({sighting.runout, child}).of(Goal::kPayoffs, p),
               spot_.tree.offsets[p]);
      }
    }
    return inspection;
  }

  bool Enters(const Runout& runout) override {
    std::vector<Card> dealt = runout.dealt;
    if (on_the_way_.contains(dealt)) return true;
    while (!boards_.contains(dealt) && !dealt.empty()) dealt.pop_back();
    return boards_.contains(dealt);
  }

  void Descend(const Runout& runout, size_t player, const Decision& decision, const double* reach,
               Rows<double> actions) override {
    Replay::Descend(runout, player, decision, reach, actions);
    if (NodeRows* rows = Watched(runout, decision)) {
      rows->reach[player].assign(reach, reach + runout.hands[player].slots);
    }
  }

  void Ascend(const Runout& runout, const Decision& decision, size_t /*channel*/,
              Rows<double> actions, double* parent) override {
    const Shape shape{decision.actions, runout.hands[player_].slots};
    if (NodeRows* rows = Watched(runout, decision)) {
      rows->values[static_cast<size_t>(goal_)][player_].assign(actions[0],
                                                               actions[0] + shape.slots);
    }
    if (goal_ != Goal::kPayoffs) {
      std::fill(actions[0], actions[shape.actions], 0);
    } else if (shape.actions == 1) {
      AddLargest(shape, actions, parent);
    } else {
      AddExpected(shape, StrategyAt(runout, decision.node, shape), actions, parent);
    }
  }

 private:
  NodeRows* Watched(const Runout& runout, const Decision& decision) {
    const auto found = rows_.find({&runout, decision.node});
    return decision.actions == 1 && found != rows_.end() ? &found->second : nullptr;
  }

  double OthersReach(const Runout& runout, const NodeRows& rows, size_t player) const {
    double product = 1;
    for (size_t p = 0; p < spot_.players(); ++p) {
      const Slots& slots = runout.slots[p];
      double sum = 0;
      for (size_t s = 0; s < slots.sizes.size(); ++s) {
        sum += slots.sizes[s] * ranges_[p].weights[slots.hands[s]] * rows.reach[p][s];
      }
      if (p != player) product *= sum;
    }
    return product;
  }

  std::vector<Range> ranges_;
  std::map<std::pair<const Runout*, uint32_t>, NodeRows> rows_;
  std::set<std::vector<Card>> boards_;      // Of the places.
  std::set<std::vector<Card>> on_the_way_;  // To those.
  Goal goal_ = Goal::kPayoffs;
  size_t player_ = 0;
};

}  // namespace

std::vector<Inspection> Inspect(const Spot& spot, const Answer& answer,
                                std::span<const Place> places) {
  const std::optional<Answer> unmerged = UnmergeForLocks(spot, answer);
  const Inspector inspector(spot, unmerged ? *unmerged : answer, places);
  std::vector<Inspection> inspections;
  for (const Place& place : places) inspections.push_back(inspector.Read(place));
  return inspections;
}

}  // namespace nearnash::holdem
