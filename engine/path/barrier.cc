// Keeping z as an unknown of its own leaves x z = mu w as the only curved equation of a two-player
// game. A step's length can then be chosen without solving anything, and near the end, where the
// path is almost straight, mu falls superlinearly.
//
// Where two branches pass close together a step may land on the other one; if that turns the
// tangent round, the step is taken again, shorter. A jump that goes unnoticed is harmless, since
// the other branch also ends at an equilibrium, unless that branch is a closed loop.
#include "engine/path/barrier.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace nearnash::path {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A predictor may leave x z and mu w a factor of 1 + this times the trust apart.
constexpr double kNeighbourhood = 2;
// A corrector may always leave them this factor apart, which the next step mends.
constexpr double kInnerNeighbourhood = 1.5;
// Of any unknown in one step, as a share of its value. Only falling ones meet a boundary.
constexpr double kLargestGrowth = 3;
// A step's length is a share of the way to the boundary, found by bisecting the odds of that share,
// which resolves shares near both 0 and 1. Five halvings give the odds to a factor of 1.4.
constexpr double kLowestOdds = 1.0 / 64;
constexpr double kHighestOdds = 1024;
constexpr int kHalvings = 5;
// The corrector stops after this many passes, or one this small: more seldom save a factorisation.
constexpr int kPasses = 2;
constexpr double kSmallPass = 0.1;
// Further from the path than this, Newton's step would take an unknown past 0.
constexpr double kFurthest = 1;
// A tangent that still turns round after this many retreats marks a hairpin, and not a jump.
constexpr int kRetreatsForTurn = 4;

}  // namespace

Barrier::Barrier(const Point& start) : weights_(start.z.size()), centring_(start.z.size()) {
  for (size_t s = 0; s < weights_.size(); ++s) weights_[s] = start.x[s] * start.z[s] / start.mu;
}

void Barrier::RecoverSlacks(const Point& base, Change& change) {
  for (size_t s = 0; s < base.z.size(); ++s) {
    change.z[s] = change.z[s] / (base.x[s] * base.z[s]) - change.x[s];
  }
}

void Barrier::Move(const Point& base, const Change& change, Point& moved) const {
  moved = base;
  for (size_t s = 0; s < base.z.size(); ++s) {
    moved.x[s] *= 1 + change.x[s];
    moved.z[s] *= 1 + change.z[s];
  }
  moved.mu *= 1 + change.mu;
}

// How far apart x z and mu w are after so many times each of two changes, as the worst ratio either
// way. Infinite if anything stops being positive.
inline double Barrier::Proximity(const Change& a, double times_a, const Change& b,
                                 double times_b) const {
  const double mu = 1 + times_a * a.mu + times_b * b.mu;
  double low = kInfinity;
  double high = 0;
  double least = mu;
  for (size_t s = 0; s < centring_.size(); ++s) {
    const double x = 1 + times_a * a.x[s] + times_b * b.x[s];
    const double z = 1 + times_a * a.z[s] + times_b * b.z[s];
    const double product = centring_[s] * x * z;
    low = std::min(low, product);
    high = std::max(high, product);
    least = std::min(least, x);
  }
  return least > 0 && low > 0 ? std::max(high / mu, mu / low) : kInfinity;
}

double Barrier::StepLength(const Iterate& here, double damping, double trust) {
  const auto& [point, t, c, distance] = here;
  const auto rate = [&](double correction, double tangent) {
    return std::max(-tangent / (1 + damping * correction), tangent * (1 / kLargestGrowth));
  };
  double fastest = rate(c.mu, t.mu);
  for (size_t s = 0; s < centring_.size(); ++s) {
    centring_[s] = point.x[s] * point.z[s] / (point.mu * weights_[s]);
    fastest = std::max(fastest, std::max(rate(c.x[s], t.x[s]), rate(c.z[s], t.z[s])));
  }
  const double boundary = 1 / fastest;  // Where something reaches 0, or has grown too much.
  const auto length = [&](double odds) { return boundary * odds / (1 + odds); };
  double low = kLowestOdds;
  double high = kHighestOdds;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = std::sqrt(low * high);
    const bool inside = Proximity(c, damping, t, length(middle)) <= 1 + kNeighbourhood * trust;
    (inside ? low : high) = middle;
  }
  return length(low);
}

Homotopy::Pass Barrier::JudgePass(const Change& step, const Change& corrected, double size,
                                  int pass) {
  const double after = Proximity(corrected, 1, corrected, 0);
  if (!(after < kInnerNeighbourhood || after < Proximity(step, 1, step, 0))) return Pass::kDiscard;
  return size < kSmallPass || pass + 1 == kPasses ? Pass::kKeepAndStop : Pass::kKeep;
}

Homotopy::Landing Barrier::JudgeStep(const Iterate& here, const Iterate& next, double,
                                     int retreats) {
  const bool onward = next.tangent.Dot(here.tangent) > 0 || retreats >= kRetreatsForTurn;
  return onward && next.distance < kFurthest ? Landing::kOnPath : Landing::kOffPath;
}

}  // namespace nearnash::path
