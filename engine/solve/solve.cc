#include "engine/solve/solve.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/game/treeplex.h"
#include "engine/game/verify.h"
#include "engine/solve/backward.h"

namespace nearnash {
namespace {

constexpr std::array<std::string_view, 3> kMethodNames = {"auto", "pool", "path"};
constexpr std::array<std::string_view, 5> kStopNames = {"reached", "exhausted", "time_limit",
                                                        "interrupted", "too_large"};

// The searches score profiles on reduced games, whose rounding differs from the verifier's.
constexpr double kTargetMargin = 0.999;
// Two equilibria are distinct if their outcomes differ by this much in total variation.
constexpr double kDistinct = 1e-4;
// The search for more equilibria ends after this many tries in a row that find nothing new, and as
// many again for every ten that it has found.
size_t Patience(const Game& game, Method method) {
  return method == Method::kPool ? 10 : std::clamp<size_t>(30'000 / game.terminals(), 30, 1000);
}

void Check(const Game& game, const SolveOptions& options) {
  if (options.target && !(*options.target >= 0 && std::isfinite(*options.target))) {
    throw InputError(fmt::format("the target must be a gap of 0 or more, not {}", *options.target));
  }
  if (options.time_limit && !(*options.time_limit >= 0)) {
    throw InputError(
        fmt::format("the time limit must be 0 seconds or more, not {}", *options.time_limit));
  }
  if (options.equilibria == 0) throw InputError("the number of equilibria must be at least 1");
  if (options.start.empty()) return;
  if (!std::ranges::equal(options.start, game.players, {}, std::ranges::size, &Player::sequences)) {
    throw InputError("the start is a profile of another game");
  }
  for (const auto& strategy : options.start) {
    if (!std::ranges::all_of(strategy, [](double p) { return p >= 0 && std::isfinite(p); })) {
      throw InputError("the start has a probability that is negative or not finite");
    }
  }
}

// How far rounding may have moved a player's gain, generously.
double Doubt(const Game& game, size_t i) {
  const Player& player = game.players[i];
  if (player.payoff_range() == 0) return 0;
  return 32 * std::sqrt(static_cast<double>(game.terminals())) *
         std::numeric_limits<double>::epsilon() * std::max(-player.lowest, player.highest);
}

// The probability of each terminal.
std::vector<double> Outcomes(const Game& game, const Profile& profile) {
  Profile plans;
  for (size_t i = 0; i < profile.size(); ++i) {
    plans.push_back(RealizationPlan<double>(game.players[i].infosets, profile[i]));
  }
  std::vector<double> outcomes(game.terminals());
  ForEachTerminal(game, [&](size_t z, double reach, std::span<const Index> last) {
    for (size_t i = 0; i < plans.size(); ++i) reach *= plans[i][last[i]];
    outcomes[z] = reach;
  });
  return outcomes;
}

bool Distinct(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (size_t z = 0; z < a.size() && sum <= 2 * kDistinct; ++z) sum += std::abs(a[z] - b[z]);
  return sum > 2 * kDistinct;
}

class Driver {
 public:
  Driver(const Game& game, const SolveOptions& options)
      : game_(game), options_(options), monitor_(options) {
    task_ = {.method = options.method, .seed = options.seed, .threads = options.threads};
    for (const Player& player : game.players) {
      const double usual = kDefaultRelativeTarget * player.payoff_range();
      const double target = result_.targets.emplace_back(options.target.value_or(usual));
      // With a loose target, rough copies of one equilibrium would pass for several.
      const bool sharpen = options.equilibria > 1 && options.method != Method::kPool;
      task_.tolerances.push_back(kTargetMargin * (sharpen ? std::min(usual, target) : target));
    }
  }

  SolveResult Run() && {
    FindFirst();
    if (result_.reached && options_.equilibria > 1) FindMore();
    const bool all = result_.reached && !result_.unsolved_subgame_gain &&
                     result_.solutions.size() == options_.equilibria;
    result_.stop = all ? SolveStop::kReached : monitor_.reason();
    result_.work = monitor_.work();
    result_.seconds = monitor_.seconds();
    return std::move(result_);
  }

 private:
  Solution Verified(Profile profile) const {
    Score score = ScoreProfile(game_, profile);
    for (size_t i = 0; i < score.gains.size(); ++i) {
      if (std::abs(score.gains[i] - result_.targets[i]) < Doubt(game_, i)) {
        SettleExactly(profile, score);
        break;
      }
    }
    return {std::move(profile), std::move(score)};
  }

  // Scores the decimals that a file would hold. Where that cannot be done, the gains are raised to
  // what they might be, so that the target is not claimed.
  void SettleExactly(const Profile& profile, Score& score) const {
    static const std::atomic<bool> never = false;
    std::optional<Verdict> verdict;
    try {
      verdict = Verify(game_, ToExact(profile), options_.stop != nullptr ? *options_.stop : never);
    } catch (const InputError&) {
      verdict.reset();  // The fractions grew too long.
    }
    for (size_t i = 0; i < score.gains.size(); ++i) {
      score.gains[i] = verdict ? verdict->players[i].gain.value : score.gains[i] + Doubt(game_, i);
    }
  }

  // A search that was cut short can leave a subgame unsolved that play does not reach.
  void CheckSubgames() {
    const std::optional<SubgameVerdict> worst =
        Verify(game_, result_.solutions[0].profile).worst_subgame;
    if (worst && worst->gain.value > result_.targets[worst->player] + Doubt(game_, worst->player)) {
      result_.unsolved_subgame_gain = worst->gain.value;
    }
  }

  bool Reaches(const Solution& solution) const {
    return std::ranges::equal(solution.score.gains, result_.targets, std::less_equal());
  }

  // The pool takes the game whole, as in the paper.
  Solution Attempt(const Profile& start) {
    std::vector<Subgame> subgames;
    if (task_.method != Method::kPool) subgames = FindSubgames(game_);
    if (subgames.size() <= 1) return Verified(solve::Search(game_, task_, start, monitor_));
    // The equilibrium beside a start need not be subgame-perfect, so the whole game is tried first.
    std::optional<Solution> near;
    if (!start.empty()) {
      solve::Task brief = task_;
      brief.brief = true;
      near = Verified(solve::Search(game_, brief, start, monitor_));
      if (Reaches(*near) || monitor_.Stopped()) return *std::move(near);
    }
    went_backward_ = true;
    Solution perfect =
        Verified(solve::SolveBackward(game_, std::move(subgames), task_, start, monitor_));
    const bool worse = near && !Reaches(perfect) && perfect.score.gap() > near->score.gap();
    return worse ? *std::move(near) : std::move(perfect);
  }

  void FindFirst() {
    Profile start = options_.start;
    for (size_t i = 0; i < start.size(); ++i) {
      start[i] = Normalised<double>(game_.players[i].infosets, std::move(start[i]));
    }
    std::optional<Solution> given;
    if (!start.empty()) given = Verified(start);
    result_.solutions.push_back(given && Reaches(*given) ? *std::move(given) : Attempt(start));
    result_.reached = Reaches(result_.solutions[0]);
    if (result_.reached && went_backward_) CheckSubgames();
  }

  void FindMore() {
    std::vector<Solution>& found = result_.solutions;
    std::vector<std::vector<double>> outcomes = {Outcomes(game_, found[0].profile)};
    const size_t patience = Patience(game_, task_.method);
    task_.explore = true;
    for (size_t tries = 1, misses = 0; found.size() < options_.equilibria; ++tries) {
      monitor_.equilibria = found.size();
      if (misses++ >= patience + patience * found.size() / 10 || monitor_.Stopped()) return;
      task_.seed = Mix(options_.seed, tries);
      Solution solution = Attempt({});
      if (!Reaches(solution) || monitor_.Stopped()) continue;
      std::vector<double> own = Outcomes(game_, solution.profile);
      if (std::ranges::all_of(outcomes, [&](const auto& other) { return Distinct(own, other); })) {
        found.push_back(std::move(solution));
        outcomes.push_back(std::move(own));
        misses = 0;
      }
    }
  }

  const Game& game_;
  const SolveOptions& options_;
  solve::Monitor monitor_;
  solve::Task task_;
  SolveResult result_;
  bool went_backward_ = false;
};

}  // namespace

Method ParseMethod(std::string_view name) {
  const auto* const found = std::ranges::find(kMethodNames, name);
  if (found == kMethodNames.end()) {
    throw InputError(fmt::format("unknown method '{}': choose auto, pool or path", name));
  }
  return static_cast<Method>(found - kMethodNames.begin());
}

std::string_view Name(Method method) { return kMethodNames[static_cast<size_t>(method)]; }

std::string_view Name(SolveStop stop) { return kStopNames[static_cast<size_t>(stop)]; }

SolveResult Solve(const Game& game, const SolveOptions& options) {
  Check(game, options);
  return Driver(game, options).Run();
}

}  // namespace nearnash
