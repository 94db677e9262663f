// The passes that make up an iteration. Each works on a range of one player's tiles or stretches,
// with the best SIMD target of the machine, and allocates nothing.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "kernels/layout.h"
#include "kernels/program.h"
#include "kernels/rule.h"

namespace nearnash {

struct Part {
  const Layout* layout;
  size_t player;
  size_t begin;
  size_t end;
};

// An array of all players to which a pass adds what it computes, times a weight.
struct WeightedSum {
  double* sums;
  double weight;
};
using WeightedSums = std::span<const WeightedSum>;

// Over tiles. Writes the gradient at `plans` to `rows`, and with several opponents tallies the
// products of their plans.
void SumGradient(const Part& part, const double* plans, double* rows, WeightedSums products);
// Over tiles. Tallies each term's product of all the plans.
void TallyJoint(const Part& part, const double* plans, WeightedSums joint);
// Once all tiles have written their rows, completes the long ones.
void AddCarries(const Layout& layout, size_t player, double* rows);

struct Steering {
  const double* plans;   // The profile y that the player sees.
  const double* played;  // The round's profile x.
  // A player's lacks this round until it has moved. The empty sequence's must be set too.
  const double* plan_sums;
  size_t moved;          // How many players have.
  double* joint;         // J without the chance reach, by term; the pass adds this round to it.
  double weight;         // w.
  double inverse_total;  // 1 / (W + w).
  double floor;          // e / (W + w), on the weights' true scale.
};

// Over tiles. Writes the steering's terminal weights, summed by sequence, to `rows`.
void SumSteering(const Part& part, const Steering& steering, double* rows);

enum class Phase {
  kEvaluate,   // Counterfactual values only; nothing is learnt.
  kLearn,      // The rule's update.
  kLookAhead,  // An extra-gradient rule's choice of the next profile.
};

struct Learning {
  const Rule* rule;
  const double* coefficients;
  double* strategies;
  double* states;                     // The rule's arrays by sequence, end to end.
  double* steering;                   // By row, for a rule that steers. The pass folds it too.
  std::atomic<WeightFaults>* faults;  // By run, for a rule from text.
};

// Over stretches, bottom-up. Turns the gradient in `rows` into counterfactual values, tallies each
// infoset's value, and applies the rule.
void UpdateStrategies(const Part& part, Phase phase, const Learning& learning, double* rows,
                      WeightedSums values);

// The same, in the phase of learning, for a rule that is a program.
void InterpretRule(const Part& part, const Learning& learning, double* rows, WeightedSums values);

// A sum of plans, with the weights of a plan before it is replaced, and after.
struct PlanSum {
  double* sums;
  double before;
  double after;
};

// Over stretches, top-down. Replaces the plans by those of the strategies, and tallies both.
void UpdatePlans(const Part& part, const double* strategies, double* plans,
                 std::span<const PlanSum> sums);

// Over stretches. Sets the strategies in proportion to the weights; uniform where those sum to 0.
void NormaliseWeights(const Part& part, const double* weights, double* strategies);

// Arrays by row hold one player's part, and the others all players'.
struct Fold {
  double* rows;          // A gradient, to which the pass adds what each infoset is worth.
  const double* values;  // By infoset: its worth over `scale`, or null for that of its best action.
  double scale;
  // In place of `values`, there may be a plan, and by row the gradient as it was.
  const double* plans;
  const double* gradient;

  // By infoset: its members in all, and the results, each times that count.
  const double* counts;
  double* worths;    // Only at the top.
  double* losses;    // The best action's lead over `values`, if positive, or else over the plan.
  double* earnings;  // Of the plan at the gradient.
};

// Over stretches, bottom-up. The infosets at the top are left for the caller to add up.
void FoldValues(const Part& part, const Fold& fold);

// out = (base + weight * addend) * scale, over `size` doubles. `out` may be `base`.
void AddScaled(const Layout& layout, double* out, const double* base, double weight,
               const double* addend, double scale, size_t size);

}  // namespace nearnash
