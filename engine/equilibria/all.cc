#include "engine/equilibria/all.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "engine/base/threads.h"
#include "engine/equilibria/bimatrix.h"
#include "engine/game/subgames.h"
#include "engine/solve/distinct.h"
#include "engine/solve/monitor.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using equilibria::ExtremeEquilibria;
using equilibria::StrategicForm;

// The enumeration's allowance for each equilibrium that is wanted, and in all, in pivots times
// cells. A unit takes some 50 ns, so each costs about as much as a fruitless run of the search.
constexpr double kWorkPerWanted = 2e5;
constexpr double kMostCheapWork = 5e7;
// With more cells, that allowance would end before the first equilibrium.
constexpr double kMostCheapCells = 2000;
// With three or more players, the search looks for this many unless another number is given.
constexpr size_t kUsualSearched = 100;
// A gain of this many targets still counts as none when a profile is placed in its component.
constexpr double kComponentSlack = 100;
// The search leaves no more than this on an action that its equilibrium does not play.
constexpr double kNegligible = 1e-6;

using Mixtures = std::vector<std::vector<Rational>>;  // By player and pure strategy.

Mixtures MixturesOf(const ExtremeEquilibria& extreme, size_t k) {
  Mixtures mixtures(2);
  for (const size_t i : {0, 1}) {
    for (const mpq_class& share : extreme.mixtures[i][extreme.pairs[k][i]]) {
      mixtures[i].push_back(Rational::Parse(share.get_str()).value());
    }
  }
  return mixtures;
}

ExactEquilibrium VerifiedExactly(const Game& game, const StrategicForm& form,
                                 const Mixtures& mixtures) {
  ExactEquilibrium found;
  for (size_t i = 0; i < mixtures.size(); ++i) {
    found.profile.push_back(
        equilibria::Behaviour(game.players[i], form.strategies[i], mixtures[i]));
    auto& shares = found.mixtures.emplace_back();
    for (size_t s = 0; s < mixtures[i].size(); ++s) {
      if (mixtures[i][s] != 0) shares.push_back({form.strategies[i][s], mixtures[i][s]});
    }
  }
  const Verdict verdict = Verify(game, found.profile);
  if (verdict.gap.fraction != "0") throw std::logic_error("an enumerated profile has a gap");
  for (const PlayerVerdict& player : verdict.players) found.values.push_back(player.value);
  return found;
}

Solution InDoubles(const Game& game, const ExactEquilibrium& exact) {
  Profile profile;
  for (const std::vector<Rational>& strategy : exact.profile) {
    std::ranges::transform(strategy, std::back_inserter(profile.emplace_back()),
                           &Rational::ToDouble);
  }
  Score score = ScoreProfile(game, profile);
  return {std::move(profile), std::move(score)};
}

bool IsPure(const Profile& profile) {
  return std::ranges::all_of(profile, [](const std::vector<double>& strategy) {
    return std::ranges::all_of(strategy, [](double p) { return std::min(p, 1 - p) < kNegligible; });
  });
}

// The game with its exact numbers attached, so that they are not worked out for every equilibrium.
Game WithExactNumbers(Game game) {
  game.exact = ExactNumbersOf(game);
  return game;
}

// A strategy of the first player that makes an equilibrium with the second's part of `profile` is
// joined to it by a segment of equilibria.
std::optional<size_t> ComponentOf(const Game& game, Profile profile, const SolveResult& result,
                                  const Listing& listing) {
  std::optional<size_t> nearest;
  double least = std::numeric_limits<double>::infinity();
  for (size_t c = 0; c < listing.components.size(); ++c) {
    for (const size_t k : listing.components[c]) {
      profile[0] = result.solutions[k].profile[0];
      const Score score = ScoreProfile(game, profile);
      double excess = 0;
      for (const size_t i : {0, 1}) {
        if (result.stakes[i] > 0) excess = std::max(excess, score.gains[i] / result.stakes[i]);
      }
      if (excess < least) std::tie(least, nearest) = std::pair(excess, c);
    }
  }
  return least <= kComponentSlack * kDefaultRelativeTarget ? nearest : std::nullopt;
}

class Lister {
 public:
  Lister(const Game& game, const SolveOptions& options)
      : game_(WithExactNumbers(game)), options_(options), monitor_(options) {}

