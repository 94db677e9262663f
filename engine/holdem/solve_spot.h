// Learns until the exploitability is within a target.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "engine/holdem/score.h"
#include "engine/holdem/spot_learner.h"

namespace nearnash::holdem {

// Exploitabilities here are ShareOfPot(tree, gains), so 0.001 is 0.1% of the pot.
struct SpotProgress {
  uint64_t iterations = 0;
  double seconds = 0;
  std::optional<double> exploitability;  // Exact, as of the last check.
  std::optional<double> seconds_left;    // An estimate.
};

struct SpotTarget {
  double exploitability = 0.001;
  double seconds = std::numeric_limits<double>::infinity();
  uint64_t iterations = std::numeric_limits<uint64_t>::max();
  // Both are called on the calling thread, between iterations.
  std::function<bool()> stop;
  std::function<void(const SpotProgress&)> progress;
};

struct SpotOutcome {
  enum Reason : uint8_t { kReached, kTimeLimit, kIterationLimit, kStopped, kStalled };
  Reason reason = kReached;
  Score score;  // Of the learner's answer, or of `earlier` if there is one.
  double exploitability = 0;
  // An earlier average that scored better than the learner's present one. See kMostBytesKeptTwice.
  std::optional<Answer> earlier;
  uint64_t checks = 0;
  double seconds = 0;
};

// Whether to set LearnerOptions::narrow for this target.
bool NarrowSuffices(const Spot& spot, double exploitability);

// Goes on from wherever the learner is. However it ends, the answer has been scored.
SpotOutcome SolveSpot(SpotLearner& learner, const SpotTarget& target);

}  // namespace nearnash::holdem
