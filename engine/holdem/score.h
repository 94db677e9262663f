// The exact account of an answer: in double precision, on the whole game.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/holdem/answer.h"
#include "engine/holdem/spot.h"

namespace nearnash::holdem {

// By player, in chips or prizes.
struct Score {
  std::vector<double> values;
  std::vector<double> gains;       // By a best response that keeps to the locks.
  std::vector<double> free_gains;  // By one that ignores them. The excess is the locks' cost.

  // Only from a learner that keeps it. C1 is at least `gains`, and is the sum of the other three.
  std::vector<double> c1;
  std::vector<double> regret_bounds;
  std::vector<double> value_corrections;
  std::vector<double> comparator_terms;
};

// These use the threads of the calling TBB arena, and their bits do not depend on how many.
Score ScoreAnswer(const Spot& spot, const Answer& answer);
// Returns nothing if `stop`, which is polled from any thread, returns true first.
std::optional<Score> ScoreAnswer(const Spot& spot, const Answer& answer,
                                 const std::function<bool()>& stop);

// What a learner keeps for C1. Whatever numbers these are, they give a true bound.
struct Ledger {
  const float* regrets = nullptr;          // Each action's mean, laid out as a wide answer is.
  std::array<double, kMaxSeats> units{};   // By player: what a payoff of 1 is in those.
  std::array<double, kMaxSeats> values{};  // The mean payoff in play.
};

// With C1. The spot's locks must treat the answer's merged suits alike.
std::optional<Score> ScoreAnswer(const Spot& spot, const Answer& answer, const Ledger& ledger,
                                 const std::function<bool()>& stop);

// What scoring allocates, or a little more.
uint64_t ScoringBytes(const Spot& spot, bool with_c1);

// In absolute value.
double LargestPayoff(const Tree& tree, size_t player);

}  // namespace nearnash::holdem
