// The barrier path of the agent form. With p the behaviour probabilities and V the actions' values,
// given their infosets:
//
//   V[s] + z[s] = a constant for each infoset,   p[s] z[s] = mu w[s]
//
// Its profiles are fully mixed, and each agent loses at most mu times the sum of its weights,
// however unlikely its infoset. So any limit at mu = 0 is a sequential equilibrium. That also holds
// for the logit path, but here the probabilities fall like powers of mu, not exponentially, so the
// end comes in a few steps and those powers are the trembles that justify the beliefs.
#pragma once

#include "engine/base/random.h"
#include "engine/equilibria/agent_form.h"
#include "engine/game/assessment.h"
#include "engine/path/barrier.h"

namespace nearnash {

class AgentBarrier final : public path::Barrier {
 public:
  // `form` must outlive this.
  AgentBarrier(AgentForm& form, const path::Point& start) : Barrier(start), form_(form) {}

  // A point at these positive weights of the actions, where the best action of each infoset has a
  // slack of about `margin`. The weights w follow from it.
  static path::Point Start(AgentForm& form, std::vector<double> weights, double margin,
                           Random& random);

  int Factor(const path::Point& point, const path::StopCheck& stopped) override;
  void Derivative(const path::Point& base, path::Change& change) override;
  void NewtonStep(const path::Point& base, const path::Point& point, path::Change& change) override;

 private:
  AgentForm& form_;
  std::vector<double> advantages_;  // At the point that was last factorised.
};

struct TremblingProfile {
  Profile profile;
  Trembles trembles;
};

// The end of the path, from a settled iterate near it, if the unknowns are series in the root-th
// root of mu. The error is of the order of the square of that root.
TremblingProfile EndOfPath(const AgentForm& form, const path::Iterate& iterate, int root);

}  // namespace nearnash
