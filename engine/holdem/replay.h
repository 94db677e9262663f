#pragma once

#include <algorithm>

#include "engine/holdem/answer.h"
#include "engine/holdem/walk.h"
#include "kernels/layout.h"

namespace nearnash::holdem {

// A pass in which everyone plays a stored answer. Scoring and inspection both build on it.
class Replay : public Walker<double> {
 public:
  // The spot's locks must treat the answer's merged suits alike.
  Replay(const Spot& spot, const Answer& answer) : spot_(spot), answer_(answer) {}

  void Descend(const Runout& runout, size_t player, const Decision& decision, const double* reach,
               Rows<double> actions) override {
    const Shape shape{decision.actions, runout.hands[player].slots};
    if (shape.actions == 1) {
      std::copy_n(reach, shape.slots, actions[0]);
      return;
    }
    ReadStrategy(spot_, answer_, runout, decision.node, actions);
    MultiplyRows(shape, reach, actions);
  }

 protected:
  // Valid until this thread's next call.
  Rows<double> StrategyAt(const Runout& runout, uint32_t node, Shape shape) const {
    thread_local Vectors numbers;
    if (numbers.size() < shape.size()) numbers.resize(shape.size());
    const Rows<double> strategy{numbers.data(), shape.slots};
    ReadStrategy(spot_, answer_, runout, node, strategy);
    return strategy;
  }

  const Spot& spot_;
  const Answer& answer_;
};

}  // namespace nearnash::holdem