  std::pair<SolveResult, Listing> Run(const std::vector<PayoffSpan>& spans) && {
    const size_t players = game_.players.size();
    std::optional<StrategicForm> form = equilibria::ReducedStrategicForm(game_);
    if (!form && players <= 2) RefuseAsTooLarge();
    // One equilibrium comes first, so that even a run that is cut short at once has an answer.
    SolveOptions search = options_;
    search.equilibria = players <= 2              ? 1
                        : options_.equilibria > 1 ? options_.equilibria
                                                  : kUsualSearched;
    search.target.reset();
    search.exploitability.reset();
    const SolveResult searched = Solve(game_, search, spans);
    result_ = searched;
    result_.solutions.clear();

    monitor_.stage = "enumerating";
    if (form)
      WithThreads(options_.threads, [&] { players == 2 ? AddExtreme(*form) : AddPure(*form); });
    if (!result_.solutions.empty()) result_.reached = true;
    if (searched.reached && players > 2) AddSearched(searched.solutions);
    if (result_.solutions.empty()) result_.solutions = searched.solutions;
    AddSubgamePerfect(searched);
    if (listing_.complete) {
      result_.stop = SolveStop::kReached;
    } else if (players <= 2) {
      result_.stop = monitor_.reason();
    }
    result_.seconds = monitor_.seconds();
    return {std::move(result_), std::move(listing_)};
  }

 private:
  [[noreturn]] void RefuseAsTooLarge() const {
    const std::vector<double> counts = equilibria::CountStrategies(game_);
    throw InputError(
        fmt::format("the tree is too large to list all its equilibria: its reduced strategic form "
                    "has {:.3g} by "
                    "{:.3g} strategies (the limits are {} each and {} pairs, or fewer with many "
                    "terminals); ask "
                    "for some number of equilibria instead",
                    counts.front(), counts.size() == 2 ? counts.back() : 1,
                    equilibria::kMostTreeStrategies, equilibria::kMostTreeProfiles));
  }

  template <class MixturesAt>
  void Add(const StrategicForm& form, size_t count, const MixturesAt& mixtures) {
    listing_.exact.resize(count);
    result_.solutions.resize(count);
    tbb::parallel_for(size_t{0}, count, [&](size_t k) {
      listing_.exact[k] = VerifiedExactly(game_, form, mixtures(k));
      result_.solutions[k] = InDoubles(game_, listing_.exact[k]);
    });
  }

  void AddExtreme(StrategicForm& form) {
    const auto stop = [&](size_t found) {
      monitor_.equilibria = found;
      return monitor_.Stopped();
    };
    const ExtremeEquilibria extreme = equilibria::EnumerateBimatrix(form, kMostListed, stop);
    Add(form, extreme.pairs.size(), [&](size_t k) { return MixturesOf(extreme, k); });
    for (size_t k = 0; k < extreme.pairs.size(); ++k) {
      listing_.components.resize(extreme.components[k] + 1);
      listing_.components.back().push_back(k);
    }
    listing_.complete = listing_.has_all_pure = extreme.complete;
  }

  void AddPure(const StrategicForm& form) {
    const auto pure = equilibria::PureEquilibria(form, kMostListed + 1);
    Add(form, std::min(pure.size(), kMostListed), [&](size_t k) {
      Mixtures mixtures;
      for (size_t i = 0; i < pure[k].size(); ++i) {
        mixtures.emplace_back(form.strategies[i].size())[pure[k][i]] = 1;
      }
      return mixtures;
    });
    listing_.has_all_pure = pure.size() <= kMostListed;
    if (game_.players.size() > 1) return;
    // A lone player's equilibria are the mixtures of its best pure strategies.
    listing_.complete = listing_.has_all_pure;
    std::vector<size_t>& component = listing_.components.emplace_back(listing_.exact.size());
    std::iota(component.begin(), component.end(), 0);
  }

  void AddSearched(const std::vector<Solution>& solutions) {
    for (const Solution& solution : solutions) {
      if (!listing_.has_all_pure || !IsPure(solution.profile))
        result_.solutions.push_back(solution);
    }
  }

