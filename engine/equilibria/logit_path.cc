#include "engine/equilibria/logit_path.h"

#include <algorithm>
#include <cmath>

namespace nearnash {
namespace {

using path::Change;
using path::Iterate;
using path::Point;

constexpr double kFirstStep = 0.25;  // The branch cannot turn before lambda is about 1.
// Steps aim at this error of the predictor, and this turn of the tangent, and are refused at
// kSlack times as much. Branches that pass closer than that are told apart by their orientation.
constexpr double kAimedError = 0.004;
constexpr double kAimedTurn = 0.15;
constexpr double kSlack = 3;
constexpr double kLargestGrowthOfStep = 2;
// Of any unknown in one step: it may double, or halve. Longer steps could pass over a whole bend.
constexpr double kLargestRise = 1;
constexpr double kLargestFall = 0.5;
constexpr double kSmoothChange = 0.012;  // Of 1 + p: two hundredths of a plot's height, at most.
// The corrector goes on while each pass is at most this share of the last, down to kSettledPass.
constexpr double kContraction = 0.5;
constexpr double kSettledPass = 1e-4;
// A step that reverses the orientation has crossed a bifurcation if it is this short, and no more
// curved than this. Much closer to one, rounding would steer the tangent. The branches of a game
// that is not symmetric miss each other by more than that allows, unless it is within about 1e-9.
constexpr double kCrossingStep = 5e-4;
constexpr double kSmoothBend = 10;
// A step this short may turn by any angle: at a large lambda the branch has corners, where a belief
// off the path tips over.
constexpr double kTinyStep = 1e-6;
// A corner takes a few of them. After this many in a row, it is too sharp for doubles.
constexpr int kMostTinySteps = 100;

// How far the tangent has turned, as its largest change beside its largest entry.
double Turn(const Change& from, Change to, double orientation) {
  to.Add(-orientation, from);
  return to.Largest() / from.Largest();
}

}  // namespace

Point LogitPath::Start() const {
  Point start{.mu = 1};
  for (const Infoset& infoset : form_.infosets()) {
    start.x.insert(start.x.end(), infoset.actions, 1 + 1.0 / infoset.actions);
    start.z.insert(start.z.end(), infoset.actions, 1 + std::log(infoset.actions));
  }
  return start;
}

double LogitPath::Lambda(const Iterate& iterate) {
  return (1 - iterate.correction.mu) / iterate.point.mu - 1;
}

std::vector<double> LogitPath::LogProbabilities(const Point& point) {
  std::vector<double> logs = point.z;
  for (double& entry : logs) entry = 1 - entry;
  return logs;
}

std::vector<double> LogitPath::LogRates(const Iterate& iterate) {
  std::vector<double> rates = iterate.tangent.z;
  for (size_t s = 0; s < rates.size(); ++s) rates[s] *= -iterate.point.z[s];
  return rates;
}

int LogitPath::Factor(const Point& point, const path::StopCheck& stopped) {
  const std::span<const double> advantages = form_.Evaluate(LogProbabilities(point));
  advantages_.assign(advantages.begin(), advantages.end());
  return form_.Factor(std::vector<double>(point.z.size(), 1), Lambda(point), stopped);
}

// Takes the right-hand side in `change.z`.
void LogitPath::SolveFor(const Point& base, Change& change) {
  form_.Solve(change.z);
  change.x.resize(change.z.size());
  for (size_t s = 0; s < change.z.size(); ++s) {
    change.x[s] = change.z[s] * (base.x[s] - 1) / base.x[s];
    change.z[s] /= -base.z[s];
  }
}

void LogitPath::Derivative(const Point& base, Change& change) {
  change.mu = 1;
  change.z = advantages_;
  for (double& entry : change.z) entry /= -base.mu;
  SolveFor(base, change);
}

void LogitPath::NewtonStep(const Point& base, const Point& point, Change& change) {
  change.mu = 0;
  change.z = LogProbabilities(point);
  const std::span<const double> advantages =
      &point == &base ? std::span<const double>(advantages_) : form_.Evaluate(change.z);
  // Where actions are mixed, the Jacobian has grown with lambda since it was factorised.
  const double staleness = std::min(1.0, point.mu / base.mu);
  const double lambda = Lambda(point);
  for (size_t s = 0; s < change.z.size(); ++s)
    change.z[s] = staleness * (lambda * advantages[s] - change.z[s]);
  SolveFor(base, change);
}

void LogitPath::Move(const Point& base, const Change& change, Point& moved) const {
  moved = base;
  for (size_t s = 0; s < base.z.size(); ++s) moved.z[s] = 1 - base.z[s] * (1 + change.z[s]);
  form_.NormaliseLogs(moved.z);
  for (size_t s = 0; s < base.z.size(); ++s) {
    moved.x[s] = 1 + std::exp(moved.z[s]);
    moved.z[s] = 1 - moved.z[s];
  }
  moved.mu = base.mu / (1 - change.mu);
}

double LogitPath::StepLength(const Iterate& here, double, double) {
  const auto rate = [](double change) {
    return std::max(change / kLargestRise, -change / kLargestFall);
  };
  double fastest = rate(-here.tangent.mu);
  for (const double change : here.tangent.z) fastest = std::max(fastest, rate(change));
  for (const double change : here.tangent.x)
    fastest = std::max(fastest, smooth_ ? std::abs(change) / kSmoothChange : 0);
  return std::min(length_ == 0 ? kFirstStep : std::max(growth_ * length_, kTinyStep / 2),
                  1 / fastest);
}

LogitPath::Pass LogitPath::JudgePass(const Change&, const Change&, double size, int pass) {
  if (pass == 0) predictor_error_ = size;
  if (!(size < (pass == 0 ? kSlack * kAimedError : kContraction * last_pass_)))
    return Pass::kDiscard;
  last_pass_ = size;
  return size < kSettledPass ? Pass::kKeepAndStop : Pass::kKeep;
}

LogitPath::Landing LogitPath::JudgeStep(const Iterate& here, const Iterate& next, double length,
                                        int retreats) {
  const bool reversed = next.tangent.Dot(here.tangent) < 0;
  const double turn = Turn(here.tangent, next.tangent, reversed ? -1 : 1);
  const double size = length * here.tangent.Largest();
  const double error = retreats == 0 ? std::max(predictor_error_, next.distance) : next.distance;
  const bool straight = turn < kSlack * kAimedTurn;
  const bool tiny = size < kTinyStep;
  const bool smooth =
      size < kCrossingStep && turn < kSmoothBend * size && error < kSmoothBend * size * size;
  if (next.distance > kSlack * kAimedError || next.point.mu > 1 ||
      !(tiny || smooth || (straight && !reversed)))
    return Landing::kOffPath;
  tiny_steps_ = tiny ? tiny_steps_ + 1 : 0;
  if (tiny_steps_ > kMostTinySteps) return Landing::kOffPath;
  // The predictor's error grows with the square of the length, and the turn in proportion.
  const double most = retreats == 0 ? kLargestGrowthOfStep : 1;
  growth_ =
      std::clamp(std::min(std::sqrt(kAimedError / error), kAimedTurn / turn), 1 / kSlack, most);
  length_ = length;
  crossed_ = reversed && straight;
  return crossed_ ? Landing::kPastBifurcation : Landing::kOnPath;
}

}  // namespace nearnash
