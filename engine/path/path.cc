// A primal-dual predictor-corrector. Keeping z as an unknown of its own leaves x z = mu w as the
// only curved equation of a two-player game. A step's length can then be chosen without solving
// anything, and near the end, where the path is almost straight, mu falls superlinearly.
//
// The path can turn back in mu, so steps go along its tangent. Where two branches pass close
// together a step may land on the other one; if that turns the tangent round, the step is taken
// again, shorter. A jump that goes unnoticed is harmless, since the other branch also ends at an
// equilibrium, unless that branch is a closed loop. Then the attempt ends, and the caller draws new
// weights.
#include "engine/path/path.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace nearnash::solve {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A station further than this from the path is given up.
constexpr double kFurthest = 1;
// A step may leave x z and mu w a factor of 1 + this times the trust apart. Retreats lower the
// trust.
constexpr double kWidestStraying = 2;
constexpr double kLeastTrust = 1.0 / 8;
constexpr double kLargestCorrection = 0.7;  // Larger ones are scaled down to this.
constexpr double kLargestGrowth = 3;        // Of any unknown in one step, as a share of its value.
constexpr double kCloseEnough = 1.5;        // Straying that a refinement may always leave.
constexpr double kSettled = 0.1;            // A refinement this small is the last.
constexpr int kRefinements = 2;

constexpr int kMostRetreats = 8;
// A tangent that still turns round after this many is taken at its word.
constexpr int kRetreatsForTurn = 4;
// Steps taken after the tolerances are met, which usually bring the gains down to rounding.
constexpr int kPolishingSteps = 3;

constexpr double kLowestMu = 1e-22;
constexpr double kHighestMu = 100;  // Far above the payoffs, whose range is 1.
constexpr double kSmallMu = 1e-7;   // From here on every point may be good enough.

// Notices a return to an earlier station, by Brent's method: the landmark moves up whenever the
// number of steps has doubled.
class LoopWatch {
 public:
  // `length` is that of the step that came here.
  bool Returned(const Station& station, double length) {
    travelled_ += length;
    if (++steps_ == next_landmark_) {
      landmark_ = station;
      next_landmark_ *= 2;
      travelled_ = 0;
    }
    if (steps_ < kFirstLandmark || station.tangent.Dot(landmark_.tangent) <= 0) return false;
    const Point& a = station.point;
    const Point& b = landmark_.point;
    double squares = SquaredChange(a.mu, b.mu);
    for (size_t s = 0; s < a.z.size(); ++s) {
      squares += SquaredChange(a.x[s], b.x[s]) + SquaredChange(a.z[s], b.z[s]);
    }
    return std::sqrt(squares) < std::min(travelled_ / 10, kNear);
  }

 private:
  static constexpr size_t kFirstLandmark = 16;
  static constexpr double kNear = 1;

  static double SquaredChange(double a, double b) {
    return 4 * (a - b) * (a - b) / ((a + b) * (a + b));
  }

  Station landmark_;
  size_t steps_ = 0;
  size_t next_landmark_ = kFirstLandmark;
  double travelled_ = 0;
};

class Follower {
 public:
  Follower(Equations& equations, Point start, Heading heading, Incumbent& best)
      : equations_(equations), best_(best), newton_(equations, start, heading) {
    trial_.point = std::move(start);
  }

  void Run(size_t steps, Monitor& monitor) {
    if (!newton_.Survey(trial_)) return;
    const double highest_mu = std::max(kHighestMu, 10 * trial_.point.mu);
    LoopWatch watch;
    int polished = 0;
    do {
      std::swap(here_, trial_);
      const double mu = here_.point.mu;
      if (mu < kSmallMu || factorised_ % 16 == 0) OfferPoint();
      OfferEnd();
      if (best_.exact() || (best_.reached() && ++polished > kPolishingSteps)) return;
      if (mu < kLowestMu || mu > highest_mu || watch.Returned(here_, length_)) break;
    } while (factorised_ < steps && Step(monitor));
    OfferPoint();
  }

 private:
  // Finds and surveys the next station, as `trial_`. False if there is none to be had.
  bool Step(Monitor& monitor) {
    ChooseStep();
    Predict();
    Refine();
    for (int retreats = 0; retreats <= kMostRetreats && !monitor.Stopped(); ++retreats) {
      ++factorised_;
      if (newton_.Survey(trial_) && trial_.distance < kFurthest &&
          (trial_.tangent.Dot(here_.tangent) > 0 || retreats >= kRetreatsForTurn)) {
        if (retreats == 0) trust_ = std::min(1.0, 2 * trust_);
        return true;
      }
      if (best_.reached()) break;
      trust_ = std::max(kLeastTrust, trust_ / 2);
      // If shorter steps along the tangent do not help, the correction is at fault.
      length_ /= retreats < 2 ? 2 : 5;
      damping_ /= retreats < 2 ? 1 : 2;
      Predict();
    }
    return false;
  }

