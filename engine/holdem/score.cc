// C1 is a best response from which each action's mean regret R is taken away, plus the sum over the
// infosets of the largest positive R, less the answer's value. That is the regret bound, the value
// correction and the comparator term together. What the best response loses at an infoset is at
// most what the sum gives back, so the bound holds for any numbers R, however they were rounded.
#include "engine/holdem/score.h"

#include <atomic>
#include <cmath>

#include "engine/holdem/replay.h"
#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

enum class Channel { kValue, kResponse, kFreeResponse, kComparator };

// C1 is raised by this share of the player's largest payoff, for the rounding of this one
// evaluation: 4,096 roundings, which is more than any path through its sums has.
constexpr double kRoundingAllowance = 0x1p-40;

std::vector<Channel> ChannelsFor(const Spot& spot, bool with_c1) {
  std::vector<Channel> channels = {Channel::kValue, Channel::kResponse};
  if (!spot.locks.empty()) channels.push_back(Channel::kFreeResponse);
  if (with_c1) channels.push_back(Channel::kComparator);
  return channels;
}

class Scorer final : public Replay {
 public:
  Scorer(const Spot& spot, const Answer& answer, const Ledger& ledger,
         const std::function<bool()>& stop)
      : Replay(spot, answer),
        ledger_(ledger),
        stop_(stop),
        channels_(ChannelsFor(spot, ledger.regrets != nullptr)) {}

  std::optional<Score> Run() {
    Walk<double> walk(spot_, answer_.storage(), MakeForests(spot_), channels_.size());
    Score score;
    for (player_ = 0; player_ < spot_.players(); ++player_) {
      const std::vector<double> payoffs = walk.Run(player_, *this);
      if (stopped_) return {};
      const double value = payoffs[0];
      if (!std::isfinite(value)) throw InputError("the answer holds a weight that is not finite");
      score.values.push_back(value + spot_.tree.offsets[player_]);
      score.gains.push_back(std::max(payoffs[1] - value, 0.0));
      score.free_gains.push_back(
          std::max(payoffs[spot_.locks.empty() ? 1 : 2] - value, score.gains.back()));
      if (ledger_.regrets == nullptr) continue;
      const double regret = RegretBound();
      const double correction = ledger_.values[player_] - value;
      const double comparator = payoffs.back() - ledger_.values[player_];
      score.c1.push_back(regret + correction + comparator);
      score.regret_bounds.push_back(regret);
      score.value_corrections.push_back(correction);
      score.comparator_terms.push_back(comparator);
    }
    return score;
  }

  bool Enters(const Runout& /*runout*/) override {
    if (!stopped_ && stop_ && stop_()) stopped_ = true;
    return !stopped_;
  }

  void Ascend(const Runout& runout, const Decision& decision, size_t channel, Rows<double> actions,
              double* parent) override {
    const Storage::Extent extent = answer_.storage().Find(runout, decision.node);
    const Shape shape = extent.shape;
    switch (channels_[channel]) {
      case Channel::kValue:
        return AddExpected(shape, StrategyAt(runout, decision.node, shape), actions, parent);
      case Channel::kComparator:
        for (size_t a = 0; a < shape.actions; ++a) {
          for (size_t s = 0; s < shape.slots; ++s) actions[a][s] -= Regret(extent, a, s);
        }
        [[fallthrough]];
      case Channel::kResponse:
        KeepToLock(runout, decision, actions);
        [[fallthrough]];
      case Channel::kFreeResponse:
        AddLargest(shape, actions, parent);
    }
  }

 private:
  // Leaves a held hand no choice, by making all its actions worth what the lock is.
  void KeepToLock(const Runout& runout, const Decision& decision, Rows<double> actions) const {
    const Lock* lock = spot_.FindLock(decision.node, runout.dealt);
    if (lock == nullptr) return;
    ForEachHeld(*lock, runout.slots[player_], [&](size_t slot, const double* held) {
      double value = 0;
      for (size_t a = 0; a < decision.actions; ++a)
        value += held[a * lock->held.size()] * actions[a][slot];
      for (size_t a = 0; a < decision.actions; ++a) actions[a][slot] = value;
    });
  }

  double Regret(const Storage::Extent& extent, size_t action, size_t slot) const {
    return ledger_.regrets[extent.number + extent.shape.At(action, slot)] / ledger_.units[player_];
  }

  double RegretBound() const {
    const std::vector<Range> ranges = UnitRanges(spot_);
    long double total = 0;
    answer_.storage().ForEachDecision([&](const Runout& runout, uint32_t node) {
      if (spot_.tree.nodes[node].player != player_) return;
      const Storage::Extent extent = answer_.storage().Find(runout, node);
      const Slots& slots = runout.slots[player_];
      double sum = 0;
      for (size_t s = 0; s < extent.shape.slots; ++s) {
        double largest = 0;
        for (size_t a = 0; a < extent.shape.actions; ++a)
          largest = std::max(largest, Regret(extent, a, s));
        sum += slots.sizes[s] * ranges[player_].weights[slots.hands[s]] * largest;
      }
      total += runout.chance * sum;
    });
    return static_cast<double>(total + kRoundingAllowance * LargestPayoff(spot_.tree, player_)) /
           DealWeight(ranges);
  }

  Ledger ledger_;
  const std::function<bool()>& stop_;
  std::vector<Channel> channels_;
  std::atomic<bool> stopped_ = false;
  size_t player_ = 0;
};

}  // namespace

Score ScoreAnswer(const Spot& spot, const Answer& answer) { return *ScoreAnswer(spot, answer, {}); }

std::optional<Score> ScoreAnswer(const Spot& spot, const Answer& answer,
                                 const std::function<bool()>& stop) {
  const std::optional<Answer> unmerged = UnmergeForLocks(spot, answer);
  return Scorer(spot, unmerged ? *unmerged : answer, {}, stop).Run();
}

std::optional<Score> ScoreAnswer(const Spot& spot, const Answer& answer, const Ledger& ledger,
                                 const std::function<bool()>& stop) {
  return Scorer(spot, answer, ledger, stop).Run();
}

uint64_t ScoringBytes(const Spot& spot, bool with_c1) {
  return Walk<double>::Bytes(spot, MakeForests(spot), ChannelsFor(spot, with_c1).size());
}

double LargestPayoff(const Tree& tree, size_t player) {
  double largest = 0;
  for (size_t i = player; i < tree.payoffs.size(); i += tree.players) {
    largest = std::max(largest, std::abs(tree.payoffs[i]));
  }
  return largest;
}

}  // namespace nearnash::holdem
