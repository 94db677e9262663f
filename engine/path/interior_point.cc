#include "engine/path/interior_point.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace nearnash::path {
namespace {

// Where equilibria are not unique, rounding moves the point among them by 1 / mu times its size.
// This proximal term, near the root of the rounding, bounds that and moves no solution.
constexpr double kDamping = 1e-8;
// A step goes this share of the way to the boundary.
constexpr double kBoundaryShare = 0.99;
// One that is shorter shows that the factorisations have run out of digits.
constexpr double kShortestStep = 1e-3;
// In a deep tree some predictor is nearly always blocked early. The corrector still aims this low.
constexpr double kHighestAim = 0.2;
// Each centring correction aims at a step this much longer, by bringing the products there within a
// factor of their target. It is the last unless it gains a tenth of that.
constexpr int kMostCorrections = 2;
constexpr double kLonger = 0.3;
constexpr double kLeastGain = kLonger / 10;
constexpr double kCentred = 2;
// A predictor that leaves less than this of mu is near the end. It then leaves nearly all of a
// sequence that is played, and nearly nothing of the others.
constexpr double kNearEnd = 0.1;
constexpr double kLeastLeft = 0.25;

double Mean(std::array<double, 2> lengths) { return (lengths[0] + lengths[1]) / 2; }

double MeanProduct(const Point& point) {
  return std::transform_reduce(point.z.begin(), point.z.end(), point.x.begin(), 0.0) /
         static_cast<double>(point.z.size());
}

}  // namespace

InteriorPoint::InteriorPoint(Equations& equations, const Point& start)
    : equations_(equations), barrier_(equations, start), point_(start), mu_(MeanProduct(start)) {
  point_.mu = 0;
}

template <class Visit>
void InteriorPoint::ForEachSequence(Lengths lengths, Visit&& visit) const {
  const Index middle = equations_.leading_sequences();
  for (Index s = 0; s < middle; ++s) visit(s, lengths[0], lengths[1]);
  for (Index s = middle; s < equations_.sequences(); ++s) visit(s, lengths[1], lengths[0]);
}

template <class Visit>
void InteriorPoint::ForEachProduct(const Change& change, Lengths lengths, Visit&& visit) const {
  ForEachSequence(lengths, [&](Index s, double own, double other) {
    visit(s, point_.x[s] * (1 + own * change.x[s]) * point_.z[s] * (1 + other * change.z[s]));
  });
}

InteriorPoint::Lengths InteriorPoint::LongestSteps(const Change& change) const {
  const auto longest = [](std::span<const double> x, std::span<const double> z) {
    const double fastest = -std::min(std::ranges::min(x), std::ranges::min(z));
    return kBoundaryShare / std::max(fastest, kBoundaryShare);
  };
  const Index middle = equations_.leading_sequences();
  const std::span x(change.x), z(change.z);
  return {longest(x.first(middle), z.subspan(middle)), longest(x.subspan(middle), z.first(middle))};
}

template <class Wanted>
void InteriorPoint::Correct(Lengths lengths, Wanted&& wanted) {
  corrected_.x.resize(step_.x.size());
  corrected_.z.resize(step_.z.size());
  ForEachProduct(step_, lengths, [&](Index s, double product) {
    corrected_.x[s] = corrected_.z[s] = wanted(product);
  });
  equations_.Solve(corrected_.x);
  Barrier::RecoverSlacks(point_, corrected_);
  corrected_.Add(1, step_);
}

double InteriorPoint::Predict() {
  barrier_.NewtonStep(point_, point_, step_);
  double sum = 0;
  ForEachProduct(step_, LongestSteps(step_), [&](Index, double product) { sum += product; });
  const double left = sum / (mu_ * equations_.sequences());
  predicted_.clear();
  if (left < kNearEnd) {
    predicted_ = point_.x;
    for (size_t s = 0; s < step_.x.size(); ++s)
      predicted_[s] *= 1 + step_.x[s] > kLeastLeft ? 1 + step_.x[s] : 0;
  }
  return mu_ * std::min(kHighestAim, left * left * left);
}

bool InteriorPoint::Step(const StopCheck& stopped) {
  if (equations_.Factor(point_, stopped, kDamping) == 0) return false;
  const double aim = Predict();
  Correct({1, 1}, [&](double product) { return aim - product; });
  std::swap(step_, corrected_);
  Lengths lengths = LongestSteps(step_);

  for (int pass = 0; pass < kMostCorrections && Mean(lengths) < kBoundaryShare; ++pass) {
    const Lengths hoped = {std::min(1.0, lengths[0] + kLonger),
                           std::min(1.0, lengths[1] + kLonger)};
    Correct(hoped, [&](double product) {
      const double wanted = std::clamp(product, aim / kCentred, aim * kCentred);
      return std::max(wanted - product, -aim * kCentred);
    });
    const Lengths longer = LongestSteps(corrected_);
    const double gain = Mean(longer) - Mean(lengths);
    if (gain > 0) {
      std::swap(step_, corrected_);
      lengths = longer;
    }
    if (gain < kLeastGain) break;
  }
  if (!(Mean(lengths) > kShortestStep)) return false;
  ForEachSequence(lengths, [&](Index s, double own, double other) {
    step_.x[s] *= own;
    step_.z[s] *= other;
  });
  Point next;
  barrier_.Move(point_, step_, next);
  const double mu = MeanProduct(next);
  if (!(mu > 0 && std::isfinite(mu))) return false;
  point_ = std::move(next);
  mu_ = mu;
  return true;
}

}  // namespace nearnash::path
