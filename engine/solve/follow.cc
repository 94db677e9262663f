#include "engine/solve/follow.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/path/interior_point.h"

namespace nearnash::solve {
namespace {

// Steps taken after the tolerances are met, which usually bring the gains down to rounding.
constexpr int kPolishingSteps = 3;
constexpr double kLowestMu = 1e-22;  // Even gains that fall like its square root are settled here.
// A path that climbs this far above both its start and the payoffs, whose range is 1, has run away.
constexpr double kHighestMu = 100;
constexpr double kHighestRise = 10;
constexpr double kSmallMu = 1e-7;      // From here on every point may be good enough.
constexpr size_t kOfferInterval = 16;  // Before that, points are scored only in case of a stop.
// The end is in sight once nothing changes more than this many times as fast as mu.
constexpr double kFastestNearEnd = 1.5;
// On the way to mu = 0 the tangent leaves nothing of a sequence that falls like mu, and half of one
// that falls like its square root. These tell the two apart, from each other and from the rest.
constexpr double kLeastLeft = 0.25;
constexpr double kHalfMargin = 0.1;

// On the central path the gap falls with mu, so a point is scored when it should be within this
// factor of the target, and after each tenfold fall, in case of a stop.
constexpr double kEarlyScoring = 2;
constexpr double kLongestUnscoredFall = 10;
// Below this mu, a gap that fails to fall shows that the factorisations have run out of digits.
constexpr double kExhaustedMu = 1e-13;

// Finishes on the support. The tangent meets mu = 0 within O(mu^2) of the path's end, and the
// sequences that it takes most of the way to 0 are the ones that are not played there. In a
// degenerate game some get only half way; twice the length then comes within O(mu).
void OfferEnd(const path::Equations& equations, const path::Iterate& here, Incumbent& best) {
  const auto& [point, t, c, distance] = here;
  if (t.mu >= 0) return;
  const double length = -(1 + c.mu) / t.mu;
  if (length * t.Largest() > kFastestNearEnd && point.mu > kSmallMu) return;
  for (const double times : {1, 2}) {
    std::vector<double> end = point.x;
    bool half_way = false;
    for (size_t s = 0; s < t.z.size(); ++s) {
      const double left = 1 + c.x[s] + times * length * t.x[s];
      end[s] *= left > kLeastLeft ? left : 0;
      half_way |= std::abs(left - 0.5) < kHalfMargin;
    }
    best.Offer(equations.Split(end));
    if (!half_way || point.mu > kSmallMu) return;
  }
}

}  // namespace

void FollowPath(path::Equations& equations, path::Point start, path::Heading heading, size_t steps,
                Incumbent& best, Monitor& monitor) {
  ++monitor.paths;
  const double highest_mu = std::max(kHighestMu, kHighestRise * start.mu);
  path::SequenceBarrier barrier(equations, start);
  path::Follower follower(barrier, std::move(start), heading, [&] { return monitor.Stopped(); });
  const auto advance = [&] {
    const size_t before = follower.factorisations();
    const path::PathStatus status = follower.Advance(/*retreat=*/!best.reached());
    monitor.factorisations += follower.factorisations() - before;
    return status == path::PathStatus::kFollowing;
  };
  if (!advance()) return;
  const path::Point& point = follower.here().point;
  int polished = 0;
  do {
    if (point.mu < kSmallMu || follower.factorisations() % kOfferInterval == 0) {
      best.Offer(equations.Split(point.x));
    }
    OfferEnd(equations, follower.here(), best);
    if (best.exact() || (best.reached() && ++polished > kPolishingSteps)) return;
  } while (point.mu >= kLowestMu && point.mu <= highest_mu && follower.factorisations() < steps &&
           advance());
  best.Offer(equations.Split(point.x));
}

void FollowCentralPath(path::Equations& equations, const path::Point& start, size_t steps,
                       Incumbent& best, Monitor& monitor) {
  ++monitor.paths;
  path::InteriorPoint method(equations, start);
  const auto stopped = [&] { return monitor.Stopped(); };
  double due = HUGE_VAL;  // The mu at which a point is next worth scoring.
  for (size_t step = 0; step < steps && !best.reached() && !best.exact() && !stopped(); ++step) {
    ++monitor.factorisations;
    if (!method.Step(stopped)) break;
    if (method.mu() > due) continue;
    if (!method.predicted().empty()) best.Offer(equations.Split(method.predicted()));
    if (best.reached()) return;
    const double before = best.excess();
    const double excess = best.Offer(equations.Split(method.point().x));
    if (excess > before && method.mu() < kExhaustedMu) return;
    due = method.mu() / std::clamp(excess / kEarlyScoring, 1.0, kLongestUnscoredFall);
  }
  if (!best.reached()) best.Offer(equations.Split(method.point().x));
}

}  // namespace nearnash::solve
