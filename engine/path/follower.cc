// A path can turn back in mu, so steps go along its tangent. The corrector reuses the last
// factorisation, which is far cheaper than a new one, so a step that succeeds costs just one.
#include "engine/path/follower.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace nearnash::path {
namespace {

// Larger corrections are scaled down to this, so that none takes an unknown to 0.
constexpr double kLargestCorrection = 0.7;
// A retreat halves the trust, but steps would crawl below this.
constexpr double kLeastTrust = 1.0 / 8;
// The first retreats halve the step. If that does not help, the correction is at fault: the others
// halve it too, and cut the step to a fifth, so that the last is 60,000 times shorter.
constexpr int kGentleRetreats = 2;
constexpr int kMostRetreats = 8;
// Few paths that end within this many steps are worth copying an iterate for.
constexpr size_t kFirstLandmark = 16;
// The path has returned if it is within one step of the landmark, after ten times as far round.
constexpr double kReturnDistance = 1;
constexpr double kReturnDetour = 10;
// Newton's method has settled at a step of a few roundings, or at one that no longer
// shrinks. Beside a bend it only halves the error, which the limit on its steps allows for.
constexpr double kSettled = 1e-13;
constexpr int kMostNewtonSteps = 20;

double SquaredChange(double a, double b) { return 4 * (a - b) * (a - b) / ((a + b) * (a + b)); }

}  // namespace

void Change::Scale(double factor) {
  for (double& entry : x) entry *= factor;
  for (double& entry : z) entry *= factor;
  mu *= factor;
}

void Change::Add(double factor, const Change& other) {
  for (size_t k = 0; k < x.size(); ++k) x[k] += factor * other.x[k];
  for (size_t s = 0; s < z.size(); ++s) z[s] += factor * other.z[s];
  mu += factor * other.mu;
}

double Change::Dot(const Change& other) const {
  double sum = mu * other.mu;
  for (size_t s = 0; s < z.size(); ++s) sum += x[s] * other.x[s] + z[s] * other.z[s];
  return sum;
}

double Change::Largest() const {
  double largest = std::abs(mu);
  for (size_t s = 0; s < z.size(); ++s) {
    largest = std::max(largest, std::max(std::abs(x[s]), std::abs(z[s])));
  }
  return largest;
}

Follower::Follower(Homotopy& homotopy, Point start, Heading heading, StopCheck stopped)
    : homotopy_(homotopy),
      stopped_(std::move(stopped)),
      orientation_(heading == Heading::kOnward ? 1 : 0),
      here_{.point = std::move(start)} {}

PathStatus Follower::Advance(bool retreat) {
  if (factorisations_ == 0) return Linearise(here_) ? PathStatus::kFollowing : PathStatus::kLost;
  if (Returned()) return PathStatus::kClosedLoop;
  if (!factorised_here_ && !Linearise(here_))
    return stopped_() ? PathStatus::kStopped : PathStatus::kLost;
  double damping = kLargestCorrection / std::max(here_.distance, kLargestCorrection);
  length_ = homotopy_.StepLength(here_, damping, trust_);
  Predict(damping);
  Correct();
  for (int retreats = 0; retreats <= (retreat ? kMostRetreats : 0); ++retreats) {
    if (stopped_()) return PathStatus::kStopped;
    using Landing = Homotopy::Landing;
    const Landing landing =
        Linearise(next_) ? homotopy_.JudgeStep(here_, next_, length_, retreats) : Landing::kOffPath;
    if (landing == Landing::kPastBifurcation) {
      orientation_ = -orientation_;
      next_.tangent.Scale(-1);
    }
    if (landing != Landing::kOffPath) {
      factorised_here_ = true;
      if (retreats == 0) trust_ = std::min(1.0, 2 * trust_);
      std::swap(here_, next_);
      return PathStatus::kFollowing;
    }
    trust_ = std::max(kLeastTrust, trust_ / 2);
    length_ /= retreats < kGentleRetreats ? 2 : 5;
    damping /= retreats < kGentleRetreats ? 1 : 2;
    Predict(damping);
  }
  return PathStatus::kLost;
}

bool Follower::Linearise(Iterate& iterate) {
  ++factorisations_;
  factorised_here_ = &iterate == &here_;
  const int sign = homotopy_.Factor(iterate.point, stopped_);
  if (sign == 0) return false;
  if (orientation_ == 0) orientation_ = sign;
  Change& tangent = iterate.tangent;
  homotopy_.Derivative(iterate.point, tangent);
  // Along a path, mu turns exactly where the determinant changes sign.
  const double length = std::sqrt(tangent.Dot(tangent));
  tangent.Scale(-sign * orientation_ / length);

  Change& correction = iterate.correction;
  homotopy_.NewtonStep(iterate.point, iterate.point, correction);
  correction.Add(-correction.Dot(tangent), tangent);
  iterate.distance = correction.Largest();
  return std::isfinite(length) && std::isfinite(correction.Dot(correction));
}

void Follower::Settle(Iterate& iterate, const std::function<double(const Iterate&)>& along) {
  double last = std::numeric_limits<double>::infinity();
  for (int pass = 0; pass < kMostNewtonSteps && !stopped_(); ++pass) {
    step_ = iterate.correction;
    if (along) step_.Add(along(iterate), iterate.tangent);
    const double size = step_.Largest();
    if (size < kSettled || (pass > 1 && size >= last)) return;
    last = size;
    if (!along) step_.Scale(kLargestCorrection / std::max(size, kLargestCorrection));
    homotopy_.Move(iterate.point, step_, next_.point);
    if (!Linearise(next_)) return;
    std::swap(iterate, next_);
    factorised_here_ = &iterate == &here_;
  }
}

void Follower::Predict(double damping) {
  step_ = here_.correction;
  step_.Scale(damping);
  step_.Add(length_, here_.tangent);
  homotopy_.Move(here_.point, step_, next_.point);
}

void Follower::Correct() {
  for (int pass = 0;; ++pass) {
    homotopy_.NewtonStep(here_.point, next_.point, corrected_);
    corrected_.Add(-corrected_.Dot(here_.tangent), here_.tangent);
    const double size = corrected_.Largest();
    corrected_.Add(1, step_);
    const Homotopy::Pass verdict = homotopy_.JudgePass(step_, corrected_, size, pass);
    if (verdict == Homotopy::Pass::kDiscard) return;
    std::swap(step_, corrected_);
    homotopy_.Move(here_.point, step_, next_.point);
    if (verdict == Homotopy::Pass::kKeepAndStop) return;
  }
}

bool Follower::Returned() {
  travelled_ += length_;
  if (++steps_ < kFirstLandmark) return false;
  if (std::has_single_bit(steps_)) {
    landmark_ = here_;
    travelled_ = 0;
  }
  if (here_.tangent.Dot(landmark_.tangent) <= 0) return false;
  const Point& a = here_.point;
  const Point& b = landmark_.point;
  double squares = SquaredChange(a.mu, b.mu);
  for (size_t s = 0; s < a.z.size(); ++s) {
    squares += SquaredChange(a.x[s], b.x[s]) + SquaredChange(a.z[s], b.z[s]);
  }
  return std::sqrt(squares) < std::min(travelled_ / kReturnDetour, kReturnDistance);
}

}  // namespace nearnash::path
