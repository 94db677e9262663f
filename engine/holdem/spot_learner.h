// A learning rule, run on a spot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/holdem/answer.h"
#include "engine/holdem/score.h"
#include "engine/holdem/spot.h"
#include "engine/learn/solver.h"

namespace nearnash::holdem {

// On the sample spots it needs about a tenth fewer iterations than the usual exponents 1.5 and 0 to
// reach 0.1% of the pot, and a quarter fewer to reach 0.001%. A smaller alpha starts to oscillate.
inline constexpr std::string_view kDefaultSolver = "dcfr_alt_a1.35_b0.2_w3";

// SolveSpot keeps its best answer so far if that is no larger than this, and a Footprint counts it.
inline constexpr uint64_t kMostBytesKeptTwice = 64 << 20;

struct LearnerOptions {
  uint64_t horizon = 1000;  // For the rules whose parameters follow a schedule.
  // Keeps the river's state in 16 bits, if the rule allows. See NarrowSuffices.
  bool narrow = false;
  bool keep_c1 = false;
};

// Throws InputError, with the reason, for a solver that cannot run on spots.
void CheckSolver(const Solver& solver);

// These two allocate nothing of that size, and take a few milliseconds at most.
struct Footprint {
  AnswerFormat format;        // Of the learner's answer.
  uint64_t numbers = 0;       // In it: one for each (board, action, hand), once suits are merged.
  uint64_t answer_bytes = 0;  // Answer::bytes().
  uint64_t state_bytes = 0;   // SpotLearner::State(), all parts together.
  uint64_t peak_bytes = 0;    // To learn and to score, with the calling arena's threads.
};
Footprint FootprintOf(const Spot& spot, const Solver& solver, const LearnerOptions& options);
// To hold and score an answer alone.
uint64_t BytesToScore(const Spot& spot, AnswerFormat format);

// It uses the threads of the calling TBB arena, and its bits do not depend on how many.
class SpotLearner {
 public:
  // `spot` must outlive this.
  SpotLearner(const Spot& spot, const Solver& solver, const LearnerOptions& options = {});
  ~SpotLearner();

  // Returns whether it got there. `stop` is polled between iterations.
  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop = {});
  uint64_t iterations() const;
  const Spot& spot() const;
  // The CPU time that other threads have spent on its iterations since the last call.
  double TakeBorrowedSeconds();

  // The average profile.
  Answer& answer();
  const Answer& answer() const;
  // ScoreAnswer of it, with C1 if that is kept.
  std::optional<Score> Read(const std::function<bool()>& stop = {}) const;

  // All else that it has learnt. To continue a run bit for bit, make a learner with the same spot,
  // solver and options, and copy into these parts and into answer().bytes() what they held.
  std::vector<std::span<std::byte>> State();

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

}  // namespace nearnash::holdem
