#pragma once

#include <utility>

#include "engine/learn/arrangement.h"
#include "engine/learn/measures.h"
#include "engine/learn/solver.h"
#include "engine/learn/weights.h"

namespace nearnash {

// One lane of an array of all players, in the form's own order. Empty if the array is.
Profile ReadLane(const Vectors& array, const Places& places, size_t lane, double divisor = 1);

// The weighted sums that one solver keeps beside the iterates. An array that no measure needs is
// empty, and costs nothing.
struct Averager {
  struct Sums {
    Vectors values;
    Vectors gradients;
    Vectors products;
  };

  Averager() = default;
  Averager(const Layout& layout, const Solver& solver, const Measures& measures);
  // The numbers that one run keeps here.
  static size_t StateSize(const SequenceForm& form, const Solver& solver, const Measures& measures);

  // Moves on to iteration t, and returns the factor by which the sums were rescaled.
  double Advance(uint64_t t, uint64_t horizon);
  // Sets `other_weight` to the weight of iteration t + 1, unless that rescales the sums.
  bool Foresee(uint64_t t, uint64_t horizon);

  // Calls visit(array, the member of Arrangement that has its places).
  template <class Self, class Visit>
  static void ForEachArray(Self& self, Visit&& visit) {
    visit(self.plans, &Arrangement::sequences);
    visit(self.moved_plans, &Arrangement::sequences);
    visit(self.joint, &Arrangement::terms);
    for (auto* sums : {&self.seen, &self.aligned}) {
      visit(sums->values, &Arrangement::infosets);
      visit(sums->gradients, &Arrangement::sequences);
      visit(sums->products, &Arrangement::products);
    }
  }

  Schedule exponent;
  Weights weights;
  double other_weight = 0;  // That of the other round in a pair.
  Vectors plans;
  // With two alternating players, the first one's plans after its move. Its opponent's mean
  // gradient and imbalance both follow from these.
  Vectors moved_plans;
  Vectors joint;  // In the order of the first player's terms.
  Sums seen;
  Sums aligned;
};

}  // namespace nearnash
