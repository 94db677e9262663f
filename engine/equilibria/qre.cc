#include "engine/equilibria/qre.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "engine/equilibria/logit_path.h"
#include "engine/game/assessment.h"
#include "engine/game/stakes.h"
#include "engine/game/treeplex.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using path::Iterate;

// Without a limit from the user, the branch ends once lambda times every player's stakes is this.
// No data could then tell it from its limit, to which it is close by about the inverse of this.
constexpr double kLastPrecision = 1e5;
// No point is returned whose probabilities are further than this from their logit responses. At a
// large lambda it grows to what a change of the payoffs by 1e-9 of the stakes would explain.
constexpr double kLargestResidual = 1e-8;
constexpr double kResidualPerPrecision = 1e-9;
// Regula falsi stops when its step is this share of the segment, or after so many.
constexpr double kRootPrecision = 1e-11;
constexpr int kMostRootSteps = 40;
// Log likelihoods that differ by less than this for each observation are equal up to rounding.
constexpr double kEqualLikelihood = 1e-12;

void CheckQreOptions(const Game& game, const QreOptions& options) {
  const auto check = [](double number, std::string_view what) {
    if (number >= 0 && std::isfinite(number)) return;
    throw InputError(fmt::format("{} must be a finite number, 0 or more, not {}", what, number));
  };
  for (const double lambda : options.lambdas) {
    check(lambda, "lambda");
    if (lambda > options.max_lambda.value_or(lambda)) {
      throw InputError(
          fmt::format("lambda {} is past the largest lambda, {}", lambda, *options.max_lambda));
    }
  }
  check(options.max_lambda.value_or(0), "the largest lambda");
  check(options.time_limit.value_or(0), "the time limit");
  if (options.counts.empty()) return;
  if (!std::ranges::equal(options.counts, game.players, {}, std::ranges::size,
                          &Player::sequences)) {
    throw InputError("the counts are of another game");
  }
  for (const auto& own : options.counts) {
    for (const double count : own) check(count, "a count");
  }
}

double WidestRange(const Game& game) {
  double widest = 0;
  for (const Player& player : game.players) widest = std::max(widest, player.payoff_range());
  return widest > 0 ? widest : 1;
}

// The least and the greatest stakes, leaving out those of 0.
std::pair<double, double> StakesBetween(const Game& game) {
  std::vector<double> stakes = Stakes(game);
  std::erase(stakes, 0);
  if (stakes.empty()) return {1, 1};
  return {std::ranges::min(stakes), std::ranges::max(stakes)};
}

double LogitResidual(const Game& game, const QrePoint& point, const Profile& logs) {
  Trembles exact = {logs, logs};
  for (std::vector<double>& orders : exact.orders) std::ranges::fill(orders, 0);
  Profile response = NodeValues(game, point.profile).Assess(exact).action_values;
  double residual = 0;
  for (size_t i = 0; i < logs.size(); ++i) {
    for (const Infoset& infoset : game.players[i].infosets) {
      const auto own = std::span(response[i]).subspan(infoset.first, infoset.actions);
      const double best = std::ranges::max(own);
      for (double& value : own) value = std::exp(point.lambda * (value - best));
    }
    response[i] = Normalised<double>(game.players[i].infosets, std::move(response[i]));
    for (size_t s = 1; s < logs[i].size(); ++s) {
      const double error = std::abs(response[i][s] - point.profile[i][s]);
      if (std::isnan(error)) return error;
      residual = std::max(residual, error);
    }
  }
  return residual;
}

class BranchTracer {
 public:
  BranchTracer(const Game& game, const QreOptions& options)
      : game_(game),
        options_(options),
        stakes_(StakesBetween(game)),
        scale_(WidestRange(game)),
        form_(game, std::vector(game.players.size(), scale_), Symmetries::kMerge),
        path_(form_, WholeBranch()),
        follower_(path_, path_.Start(), path::Heading::kDownhill, [this] { return Stopped(); }) {
    if (!form_.usable())
      throw InputError("the game is too large for the logit path's factorisations");
    for (const double lambda : options.lambdas) wanted_[lambda];
    if (WholeBranch() || !options.counts.empty()) {
      end_ = options.max_lambda.value_or(kLastPrecision / stakes_.first);
    }
    if (!wanted_.empty()) end_ = std::max(end_, wanted_.rbegin()->first);
    wanted_[end_];
    if (options.counts.empty()) return;
    counts_ = form_.Join(options.counts);
    observations_ = std::accumulate(counts_.begin(), counts_.end(), 0.0);
    if (observations_ == 0)
      throw InputError("the counts hold no choice between two or more actions");
  }