  // How far x z strays from mu w after `damping` times the change plus `length` times the tangent,
  // as the worst ratio either way. Infinite if anything stops being positive.
  double Straying(const Change& change, double damping, double length) const {
    const Change& tangent = here_.tangent;
    const double mu = 1 + damping * change.mu + length * tangent.mu;
    double low = kInfinity;
    double high = 0;
    double least = mu;
    for (size_t s = 0; s < centring_.size(); ++s) {
      const double x = 1 + damping * change.xy[s] + length * tangent.xy[s];
      const double z = 1 + damping * change.z[s] + length * tangent.z[s];
      const double product = centring_[s] * x * z;
      low = std::min(low, product);
      high = std::max(high, product);
      least = std::min(least, x);
    }
    return least > 0 && low > 0 ? std::max(high / mu, mu / low) : kInfinity;
  }

  // The length along the tangent at which something reaches 0, or has grown too much.
  double Boundary() const {
    const Change& c = here_.correction;
    const Change& t = here_.tangent;
    const auto rate = [&](double correction, double tangent) {
      return std::max(-tangent / (1 + damping_ * correction), tangent * (1 / kLargestGrowth));
    };
    double fastest = rate(c.mu, t.mu);
    for (size_t s = 0; s < t.z.size(); ++s) {
      fastest = std::max(fastest, std::max(rate(c.xy[s], t.xy[s]), rate(c.z[s], t.z[s])));
    }
    return 1 / fastest;
  }

  // Takes the longest step that strays no further than we trust.
  void ChooseStep() {
    const Point& point = here_.point;
    centring_.resize(point.z.size());
    for (size_t s = 0; s < centring_.size(); ++s) {
      centring_[s] = point.x[s] * point.z[s] / (point.mu * newton_.weights()[s]);
    }
    damping_ = kLargestCorrection / std::max(here_.distance, kLargestCorrection);
    // Bisecting the odds of the share of the boundary resolves shares near both 0 and 1.
    const auto length = [boundary = Boundary()](double odds) {
      return boundary * odds / (1 + odds);
    };
    double low = 1.0 / 64;
    double high = 1024;
    for (int halving = 0; halving < 5; ++halving) {
      const double middle = std::sqrt(low * high);
      const double straying = Straying(here_.correction, damping_, length(middle));
      (straying <= 1 + kWidestStraying * trust_ ? low : high) = middle;
    }
    length_ = length(low);
  }

  void Predict() {
    step_ = here_.correction;
    step_.Scale(damping_);
    step_.Add(length_, here_.tangent);
    Apply(step_, here_.point, trial_.point);
  }

  // Corrects the trial point with the factorisation that we have, which is far cheaper than a new
  // one, for as long as that helps.
  void Refine() {
    double straying = Straying(step_, 1, 0);
    for (int pass = 0; pass < kRefinements; ++pass) {
      newton_.Correct(here_, trial_.point, refined_);
      const bool settled = refined_.Largest() < kSettled;
      refined_.Add(1, step_);
      const double before = std::exchange(straying, Straying(refined_, 1, 0));
      if (!(straying < std::max(before, kCloseEnough))) return;
      std::swap(step_, refined_);
      Apply(step_, here_.point, trial_.point);
      if (settled) return;
    }
  }

  void OfferPoint() { best_.Offer(equations_.Split(here_.point.x)); }

  // Finishes on the support. Once nothing changes much faster than mu, the tangent meets mu = 0
  // within O(mu^2) of the path's end, and the sequences that it takes most of the way to 0 are the
  // ones that are not played there. In a degenerate game some fall like the square root of mu, and
  // get only half way; twice the length then comes within O(mu).
  void OfferEnd() {
    const Change& c = here_.correction;
    const Change& t = here_.tangent;
    const double mu = here_.point.mu;
    if (t.mu >= 0) return;
    const double length = -(1 + c.mu) / t.mu;
    if (length * t.Largest() > 1.5 && mu > kSmallMu) return;
    for (const double times : {1, 2}) {
      end_ = here_.point.x;
      bool half_way = false;
      for (size_t s = 0; s < t.z.size(); ++s) {
        const double left = 1 + c.xy[s] + times * length * t.xy[s];
        end_[s] *= left > 0.25 ? left : 0;
        half_way |= std::abs(left - 0.5) < 0.1;
      }
      best_.Offer(equations_.Split(end_));
      if (!half_way || mu > kSmallMu) return;
    }
  }

  Equations& equations_;
  Incumbent& best_;
  Newton newton_;
  Station here_;
  Station trial_;
  size_t factorised_ = 1;
  double trust_ = 1;
  // The step from here is damping_ times the correction plus length_ times the tangent, refined.
  double damping_ = 1;
  double length_ = 0;
  Change step_;
  Change refined_;
  std::vector<double> centring_;  // x z / (mu w), here.
  std::vector<double> end_;
};

}  // namespace

void FollowPath(Equations& equations, Point start, Heading heading, size_t steps, Incumbent& best,
                Monitor& monitor) {
  ++monitor.paths;
  Follower(equations, std::move(start), heading, best).Run(steps, monitor);
}

}  // namespace nearnash::solve
