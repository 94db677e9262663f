#include "engine/holdem/solve_spot.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace nearnash::holdem {
namespace {

// A check costs about three iterations. So each is put where the last two suggest that the target
// will be met, taking exploitability to fall as a power of the iterations. Time plays no part, so
// that a run ends at the same iteration on any machine.
class CheckPlanner {
 public:
  CheckPlanner(uint64_t iterations, double target)
      : target_(target), next_(iterations == 0 ? kFirstCheck : iterations) {}

  void Record(uint64_t iterations, double exploitability) {
    const auto t = static_cast<double>(std::max<uint64_t>(iterations, 1));
    // Checks that are close together say more about noise than about the rate.
    if (t >= kLeastSpan * base_iterations_) {
      if (base_iterations_ > 0) {
        power_ = std::log(base_ / exploitability) / std::log(t / base_iterations_);
        power_ = std::clamp(power_, kLeastPower, kMostPower);
        measured_ = true;
      }
      base_iterations_ = t;
      base_ = exploitability;
    }
    arrival_ = t * std::pow(exploitability / target_, 1 / power_);
    // Checking early costs less than overshooting, all the more while the rate is only a guess. A
    // slow stretch is often followed by a quick one.
    const double share = measured_ ? kShareOfTheWay : kFirstShare;
    const double early =
        t * std::pow(exploitability / target_, share / std::max(power_, kBriskPower));
    next_ = static_cast<uint64_t>(std::ceil(std::clamp(early, t * kLeastGrowth, t * kMostGrowth)));
    if (exploitability < kProgress * mark_) {
      mark_ = exploitability;
      mark_iterations_ = t;
    }
    stalled_ = t >= kPatience * std::max(mark_iterations_, kLeastStall);
  }

  uint64_t next() const { return next_; }
  double arrival() const { return arrival_; }  // Infinite if there is no telling.
  bool stalled() const { return stalled_; }

 private:
  static constexpr uint64_t kFirstCheck = 40;  // Earlier ones tell little about the rate.
  static constexpr double kLeastSpan = 1.5;
  static constexpr double kLeastPower = 0.75, kBriskPower = 1.6, kMostPower = 3;
  static constexpr double kShareOfTheWay = 0.95, kFirstShare = 0.7;
  static constexpr double kLeastGrowth = 1.04, kMostGrowth = 4;
  // A run has stalled once eight times the iterations, and at least 4,000, have not gained a tenth.
  static constexpr double kPatience = 8, kLeastStall = 500, kProgress = 0.9;

  double target_;
  uint64_t next_;
  double power_ = 2;  // Usual for the default solver.
  double base_iterations_ = 0, base_ = 0;
  double mark_iterations_ = 0, mark_ = INFINITY;
  double arrival_ = INFINITY;
  bool measured_ = false;
  bool stalled_ = false;
};

}  // namespace

bool NarrowSuffices(const Spot& spot, double exploitability) {
  // Down to this, narrow runs took no more iterations than wide ones, even with stacks of 38 pots.
  constexpr double kLeastNarrowTarget = 0.0002;
  // A river's state is small enough to stay in cache, so it has nothing to gain.
  return spot.first_street() < kRiver && exploitability >= kLeastNarrowTarget;
}

SpotOutcome SolveSpot(SpotLearner& learner, const SpotTarget& target) {
  const auto start = std::chrono::steady_clock::now();
  const uint64_t first = learner.iterations();
  const bool keeps_best = learner.answer().bytes().size() <= kMostBytesKeptTwice;
  CheckPlanner planner(first, target.exploitability);
  SpotProgress progress{.iterations = first};
  SpotOutcome outcome;

  const auto limit_met = [&]() -> std::optional<SpotOutcome::Reason> {
    progress.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (target.stop && target.stop()) return SpotOutcome::kStopped;
    if (progress.seconds >= target.seconds) return SpotOutcome::kTimeLimit;
    if (progress.iterations >= target.iterations) return SpotOutcome::kIterationLimit;
    return {};
  };
  for (std::optional<SpotOutcome::Reason> reason; !reason;) {
    while (!(reason = limit_met()) && progress.iterations < planner.next()) {
      if (std::isfinite(planner.arrival()) && progress.iterations > first) {
        const auto done = static_cast<double>(progress.iterations);
        const double left = std::max(planner.arrival(), static_cast<double>(planner.next())) - done;
        progress.seconds_left = left * progress.seconds / (done - static_cast<double>(first));
      }
      if (target.progress) target.progress(progress);
      learner.AdvanceTo(++progress.iterations);
    }

    Score score = *learner.Read();
    const double exploitability = ShareOfPot(learner.spot().tree, score.gains);
    progress.exploitability = exploitability;
    ++outcome.checks;
    if (exploitability <= target.exploitability) {
      reason = SpotOutcome::kReached;
    } else {
      planner.Record(progress.iterations, exploitability);
      if (!reason && planner.stalled()) reason = SpotOutcome::kStalled;
    }
    if (!outcome.earlier || exploitability <= outcome.exploitability) {
      outcome.score = std::move(score);
      outcome.exploitability = exploitability;
      if (keeps_best && !reason) {
        outcome.earlier = learner.answer();
      } else {
        outcome.earlier.reset();
      }
    }
    if (reason) outcome.reason = *reason;
  }
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

}  // namespace nearnash::holdem