  QreResult Run() && {
    if (!Follow() && result_.stop == QreStop::kReached) result_.stop = QreStop::kLost;
    for (const double lambda : options_.lambdas) {
      if (const auto& point = wanted_[lambda]) result_.points.push_back(*point);
    }
    result_.factorisations = follower_.factorisations();
    result_.seconds = Seconds();
    return std::move(result_);
  }

 private:
  bool WholeBranch() const { return options_.lambdas.empty() && options_.counts.empty(); }

  double Seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  bool Stopped() {
    if (options_.stop != nullptr && *options_.stop) result_.stop = QreStop::kInterrupted;
    if (options_.time_limit && Seconds() >= *options_.time_limit)
      result_.stop = QreStop::kTimeLimit;
    return result_.stop != QreStop::kReached;
  }

  double Lambda(const Iterate& iterate) const { return LogitPath::Lambda(iterate) / scale_; }

  // False if the branch was not followed to its end.
  bool Follow() {
    const QrePoint origin = Describe(path_.Start(), 0);
    if (WholeBranch()) result_.points.push_back(origin);
    if (!counts_.empty()) result_.fit = {origin};
    auto next = wanted_.begin();
    // With nothing to choose, every lambda has the same profile.
    for (; next != wanted_.end() && (next->first == 0 || form_.sequences() == 0); ++next) {
      next->second = Describe(path_.Start(), next->first);
    }
    if (next == wanted_.end()) return true;
    if (follower_.Advance() != path::PathStatus::kFollowing) return false;
    while (next != wanted_.end()) {
      const Iterate before = follower_.here();
      if (follower_.Advance() != path::PathStatus::kFollowing) {
        if (!counts_.empty()) ConsiderEnd(Settled(before));
        return false;
      }
      const Iterate& here = follower_.here();
      if (path_.crossed_bifurcation() && Lambda(here) < end_)
        result_.bifurcations.push_back(Lambda(here));
      if (!counts_.empty()) ConsiderMaximum(before, here);
      for (; next != wanted_.end() && Passes(before, here, next->first); ++next) {
        if (!(next->second = At(before, here, next->first))) return false;
      }
      result_.largest_lambda = std::clamp(Lambda(here), result_.largest_lambda, end_);
      if (WholeBranch() && next != wanted_.end()) {
        std::optional<QrePoint> point = Settled(here);
        if (!point) return false;
        result_.points.push_back(*std::move(point));
      }
      if (options_.progress) options_.progress(Lambda(here));
    }
    result_.largest_lambda = end_;
    if (WholeBranch()) result_.points.push_back(*wanted_[end_]);
    if (!counts_.empty()) ConsiderEnd(wanted_[end_]);
    return true;
  }

  QrePoint Describe(const path::Point& at, double lambda) const {
    std::vector<double> numbers = LogitPath::LogProbabilities(at);
    const Profile logs = form_.Split(numbers, 0);
    QrePoint point{.lambda = lambda};
    if (!counts_.empty()) {
      point.log_likelihood =
          std::inner_product(counts_.begin(), counts_.end(), numbers.begin(), 0.0);
    }
    for (double& number : numbers) number = std::exp(number);
    point.profile = form_.Split(numbers, 1);
    for (size_t i = 0; i < logs.size(); ++i) {
      point.profile[i] = Normalised<double>(game_.players[i].infosets, std::move(point.profile[i]));
    }
    point.score = ScoreProfile(game_, point.profile);
    point.residual = LogitResidual(game_, point, logs);
    return point;
  }

  std::optional<QrePoint> Verified(const Iterate& iterate, double lambda) const {
    QrePoint point = Describe(iterate.point, lambda);
    const double allowed =
        std::max(kLargestResidual, kResidualPerPrecision * lambda * stakes_.second);
    return point.residual <= allowed ? std::optional(std::move(point)) : std::nullopt;
  }

  std::optional<QrePoint> Settled(Iterate iterate) {
    follower_.Settle(iterate);
    return Verified(iterate, Lambda(iterate));
  }

