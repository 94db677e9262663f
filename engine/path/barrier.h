// Barrier paths, on which x z = mu w for fixed weights w, and their neighbourhood.
#pragma once

#include "engine/path/follower.h"

namespace nearnash::path {

class Barrier : public Homotopy {
 public:
  // Takes the weights whose path goes through `start`.
  explicit Barrier(const Point& start);

  void Move(const Point& base, const Change& change, Point& moved) const override;
  double StepLength(const Iterate& here, double damping, double trust) override;
  Pass JudgePass(const Change& step, const Change& corrected, double size, int pass) override;
  Landing JudgeStep(const Iterate& here, const Iterate& next, double length, int retreats) override;

  // From the wanted changes of the products x z, which `change.z` holds, and the changes of x.
  static void RecoverSlacks(const Point& base, Change& change);

 protected:
  std::vector<double> weights_;

 private:
  double Proximity(const Change& a, double times_a, const Change& b, double times_b) const;

  std::vector<double> centring_;  // x z / (mu w), where the step begins.
};

}  // namespace nearnash::path
