#include "engine/solve/solve.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <new>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/game/rounding.h"
#include "engine/game/stakes.h"
#include "engine/game/treeplex.h"
#include "engine/game/verify.h"
#include "engine/solve/backward.h"
#include "engine/solve/distinct.h"
#include "engine/solve/standby.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr std::array<std::string_view, 3> kMethodNames = {"auto", "pool", "path"};
constexpr std::array<std::string_view, 6> kStopNames = {
    "reached", "exhausted", "time_limit", "interrupted", "too_large", "out_of_memory"};

// The searches score profiles on reduced games, whose rounding differs from the verifier's.
constexpr double kTargetMargin = 0.999;
// A smaller game is solved too soon to repay an arena of threads for the whole search.
constexpr size_t kFewestThreadedNodes = 2000;
// The search for more equilibria ends after this many tries in a row that find nothing new, and as
// many again for every ten that it has found.
size_t Patience(const Game& game, SolveMethod method) {
  return method == SolveMethod::kPool ? 10
                                      : std::clamp<size_t>(30'000 / game.terminals(), 30, 1000);
}

void Check(const Game& game, const SolveOptions& options) {
  if (options.target && !(*options.target >= 0 && std::isfinite(*options.target))) {
    throw InputError(fmt::format("the target must be a gap of 0 or more, not {}", *options.target));
  }
  if (options.exploitability &&
      !(*options.exploitability >= 0 && std::isfinite(*options.exploitability))) {
    throw InputError(
        fmt::format("the exploitability must be 0 or more, not {}", *options.exploitability));
  }
  if (options.target && options.exploitability) {
    throw InputError("give a target or an exploitability, not both");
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

// How far rounding may have moved a player's gain: a generous estimate that costs nothing.
double RoughError(const Game& game, size_t i) {
  const Player& player = game.players[i];
  if (player.payoff_range() == 0) return 0;
  return 32 * std::sqrt(static_cast<double>(game.terminals())) *
         std::numeric_limits<double>::epsilon() * std::max(-player.lowest, player.highest);
}

// Gives the infosets at which `profile` has no probabilities those of `filler`.
Profile Completed(const Game& game, Profile profile, const Profile& filler) {
  for (size_t i = 0; i < profile.size(); ++i) {
    for (const Infoset& infoset : game.players[i].infosets) {
      const auto own = std::span(profile[i]).subspan(infoset.first, infoset.actions);
      if (std::ranges::max(own) > 0) continue;
      std::copy_n(filler[i].begin() + infoset.first, infoset.actions, own.begin());
    }
  }
  return profile;
}

// Penalties are drawn in by the spans, and that must leave the game symmetric.
void ShareNarrowestSpans(const std::vector<size_t>& twins, std::vector<PayoffSpan>& spans) {
  for (size_t i = 0; i < twins.size(); ++i) {
    if (spans[i].width() < spans[twins[i]].width()) spans[twins[i]] = spans[i];
  }
  for (size_t i = 0; i < twins.size(); ++i) spans[i] = spans[twins[i]];
}

class Driver {
 public:
  Driver(const Game& game, std::vector<PayoffSpan> spans, solve::Monitor& monitor)
      : game_(game), options_(monitor.options()), monitor_(monitor) {
    task_ = {.method = options_.method,
             .spans = std::move(spans),
             .twins = options_.twins,
             .seed = options_.seed,
             .threads = options_.threads};
    // With a loose target, rough copies of one equilibrium would pass for several.
    const bool sharpen = options_.equilibria > 1 && options_.method != SolveMethod::kPool;
    targets_.shared = task_.tolerances.shared = options_.exploitability.has_value();
    for (auto* by_player : {&result_.stakes, &targets_.gains, &task_.tolerances.gains})
      by_player->reserve(game.players.size());
    for (const PayoffSpan& span : task_.spans) {
      const double usual = kDefaultRelativeTarget * span.width();
      const double target =
          targets_.shared ? *options_.exploitability * static_cast<double>(game.players.size())
                          : options_.target.value_or(usual);
      result_.stakes.push_back(span.width());
      targets_.gains.push_back(target);
      task_.tolerances.gains.push_back(kTargetMargin *
                                       (sharpen ? std::min(usual, target) : target));
    }
  }

  SolveResult Run() && {
    FindFirst();
    if (result_.reached && options_.equilibria > 1) FindMore();
    const bool all = result_.reached && !result_.unsolved_subgame &&
                     result_.solutions.size() == options_.equilibria;
    result_.stop = all ? SolveStop::kReached : monitor_.reason();
    result_.targets = std::move(targets_.gains);
    result_.work = monitor_.work();
    result_.seconds = monitor_.seconds();
    return std::move(result_);
  }

 private:
  bool Accepts(const std::vector<double>& gains) const { return targets_.Excess(gains) <= 1; }
  bool Accepts(const std::vector<GainBounds>& bounds, double GainBounds::*end) const {
    std::vector<double> gains(bounds.size());
    std::ranges::transform(bounds, gains.begin(), end);
    return Accepts(gains);
  }
  bool Reaches(const Solution& solution) const { return Accepts(solution.score.gains); }
  bool Straddles(const std::vector<GainBounds>& bounds) const {
    return Accepts(bounds, &GainBounds::low) && !Accepts(bounds, &GainBounds::high);
  }

  // Each way of telling whether rounding could decide the target is dearer than the last.
  Solution Verified(Profile profile) const {
    Score score = ScoreProfile(game_, profile);
    std::vector<GainBounds> bounds(score.gains.size());
    for (size_t i = 0; i < bounds.size(); ++i) {
      bounds[i] = {score.gains[i] - RoughError(game_, i), score.gains[i] + RoughError(game_, i)};
    }
    if (Straddles(bounds)) {
      bounds = BoundGains(game_, profile);
      const std::optional<Verdict> exact = Straddles(bounds) ? Exactly(profile) : std::nullopt;
      for (size_t i = 0; i < bounds.size(); ++i) {
        // If fractions cannot settle it, the gains are raised, so that the target is not claimed.
        const double least = Straddles(bounds) ? bounds[i].high : bounds[i].low;
        score.gains[i] = exact ? exact->players[i].gain.value
                               : std::clamp(score.gains[i], least, bounds[i].high);
      }
    }
    return {std::move(profile), std::move(score)};
  }

  // Scores the decimals that a file would hold.
  std::optional<Verdict> Exactly(const Profile& profile) const {
    static const std::atomic<bool> never = false;
    if (monitor_.reason() == SolveStop::kOutOfMemory) return std::nullopt;
    try {
      return Verify(game_, ToExact(profile), options_.stop != nullptr ? *options_.stop : never);
    } catch (const InputError&) {
      return std::nullopt;  // The fractions grew too long.
    }
  }

  // A search that was cut short can leave a subgame unsolved that play does not reach.
  void CheckSubgames() {
    const std::optional<SubgameVerdict> worst =
        WorstSubgame(game_, result_.solutions[0].profile, subgames_);
    if (!worst) return;
    result_.subgame_gap = worst->gain.value;
    const bool cut = monitor_.reason() != SolveStop::kExhausted;
    const double error = cut ? 0 : RoughError(game_, worst->player);
    result_.unsolved_subgame = result_.reached && went_backward_ &&
                               result_.subgame_gap > targets_.gains[worst->player] + error;
  }

  // Replaces `best` by a profile that is nearer to the targets.
  void KeepBetter(Solution& best, Solution other) const {
    const auto distance = [&](const Solution& solution) {
      return std::pair(targets_.Excess(solution.score.gains), solution.score.gap());
    };
    if (distance(other) < distance(best)) best = std::move(other);
  }

  Solution SearchWhole(const solve::Task& task, const Profile& start) {
    Profile profile = solve::Search(game_, task, start, monitor_);
    if (profile.empty()) profile = start.empty() ? UniformProfile(game_) : start;
    return Verified(std::move(profile));
  }

  Solution SearchBackward(const Profile& start) {
    went_backward_ = true;
    solve::Standby standby(game_, task_, monitor_);
    Profile solved = solve::SolveBackward(game_, subgames_, task_, start, monitor_);
    Profile learned = standby.Finish();
    if (monitor_.reason() == SolveStop::kExhausted) return Verified(std::move(solved));
    Solution best =
        Verified(Completed(game_, solved, start.empty() ? UniformProfile(game_) : start));
    if (!learned.empty() && !Reaches(best)) {
      KeepBetter(best, Verified(Completed(game_, std::move(solved), learned)));
      KeepBetter(best, Verified(std::move(learned)));
    }
    return best;
  }

  // The pool takes the game whole, as in the paper, and twins may move in different subgames.
  Solution Attempt(const Profile& start) {
    if (task_.method == SolveMethod::kPool || subgames_.size() == 1 || !task_.twins.empty())
      return SearchWhole(task_, start);
    if (start.empty()) return SearchBackward(start);
    // The equilibrium beside a start need not be subgame-perfect, so the whole game is tried first.
    solve::Task brief = task_;
    brief.brief = true;
    Solution near = SearchWhole(brief, start);
    if (!Reaches(near) && !monitor_.Stopped()) KeepBetter(near, SearchBackward(start));
    return near;
  }

  void FindFirst() {
    Profile start = StrategiesOf(game_.players, options_.start);
    solve::ShareStrategies(task_.twins, start);
    std::optional<Solution> given;
    if (!start.empty()) given = Verified(start);
    const Solution& first = result_.solutions.emplace_back(
        given && Reaches(*given) ? *std::move(given) : Attempt(start));
    result_.reached = Reaches(first);
    result_.limited_by_rounding = !result_.reached && !monitor_.Stopped() &&
                                  Accepts(BoundGains(game_, first.profile), &GainBounds::low);
    CheckSubgames();
  }

  void FindMore() {
    DistinctSolutions found(game_);
    const size_t patience = Patience(game_, task_.method);
    task_.explore = true;
    try {
      found.Add(result_.solutions[0]);
      for (size_t tries = 1, misses = 0; found.size() < options_.equilibria; ++tries) {
        monitor_.equilibria = found.size();
        if (misses++ >= patience + patience * found.size() / 10 || monitor_.Stopped()) break;
        task_.seed = Mix(options_.seed, tries);
        Solution solution = Attempt({});
        if (Reaches(solution) && !monitor_.Stopped() && found.Add(std::move(solution))) misses = 0;
      }
    } catch (const std::bad_alloc&) {
      monitor_.RanOutOfMemory();
    }
    if (found.size() > 1) result_.solutions = std::move(found).Take();
  }

  const Game& game_;
  const SolveOptions& options_;
  solve::Monitor& monitor_;
  std::vector<Subgame> subgames_ = FindSubgames(game_);
  solve::Tolerances targets_;
  solve::Task task_;
  SolveResult result_;
  bool went_backward_ = false;
};

}  // namespace

SolveMethod ParseSolveMethod(std::string_view name) {
  const auto* const found = std::ranges::find(kMethodNames, name);
  if (found == kMethodNames.end()) {
    throw InputError(fmt::format("unknown method '{}': choose auto, pool or path", name));
  }
  return static_cast<SolveMethod>(found - kMethodNames.begin());
}

std::string_view Name(SolveMethod method) { return kMethodNames[static_cast<size_t>(method)]; }

std::string_view Name(SolveStop stop) { return kStopNames[static_cast<size_t>(stop)]; }

SolveResult Solve(const Game& game, const SolveOptions& options) {
  return Solve(game, options, {});
}

SolveResult Solve(const Game& game, const SolveOptions& options, std::vector<PayoffSpan> spans) {
  Check(game, options);
  solve::Monitor monitor(options);
  if (spans.empty()) spans = PayoffSpans(game);
  ShareNarrowestSpans(options.twins, spans);
  std::optional<Game> centred;
  if (NeedsRecentring(spans)) Recentre(centred.emplace(game), spans);
  SolveResult result;
  const auto run = [&] {
    result = Driver(centred ? *centred : game, std::move(spans), monitor).Run();
  };
  game.nodes.size() < kFewestThreadedNodes ? run() : WithThreads(options.threads, run);
  return result;
}

}  // namespace nearnash
