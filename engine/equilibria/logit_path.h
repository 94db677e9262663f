// The logit equations, log p[s] = lambda V[s] + (a constant for each infoset), as a homotopy.
//
// The follower measures relative changes. With x = 1 + p and z = 1 - log p, those are the changes
// of a probability while it is large, and of the order of its magnitude once it is small. With mu =
// 1 / (1 + lambda), and steps that are linear in z and lambda, the branch ends in a straight line.
// Unlike the barrier, it must not be left for another branch, so the neighbourhood is narrow.
#pragma once

#include "engine/equilibria/agent_form.h"
#include "engine/path/follower.h"

namespace nearnash {

class LogitPath final : public path::Homotopy {
 public:
  // `form` must outlive this. Lambda is in the inverse of its payoffs, whose range is at most 1.
  // With `smooth`, the steps are short enough to be drawn as a curve.
  LogitPath(AgentForm& form, bool smooth) : form_(form), smooth_(smooth) {}

  path::Point Start() const;
  static double Lambda(const path::Point& point) { return 1 / point.mu - 1; }
  // At the nearest point of the branch.
  static double Lambda(const path::Iterate& iterate);
  // The rate at which lambda rises along the tangent.
  static double Rise(const path::Iterate& iterate) {
    return -iterate.tangent.mu / iterate.point.mu;
  }
  static std::vector<double> LogProbabilities(const path::Point& point);
  // Their rates of change along the tangent.
  static std::vector<double> LogRates(const path::Iterate& iterate);

  int Factor(const path::Point& point, const path::StopCheck& stopped) override;
  void Derivative(const path::Point& base, path::Change& change) override;
  void NewtonStep(const path::Point& base, const path::Point& point, path::Change& change) override;
  void Move(const path::Point& base, const path::Change& change, path::Point& moved) const override;
  double StepLength(const path::Iterate& here, double damping, double trust) override;
  Pass JudgePass(const path::Change& step, const path::Change& corrected, double size,
                 int pass) override;
  Landing JudgeStep(const path::Iterate& here, const path::Iterate& next, double length,
                    int retreats) override;

  // Of the last step that was accepted.
  double step_length() const { return length_; }
  bool crossed_bifurcation() const { return crossed_; }

 private:
  void SolveFor(const path::Point& base, path::Change& change);

  AgentForm& form_;
  bool smooth_;
  std::vector<double> advantages_;  // At the point that was last factorised.
  double length_ = 0;
  double growth_ = 1;  // From that length to the next.
  bool crossed_ = false;
  int tiny_steps_ = 0;  // In a row.
  double predictor_error_ = 0;
  double last_pass_ = 0;
};

}  // namespace nearnash
