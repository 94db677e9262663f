// In a constant-sum game of two players, the barrier path is the central path of a linear program.
// It never turns back, so Mehrotra's (1992) predictor-corrector applies, with the further centring
// corrections of Gondzio (1996). Their steps are far longer than a follower's.
#pragma once

#include <utility>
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
  // The plans to which the last predictor led, without the sequences that it took nearly to 0.
  const std::vector<double>& predicted() const { return predicted_; }

 private:
  // Adds to `change` what it takes to move each product x z by wanted(s).
  template <class Wanted>
  void Correct(Change& change, Wanted&& wanted);
  double Product(const Change& change, double length, size_t s) const;

  Equations& equations_;
  SequenceBarrier barrier_;
  Point point_;  // Its mu is 0, at which Newton's step aims. The products' mean is mu_.
  double mu_;
  std::vector<double> predicted_;
  Change correction_;
};

}  // namespace nearnash::path