  // The point of the last step at which `f` is 0, given that it changes sign there. This is the
  // Illinois variant of regula falsi, on the length along the tangent.
  template <class Function>
  Iterate Root(const Iterate& before, const Iterate& here, Function f) {
    std::array<double, 2> lengths = {0, path_.step_length()};
    std::array<double, 2> values = {f(before), f(here)};
    Iterate root = here;
    for (int step = 0; step < kMostRootSteps && values[1] != values[0] && !Stopped(); ++step) {
      const double length =
          lengths[1] - values[1] * (lengths[1] - lengths[0]) / (values[1] - values[0]);
      path::Change change = before.correction;
      change.Add(length, before.tangent);
      path_.Move(before.point, change, root.point);
      if (!follower_.Linearise(root)) return here;
      follower_.Settle(root);
      if (std::abs(length - lengths[1]) < kRootPrecision * path_.step_length()) break;
      const double value = f(root);
      if ((value > 0) != (values[1] > 0)) {
        lengths[0] = lengths[1];
        values[0] = values[1];
      } else {
        values[0] /= 2;
      }
      lengths[1] = length;
      values[1] = value;
    }
    return root;
  }

  // Whether the last step came to this lambda, if only on the way round a bend.
  bool Passes(const Iterate& before, const Iterate& here, double lambda) {
    if (Lambda(here) >= lambda) return true;
    const double furthest = Lambda(before) + path_.step_length() * LogitPath::Rise(before) / scale_;
    return furthest >= lambda && LogitPath::Rise(here) < 0 && !path_.crossed_bifurcation() &&
           Lambda(Root(before, here, LogitPath::Rise)) >= lambda;
  }

  std::optional<QrePoint> At(const Iterate& before, const Iterate& here, double lambda) {
    // From the steeper end, Newton's method stays on its own side of a bend.
    Iterate iterate = before.tangent.mu < here.tangent.mu ? before : here;
    follower_.Settle(iterate, [&](const Iterate& now) {
      return (lambda - Lambda(now)) * scale_ / LogitPath::Rise(now);
    });
    return Verified(iterate, lambda);
  }

  void ConsiderMaximum(Iterate before, Iterate here) {
    const auto slope = [&](const Iterate& iterate) {
      const std::vector<double> rates = LogitPath::LogRates(iterate);
      return std::inner_product(counts_.begin(), counts_.end(), rates.begin(), 0.0);
    };
    if (!(slope(before) > 0 && slope(here) <= 0) || path_.crossed_bifurcation()) return;
    // Only on the branch itself are the slopes exact. Should they then agree in sign, the root is
    // just outside the step, and the secant finds it there.
    follower_.Settle(before);
    follower_.Settle(here);
    const Iterate root = Root(before, here, slope);
    std::optional<QrePoint> point = Verified(root, Lambda(root));
    if (!point || point->lambda > end_ || point->lambda < 0 ||
        Advantage(*point) <= kEqualLikelihood)
      return;
    result_.fit = {*std::move(point)};
    const auto whole = [](double count) { return count == std::round(count); };
    if (std::ranges::all_of(counts_, whole)) result_.fit->standard_error = StandardError(root);
  }

  void ConsiderEnd(const std::optional<QrePoint>& end) {
    const bool rival = result_.fit->point.lambda > 0;
    if (end && Advantage(*end) > (rival ? -kEqualLikelihood : kEqualLikelihood)) {
      result_.fit = {.point = *end, .at_end = true};
    }
  }

  // Over the best fit so far, for each observation.
  double Advantage(const QrePoint& point) const {
    return (*point.log_likelihood - *result_.fit->point.log_likelihood) / observations_;
  }

  double StandardError(const Iterate& iterate) const {
    const std::vector<double> rates = LogitPath::LogRates(iterate);
    const std::vector<double> logs = LogitPath::LogProbabilities(iterate.point);
    double information = 0;  // About the length along the branch.
    for (const auto [parent, first, actions] : form_.infosets()) {
      const double seen = std::accumulate(&counts_[first], &counts_[first] + actions, 0.0);
      for (Index s = first; s < first + actions; ++s)
        information += seen * std::exp(logs[s]) * rates[s] * rates[s];
    }
    return std::abs(LogitPath::Rise(iterate)) / scale_ / std::sqrt(information);
  }

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Game& game_;
  const QreOptions& options_;
  std::pair<double, double> stakes_;
  double scale_;  // The path's lambda is the user's times this.
  AgentForm form_;
  LogitPath path_;
  path::Follower follower_;
  std::map<double, std::optional<QrePoint>> wanted_;  // By lambda; the last is end_.
  double end_ = 0;
  std::vector<double> counts_;
  double observations_ = 0;
  QreResult result_;
};

}  // namespace

std::string_view Name(QreStop stop) {
  constexpr std::array<std::string_view, 4> kNames = {"reached", "lost", "time_limit",
                                                      "interrupted"};
  return kNames[static_cast<size_t>(stop)];
}

QreResult Qre(const Game& game, const QreOptions& options) {
  CheckQreOptions(game, options);
  return BranchTracer(game, options).Run();
}

}  // namespace nearnash
