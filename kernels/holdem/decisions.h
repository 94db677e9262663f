// One decision on one board, for all of the acting player's hands at once.
//
// Its stored numbers lie as [block][action][slot within the block], so that they stream. Narrow
// ones have 16 bits: a rule's state as half-precision numbers, and the average as fractions of
// 65,535. The gap depends on the absolute error of a plan, which fixed point spreads evenly.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "kernels/holdem/rows.h"
#include "kernels/program.h"
#include "kernels/rule.h"

namespace nearnash::holdem {

struct Shape {
  size_t actions = 0;
  size_t slots = 0;  // Padded.
  bool narrow = false;

  size_t size() const { return actions * slots; }
  size_t At(size_t action, size_t slot) const {
    return (slot / kBlock * actions + action) * kBlock + slot % kBlock;
  }
};

// Takes a weighted mean one step on: mean = keep * mean + add * number.
struct Averaging {
  float keep = 0;
  float add = 0;
  // Within half a unit of 0, and different each time. Added before a narrow mean is rounded, it
  // lets changes that are smaller than that count in the long run.
  float dither = 0;
};

// Learning, in single precision. A strategy is in proportion to the positive part of `play`.

// A floor under every weight makes play uniform where none is positive, at the cost of no branch.
// Elsewhere it is lost in rounding.
inline constexpr float kLeastWeight = 1e-30F;

// Sets each action's reach, and joins it to `average` unless that is null.
void Descend(Shape shape, const std::byte* play, const float* reach, Rows<float> actions,
             std::byte* average, Averaging averaging);

struct Lesson {
  const Rule* rule = nullptr;
  bool looking_ahead = false;
  const double* coefficients = nullptr;
  const std::byte* play = nullptr;
  std::byte* next_play = nullptr;  // Null if the regrets serve.
  std::byte* states = nullptr;
  size_t state_stride = 0;        // In bytes, from each of the rule's states to the next.
  float* mean_regrets = nullptr;  // Null unless C1 is kept.
  Averaging averaging;
};

// Applies the rule, adds the decision's value to `parent`, and leaves the actions' values at 0.
void Learn(Shape shape, const Lesson& lesson, Rows<float> actions, float* parent);

struct TextLesson {
  bool learns = true;  // Otherwise it only passes the true value up, and keeps the mean regrets.
  size_t hands = 0;    // The slots before the padding.
  std::atomic<WeightFaults>* faults = nullptr;
};

// The same for a rule from text, whose state is never narrow. It adds the value that the rule
// names.
void LearnByText(Shape shape, const Lesson& lesson, TextLesson text, Rows<float> actions,
                 float* parent);

// Between a rule's state and single precision, in the stored order.
void ReadState(Shape shape, const std::byte* state, float* numbers);
void WriteState(Shape shape, const float* numbers, std::byte* state);

// Scoring, in double precision.

void ReadStrategy(Shape shape, const std::byte* average, Rows<double> strategy);
// Turns a strategy into each action's reach.
void MultiplyRows(Shape shape, const double* reach, Rows<double> strategy);
// These two leave the actions' values at 0.
void AddExpected(Shape shape, Rows<double> strategy, Rows<double> actions, double* parent);
void AddLargest(Shape shape, Rows<double> actions, double* parent);

}  // namespace nearnash::holdem
