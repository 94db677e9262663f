#include "engine/path/interior_point.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nearnash::path {
namespace {

// A step goes this share of the way to the boundary.
constexpr double kBoundaryShare = 0.99;
// One that is shorter shows that the factorisations have run out of digits.
constexpr double kShortestStep = 1e-3;
// Each centring correction aims at a step this much longer, by bringing the products there within a
// factor of their target. It is the last unless it gains a tenth of that.
constexpr int kMostCorrections = 2;
constexpr double kLonger = 0.3;
constexpr double kLeastGain = kLonger / 10;
constexpr double kCentred = 10;
// The predictor leaves nearly all of a sequence that is played, and nearly nothing of the others.
constexpr double kLeastLeft = 0.25;

double LongestStep(const Change& change) {
  double fastest = 0;
  for (size_t s = 0; s < change.z.size(); ++s) {
    fastest = std::max(fastest, -std::min(change.xy[s], change.z[s]));
  }
  return kBoundaryShare / std::max(fastest, kBoundaryShare);
}

double MeanProduct(const Point& point) {
  return std::transform_reduce(point.z.begin(), point.z.end(), point.x.begin(), 0.0) /
         static_cast<double>(point.z.size());
}

}  // namespace

InteriorPoint::InteriorPoint(Equations& equations, const Point& start)
    : equations_(equations), barrier_(equations, start), point_(start), mu_(MeanProduct(start)) {
  point_.mu = 0;
}

double InteriorPoint::Product(const Change& change, double length, size_t s) const {
  return point_.x[s] * (1 + length * change.xy[s]) * point_.z[s] * (1 + length * change.z[s]);
}

template <class Wanted>
void InteriorPoint::Correct(Change& change, Wanted&& wanted) {
  correction_.xy.assign(change.xy.size(), 0);
  correction_.z.resize(change.z.size());
  for (size_t s = 0; s < change.z.size(); ++s) correction_.xy[s] = correction_.z[s] = wanted(s);
  equations_.Solve(correction_.xy);
  Barrier::RecoverSlacks(point_, correction_);
  change.Add(1, correction_);
}

bool InteriorPoint::Step(const StopCheck& stopped) {
  if (equations_.Factor(point_, stopped) == 0) return false;
  const size_t sequences = point_.z.size();
  Change step;
  barrier_.NewtonStep(point_, point_, step);
  double length = LongestStep(step);
  double predicted_mu = 0;
  predicted_ = point_.x;
  for (size_t s = 0; s < sequences; ++s) {
    predicted_mu += Product(step, length, s) / static_cast<double>(sequences);
    predicted_[s] *= 1 + step.xy[s] > kLeastLeft ? 1 + step.xy[s] : 0;
  }
  const double target = mu_ * std::pow(predicted_mu / mu_, 3);
  Correct(step, [&](size_t s) { return target - Product(step, 1, s); });
  length = LongestStep(step);

  for (int pass = 0; pass < kMostCorrections && length < kBoundaryShare; ++pass) {
    Change centred = step;
    Correct(centred, [&](size_t s) {
      const double product = Product(step, std::min(1.0, length + kLonger), s);
      const double wanted = std::clamp(product, target / kCentred, target * kCentred);
      return std::max(wanted - product, -target * kCentred);
    });
    const double gain = LongestStep(centred) - length;
    if (gain > 0) {
      step = std::move(centred);
      length += gain;
    }
    if (gain < kLeastGain) break;
  }
  if (!(length > kShortestStep)) return false;
  step.Scale(length);
  Point next;
  barrier_.Move(point_, step, next);
  const double mu = MeanProduct(next);
  if (!(mu > 0 && std::isfinite(mu))) return false;
  point_ = std::move(next);
  mu_ = mu;
  return true;
}

}  // namespace nearnash::path
