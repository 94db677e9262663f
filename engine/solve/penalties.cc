#include "engine/solve/penalties.h"

#include <algorithm>
#include <cmath>

namespace nearnash::solve {
namespace {

// A range of fewer stakes than this hinders no method.
constexpr double kHarmlessStakes = 16;

// A penalty of 1e3 times the stakes becomes one of 7 times, and one of 1e12 times one of 28.
double Mild(double payoff, const PayoffSpan& span) {
  const double within = std::clamp(payoff, span.low, span.high);
  const double beyond = (payoff - within) / span.width();
  return within + span.width() * std::copysign(std::log1p(std::abs(beyond)), beyond);
}

}  // namespace

bool HasPenalties(const SequenceForm::Side& side) {
  return side.highest - side.lowest > kHarmlessStakes * side.span.width();
}

std::optional<SequenceForm> WithMildPenalties(const SequenceForm& form) {
  if (std::ranges::none_of(form.sides, HasPenalties)) return std::nullopt;
  SequenceForm mild = form;
  for (SequenceForm::Side& side : mild.sides) {
    if (!HasPenalties(side)) continue;
    for (double& payoff : side.payoffs) payoff = Mild(payoff, side.span);
    side.lowest = Mild(side.lowest, side.span);
    side.highest = Mild(side.highest, side.span);
  }
  return mild;
}

}  // namespace nearnash::solve
