#include "engine/solve/incumbent.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/game/treeplex.h"
#include "engine/solve/pure.h"

namespace nearnash::solve {

double Excess(const std::vector<double>& gains, const std::vector<double>& tolerances) {
  double excess = 0;
  for (size_t i = 0; i < gains.size(); ++i) {
    if (std::isnan(gains[i])) return gains[i];
    if (gains[i] > 0) excess = std::max(excess, gains[i] / tolerances[i]);
  }
  return excess;
}

Incumbent::Incumbent(const SequenceForm& form, std::vector<double> tolerances, Monitor* monitor)
    : form_(form), tolerances_(std::move(tolerances)), monitor_(monitor) {
  ranges_.reserve(form.players());
  for (size_t i = 0; i < form.players(); ++i) {
    const double range = form.sides[i].highest - form.sides[i].lowest;
    // A player with one payoff gains nothing, whatever rounding says.
    ranges_.push_back(range > 0 ? range : std::numeric_limits<double>::infinity());
    tolerances_[i] = std::max(tolerances_[i], kRoundingGain / 4 * ranges_[i]);
  }
}

Profile Incumbent::Plans(const Profile& profile) const {
  Profile plans(profile.size());
  for (size_t i = 0; i < plans.size(); ++i) {
    plans[i] = RealizationPlan<double>(form_.sides[i].infosets, profile[i]);
  }
  return plans;
}

double Incumbent::Consider(Profile weights, double allowed) {
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = Normalised<double>(form_.sides[i].infosets, std::move(weights[i]));
  }
  const Score score = ScorePlans(form_, Plans(weights));
  const double excess = Excess(score.gains, tolerances_);
  if (excess <= allowed) {
    profile_ = std::move(weights);
    excess_ = excess;
    relative_gap_ = Excess(score.gains, ranges_);
    if (monitor_ != nullptr) monitor_->SawGap(score.gap());
  }
  return excess;
}

double Incumbent::Offer(Profile weights) { return Consider(std::move(weights), excess_); }

void Incumbent::TryPure() {
  Profile pure = profile_;
  for (size_t i = 0; i < pure.size(); ++i) {
    for (const Infoset& infoset : form_.sides[i].infosets) PlayBest(infoset, profile_[i], pure[i]);
  }
  if (pure != profile_) Offer(std::move(pure));
}

void Incumbent::Tidy() {
  DropNegligible();
  RespondWhereUnreached();
}

void Incumbent::DropNegligible() {
  const double allowed = std::max(excess_, 1.0);
  size_t tried = 0;
  for (const double negligible : {1e-4, 1e-6, 1e-9, 1e-12}) {
    const auto dropped = [&](double p) { return p > 0 && p < negligible; };
    size_t count = 0;
    for (const auto& strategy : profile_) count += std::ranges::count_if(strategy, dropped);
    if (count == 0) return;
    if (std::exchange(tried, count) == count) continue;
    Profile clean = profile_;
    for (auto& strategy : clean) std::ranges::replace_if(strategy, dropped, 0);
    if (Consider(std::move(clean), allowed) <= allowed) return;
  }
}

// This changes no realization plan, and so no gain.
void Incumbent::RespondWhereUnreached() {
  const Profile plans = Plans(profile_);
  for (size_t i = 0; i < plans.size(); ++i) {
    const SequenceForm::Side& side = form_.sides[i];
    std::vector<double> values;
    for (const Infoset& infoset : side.infosets) {
      if (plans[i][infoset.parent] > 0) continue;
      if (values.empty()) {
        values = Gradient(form_, i, plans);
        BestResponse(side.infosets, values, side.copies);
      }
      PlayBest(infoset, values, profile_[i]);
    }
  }
}

}  // namespace nearnash::solve
