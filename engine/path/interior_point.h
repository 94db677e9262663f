// In a constant-sum game of two players, the barrier path is the central path of a linear program.
// It never turns back, so Mehrotra's (1992) predictor-corrector applies, with the further centring
// corrections of Gondzio (1996). Their steps are far longer than a follower's.
#pragma once

#include <array>
#include <vector>

#include "engine/path/equations.h"

namespace nearnash::path {

class InteriorPoint {
 public:
  // `equations` must outlive this.
  InteriorPoint(Equations& equations, const Point& start);

  // One factorisation. False if it failed, or if no step can be made.
  bool Step(const StopCheck& stopped);

  const Point& point() const { return point_; }
  // The mean of the products x z.
  double mu() const { return mu_; }
  // The plans to which the last predictor led, without the sequences that it took nearly to 0.
  // Empty unless it came near the end.
  const std::vector<double>& predicted() const { return predicted_; }

 private:
  // By player. One player's plan and the other's slacks are one side of the program, which can take
  // a step of its own length.
  using Lengths = std::array<double, 2>;

  // Calls visit(sequence, the length for its x, that for its z).
  template <class Visit>
  void ForEachSequence(Lengths lengths, Visit&& visit) const;
  // Calls visit(sequence, its x z after such a step).
  template <class Visit>
  void ForEachProduct(const Change& change, Lengths lengths, Visit&& visit) const;
  Lengths LongestSteps(const Change& change) const;
  // Sets `corrected_` to the step plus what it takes to move each of its products by wanted(that).
  template <class Wanted>
  void Correct(Lengths lengths, Wanted&& wanted);
  // Takes Newton's step as the step, and returns the mu that the corrector should aim at.
  double Predict();

  Equations& equations_;
  SequenceBarrier barrier_;
  Point point_;  // Its mu is 0, at which Newton's step aims.
  double mu_;
  std::vector<double> predicted_;
  Change step_;
  Change corrected_;
};

}  // namespace nearnash::path
