#include "engine/solve/incumbent.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/game/treeplex.h"
#include "engine/solve/pure.h"

namespace nearnash::solve {
namespace {

// A smaller tolerance is raised to this share of the payoffs in play, which luck can still reach.
constexpr double kAttainableGain = kRoundingGain / 4;

}  // namespace

double Tolerances::Excess(const std::vector<double>& found) const {
  double excess = 0;
  for (size_t i = 0; i < gains.size(); ++i) {
    if (std::isnan(found[i])) return found[i];
    if (found[i] <= 0) continue;
    excess = shared ? excess + found[i] / gains[i] : std::max(excess, found[i] / gains[i]);
  }
  return excess;
}

void ShareStrategies(const std::vector<size_t>& twins, Profile& profile) {
  for (size_t i = 0; i < std::min(twins.size(), profile.size()); ++i)
    profile[i] = profile[twins[i]];
}

Incumbent::Incumbent(const SequenceForm& form, Tolerances tolerances, std::vector<size_t> twins,
                     Monitor* monitor)
    : form_(form),
      tolerances_(std::move(tolerances)),
      attainable_(tolerances_),
      twins_(std::move(twins)),
      monitor_(monitor) {}

// The size of the player's payoffs under the plans, which sets the rounding of its gain.
double Incumbent::PayoffsInPlay(size_t i, const RealizationPlans& plans) const {
  const SequenceForm::Side& side = form_.sides[i];
  if (side.span.width() == side.highest - side.lowest) return side.span.width();
  double size = 0;
  ForEachProduct(form_, form_.players(), plans, [&](size_t z, double product) {
    size += form_.reach[z] * form_.members[z] * product * std::abs(side.payoffs[z]);
  });
  return std::max(size, side.span.width());
}

double Incumbent::Consider(SequenceWeights weights, double allowed) {
  Profile profile = StrategiesOf(form_.sides, std::move(weights));
  ShareStrategies(twins_, profile);
  const RealizationPlans plans = PlansOf(form_.sides, profile);
  Score score = ScorePlans(form_, plans);
  double relative_gap = 0;
  bool exact = true;
  for (size_t i = 0; i < plans.size(); ++i) {
    const double stakes = form_.sides[i].span.width();
    double& gain = score.gains[i];
    if (stakes == 0) gain = 0;  // A player with one payoff gains nothing, whatever rounding says.
    if (gain == 0) continue;
    const double rounding = kRoundingGain * PayoffsInPlay(i, plans);
    attainable_.gains[i] =
        std::max(tolerances_.gains[i], kAttainableGain / kRoundingGain * rounding);
    relative_gap = std::max(relative_gap, gain / stakes);
    exact = exact && gain <= rounding;
  }
  const double excess = attainable_.Excess(score.gains);
  if (excess <= allowed) {
    profile_ = std::move(profile);
    excess_ = excess;
    relative_gap_ = relative_gap;
    exact_ = exact;
    if (monitor_ != nullptr) monitor_->SawGap(score.gap(), excess);
  }
  return excess;
}

double Incumbent::Offer(SequenceWeights weights) { return Consider(std::move(weights), excess_); }

double Incumbent::Estimate(std::vector<double> gains) const {
  Tolerances attainable = attainable_;
  for (size_t i = 0; i < gains.size(); ++i) {
    const double stakes = form_.sides[i].span.width();
    if (stakes == 0) gains[i] = 0;
    attainable.gains[i] = std::max(attainable.gains[i], kAttainableGain * stakes);
  }
  return attainable.Excess(gains);
}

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
  ShareStrategies(twins_, profile_);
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
  const RealizationPlans plans = PlansOf(form_.sides, profile_);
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