  void AddSubgamePerfect(const SolveResult& searched) {
    result_.unsolved_subgame = false;
    if (FindSubgames(game_).size() == 1) return;
    const auto worst = Verify(game_, result_.solutions[0].profile).worst_subgame;
    result_.subgame_gap = worst ? worst->gain.value : 0;
    if (!searched.reached || searched.unsolved_subgame) return;
    listing_.subgame_perfect = searched.solutions[0];
    if (game_.players.size() == 1) listing_.subgame_perfect_component = 0;
    if (game_.players.size() != 2) return;
    listing_.subgame_perfect_component =
        ComponentOf(game_, searched.solutions[0].profile, result_, listing_);
  }

  const Game game_;
  const SolveOptions& options_;
  solve::Monitor monitor_;
  SolveResult result_;
  Listing listing_;
};

// The first of each component, then the second of each, and so on.
std::vector<size_t> OneFromEachInTurn(const std::vector<size_t>& components) {
  std::vector<size_t> ranks(components.size());
  for (size_t k = 1; k < ranks.size(); ++k) {
    if (components[k] == components[k - 1]) ranks[k] = ranks[k - 1] + 1;
  }
  std::vector<size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t k) { return ranks[k]; });
  return order;
}

bool IsCheapToEnumerate(const Game& game, const SolveOptions& options) {
  if (options.equilibria <= 1 || game.players.size() != 2 || !options.start.empty()) return false;
  if (options.method != SolveMethod::kAuto) return false;
  const std::vector<double> counts = equilibria::CountStrategies(game);
  return counts[0] * counts[1] <= kMostCheapCells;
}

}  // namespace

std::pair<SolveResult, Listing> SolveForAll(const Game& game, const SolveOptions& options,
                                            const std::vector<PayoffSpan>& spans) {
  return Lister(game, options).Run(spans);
}

SolveResult SolveForSeveral(const Game& given, const SolveOptions& options,
                            const std::vector<PayoffSpan>& spans) {
  if (!IsCheapToEnumerate(given, options)) return Solve(given, options, spans);
  const Game game = WithExactNumbers(given);
  std::optional<StrategicForm> form = equilibria::ReducedStrategicForm(game);
  if (!form) return Solve(given, options, spans);
  solve::Monitor monitor(options);
  SolveOptions search = options;
  search.equilibria = 1;
  SolveResult result = Solve(given, search, spans);

  // On one thread and by a count of work, so that a partial list is the same on every run.
  double allowance =
      std::min(kWorkPerWanted * static_cast<double>(options.equilibria), kMostCheapWork);
  const auto cells = static_cast<double>(form->payoffs.size()) / 2;
  ExtremeEquilibria extreme;
  WithThreads(1, [&] {
    extreme = equilibria::EnumerateBimatrix(
        *form, kMostListed, [&](size_t) { return (allowance -= cells) < 0 || monitor.Stopped(); });
  });

  // As with the search, each is subgame-perfect and has an outcome of its own.
  const bool has_subgames = FindSubgames(game).size() > 1;
  DistinctSolutions found(game);
  for (const size_t k : OneFromEachInTurn(extreme.components)) {
    if (found.size() == options.equilibria) break;
    const ExactEquilibrium exact = VerifiedExactly(game, *form, MixturesOf(extreme, k));
    if (has_subgames && Verify(game, exact.profile).worst_subgame) continue;
    Solution solution = InDoubles(game, exact);
    if (std::ranges::equal(solution.score.gains, result.targets, std::less_equal())) {
      found.Add(std::move(solution));
    }
  }
  const bool enough = found.size() == options.equilibria;
  if (found.size() == 0 || (!enough && (!extreme.complete || has_subgames))) {
    search.equilibria = options.equilibria;
    if (search.time_limit)
      search.time_limit = std::max(0.0, *search.time_limit - monitor.seconds());
    result = Solve(given, search, spans);
    if (found.size() == 0) return result;
    for (Solution& solution : result.solutions) {
      if (result.reached && found.size() < options.equilibria) found.Add(std::move(solution));
    }
  } else {
    result.stop = SolveStop::kExhausted;
  }
  if (found.size() == options.equilibria) result.stop = SolveStop::kReached;
  result.solutions = std::move(found).Take();
  result.reached = true;
  result.unsolved_subgame = false;
  result.subgame_gap = 0;
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace nearnash
