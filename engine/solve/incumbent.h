// The best profile of one sequence form that any method has found so far.
#pragma once

#include <limits>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/solve/monitor.h"

namespace nearnash::solve {

// Below this share of the payoffs in play, a gain may be nothing but rounding.
inline constexpr double kRoundingGain = 2e-15;

// The gains that are acceptable.
struct Tolerances {
  std::vector<double> gains;  // By player.
  bool shared = false;        // The players' shares of their tolerances must sum to at most 1.

  // The largest share of its tolerance that a player uses, or their sum: at most 1 if acceptable.
  double Excess(const std::vector<double>& found) const;
};

// Gives each player the strategy of the first of its twins.
void ShareStrategies(const std::vector<size_t>& twins, Profile& profile);

class Incumbent {
 public:
  // `form` must outlive this. `monitor`, unless null, is told the gap of each new best profile.
  // Twins, as in SolveOptions, are given the strategy of the first of them.
  Incumbent(const SequenceForm& form, Tolerances tolerances, std::vector<size_t> twins,
            Monitor* monitor);

  // Keeps the profile that these weights give, if it is the best. Returns its Excess.
  double Offer(SequenceWeights weights);
  // About the Excess that Offer would find in a profile with these gains.
  double Estimate(std::vector<double> gains) const;

  // Zeroes the negligible probabilities where the tolerances allow it, and best-responds at the
  // infosets that a player's own strategy avoids.
  void Tidy();
  // Takes the pure profile of the likeliest actions, if it is as good.
  void TryPure();

  bool empty() const { return profile_.empty(); }
  bool has_twins() const { return !twins_.empty(); }
  bool reached() const { return excess_ <= 1; }
  // Whether all gains are down to rounding.
  bool exact() const { return exact_; }
  double excess() const { return excess_; }
  // The largest gain as a share of its player's stakes.
  double relative_gap() const { return relative_gap_; }
  const Profile& profile() const { return profile_; }
  const SequenceForm& form() const { return form_; }

 private:
  // As Offer, but keeps the profile if its Excess is at most `allowed`.
  double Consider(SequenceWeights weights, double allowed);
  double PayoffsInPlay(size_t i, const RealizationPlans& plans) const;
  void DropNegligible();
  void RespondWhereUnreached();

  const SequenceForm& form_;
  Tolerances tolerances_;
  Tolerances attainable_;  // Raised to what rounding allows, for the profile last considered.
  std::vector<size_t> twins_;
  Monitor* monitor_;
  Profile profile_;
  double excess_ = std::numeric_limits<double>::infinity();
  double relative_gap_ = std::numeric_limits<double>::infinity();
  bool exact_ = false;
};

}  // namespace nearnash::solve
