// The best profile of one sequence form that any method has found so far.
#pragma once

#include <limits>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/solve/monitor.h"

namespace nearnash::solve {

// Below this share of a player's payoff range, a gain may be nothing but rounding.
inline constexpr double kRoundingGain = 2e-15;

// The largest ratio of a player's gain to its tolerance: at most 1 if all are within theirs.
double Excess(const std::vector<double>& gains, const std::vector<double>& tolerances);

class Incumbent {
 public:
  // `form` must outlive this. `monitor`, unless null, is told the gap of each new best profile.
  Incumbent(const SequenceForm& form, std::vector<double> tolerances, Monitor* monitor);

  // Takes nonnegative weights in proportion to a profile, such as realization plans, and keeps that
  // profile if it is the best. Returns its Excess.
  double Offer(Profile weights);

  // Zeroes the negligible probabilities where the tolerances allow it, and best-responds at the
  // infosets that a player's own strategy avoids.
  void Tidy();
  // Takes the pure profile of the likeliest actions, if it is as good.
  void TryPure();

  bool empty() const { return profile_.empty(); }
  bool reached() const { return excess_ <= 1; }
  // Whether all gains are down to rounding.
  bool exact() const { return relative_gap_ <= kRoundingGain; }
  double excess() const { return excess_; }
  // The largest gain as a share of its player's payoff range.
  double relative_gap() const { return relative_gap_; }
  const Profile& profile() const { return profile_; }
  const SequenceForm& form() const { return form_; }

 private:
  // As Offer, but keeps the profile if its Excess is at most `allowed`.
  double Consider(Profile weights, double allowed);
  Profile Plans(const Profile& profile) const;
  void DropNegligible();
  void RespondWhereUnreached();

  const SequenceForm& form_;
  std::vector<double> tolerances_;
  std::vector<double> ranges_;
  Monitor* monitor_;
  Profile profile_;
  double excess_ = std::numeric_limits<double>::infinity();
  double relative_gap_ = std::numeric_limits<double>::infinity();
};

}  // namespace nearnash::solve
