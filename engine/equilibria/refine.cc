#include "engine/equilibria/refine.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <new>
#include <optional>
#include <utility>

#include "engine/base/hash.h"
#include "engine/equilibria/sequential.h"
#include "engine/game/subgames.h"
#include "engine/game/verify.h"
#include "engine/solve/distinct.h"
#include "engine/solve/search.h"
#include "engine/solve/solve.h"

namespace nearnash {
namespace {

// Mending one infoset can spoil an earlier one, so it takes about a sweep for each move of a play.
constexpr int kMendingSweeps = 16;
// Most trees need one or two searches. On random trees, fewer than this left more to the dearer
// search for a sequential equilibrium. Each may take about a tenth of a second.
constexpr int kMendingSearches = 16;
constexpr double kMendingFlops = 1e8;
// In a larger tree, a plain search is not repeated when mending fails.
constexpr size_t kMostTerminalsToRefine = 10'000;
// The search for more sequential equilibria ends after this many tries in a row find nothing new.
constexpr size_t kSequentialPatience = 30;
constexpr double kRenormalising = 1e-12;  // The most that it moves a probability, as a share of it.

struct Refined {
  Solution solution;
  Refinement refinement;
  double subgame_gap = 0;
};

class Refiner {
 public:
  Refiner(const Game& game, const std::vector<PayoffSpan>& spans, const SolveResult& result,
          solve::Monitor& monitor)
      : game_(game), spans_(spans), monitor_(monitor), tolerances_(result.targets) {
    for (size_t i = 0; i < tolerances_.size(); ++i) {
      // A target for the mean gain is met if each player meets it.
      if (options().exploitability) tolerances_[i] = *options().exploitability;
      // A player with one payoff loses nothing, whatever rounding says.
      if (result.stakes[i] == 0) tolerances_[i] = HUGE_VAL;
      loose_ = loose_ ||
               (result.stakes[i] > 0 && tolerances_[i] > kDefaultRelativeTarget * result.stakes[i]);
    }
  }

  // Of a verified Nash equilibrium, with its SolveResult::subgame_gap if that is known.
  Refinement Classify(const Profile& profile, std::optional<double> subgame_gap) const {
    Refinement refinement{.verified = EquilibriumKind::kSequential};
    // Play comes to every infoset of a one-shot game, so its losses are its gains.
    if (!options().exploitability && IsOneShot(game_)) return refinement;
    // In a large tree this would take longer than the search for a rough answer does.
    refinement.assessed = game_.nodes.size() <= kMostAssessedNodes &&
                          (!loose_ || game_.terminals() <= kMostTerminalsToRefine);
    if (refinement.assessed) {
      const NodeValues values(game_, profile);
      if (Accepts(values.Assess(EvenTrembles(game_)))) return refinement;
      refinement.dominated = values.FindDominated(tolerances_);
    }
    const bool perfect =
        (subgame_gap && *subgame_gap <= std::ranges::min(tolerances_)) || SubgamePerfect(profile);
    refinement.verified = perfect ? EquilibriumKind::kSubgamePerfect : EquilibriumKind::kNash;
    return refinement;
  }

  // Moves the probability of dominated actions to the better ones. That begins off the path, but it
  // may take away a threat on which the equilibrium rests. The game is then solved again from
  // there, up to `searches` times.
  std::optional<Refined> Mend(Profile profile, const Refinement& before, int searches) const {
    std::vector<DominatedPlay> dominated = before.dominated;
    solve::Task task{.method = options().method,
                     .spans = spans_,
                     .tolerances = {tolerances_},
                     .threads = 1,
                     .most_flops = kMendingFlops,
                     .mend = true,
                     .whole = false};
    while (Sweep(profile, std::move(dominated))) {
      // This spares the full check, which would fail too.
      if (task.tolerances.Excess(ScoreProfile(game_, profile).gains) <= 1 || searches-- == 0) {
        std::optional<Refined> mended = VerifyNash(profile);
        if (mended) mended->refinement = Classify(mended->solution.profile, mended->subgame_gap);
        return mended && mended->refinement.verified >= before.verified ? mended : std::nullopt;
      }
      task.seed = Mix(options().seed, searches);
      profile = solve::Search(game_, task, profile, monitor_);
      if (profile.empty()) break;
      dominated = NodeValues(game_, profile).FindDominated(tolerances_);
    }
    return std::nullopt;
  }

  // A sequential equilibrium beside `start`, or anywhere if that is empty.
  std::optional<Refined> Sequential(const Profile& start, uint64_t seed, bool brief) const {
    TremblingProfile found = SearchSequential(game_, start, {tolerances_, seed, brief}, monitor_);
    std::optional<Refined> refined = VerifyNash(found.profile);
    if (!refined) return std::nullopt;
    const Assessment assessment =
        NodeValues(game_, refined->solution.profile).Assess(found.trembles);
    if (!Accepts(assessment)) return std::nullopt;
    refined->refinement = {.verified = EquilibriumKind::kSequential,
                           .trembles = std::move(found.trembles)};
    for (size_t i = 0; i < game_.players.size(); ++i) {
      std::vector<InfosetVerdict>& own = refined->refinement.infosets.emplace_back();
      for (size_t k = 0; k < game_.players[i].infosets.size(); ++k) {
        const std::span<const double> beliefs = assessment.Beliefs(i, k);
        own.push_back({{beliefs.begin(), beliefs.end()}, assessment.losses[i][k]});
      }
    }
    return refined;
  }

 private:
  const SolveOptions& options() const { return monitor_.options(); }

  // Returns whether it has left no dominated play.
  bool Sweep(Profile& profile, std::vector<DominatedPlay> dominated) const {
    for (int sweep = 0; !dominated.empty(); ++sweep) {
      if (sweep == kMendingSweeps || monitor_.Stopped()) return false;
      for (const DominatedPlay& play : dominated) {
        const Index first = game_.players[play.player].infosets[play.infoset].first;
        double* const own = &profile[play.player][first];
        own[play.better] += std::exchange(own[play.action], 0);
      }
      dominated = NodeValues(game_, profile).FindDominated(tolerances_);
    }
    return true;
  }

  bool Accepts(const Assessment& assessment) const {
    return std::ranges::equal(assessment.LargestLosses(), tolerances_, std::less_equal());
  }

  // Solve keeps a start that meets the target, but for renormalising it. Any other it replaces.
  std::optional<Refined> VerifyNash(const Profile& profile) const {
    SolveResult result = Solve(game_,
                               {.target = options().target,
                                .exploitability = options().exploitability,
                                .time_limit = 0,
                                .start = profile,
                                .threads = 1,
                                .stop = options().stop},
                               spans_);
    const auto kept = [](const std::vector<double>& a, const std::vector<double>& b) {
      return std::ranges::equal(
          a, b, [](double p, double q) { return std::abs(p - q) <= kRenormalising * p; });
    };
    if (!result.reached || !std::ranges::equal(profile, result.solutions[0].profile, kept))
      return std::nullopt;
    return Refined{.solution = std::move(result.solutions[0]), .subgame_gap = result.subgame_gap};
  }

  bool SubgamePerfect(const Profile& profile) const {
    const std::vector<Subgame> subgames = FindSubgames(game_);
    const std::optional<SubgameVerdict> worst = WorstSubgame(game_, profile, subgames);
    if (!worst || worst->gain.value <= std::ranges::min(tolerances_)) return true;
    if (worst->gain.value > tolerances_[worst->player] || std::ranges::min(tolerances_) == 0)
      return false;
    // That gain may hide a smaller one of a player with a smaller tolerance.
    Game scaled = game_;
    for (size_t at = 0; at < scaled.payoffs.size(); ++at)
      scaled.payoffs[at] /= tolerances_[at % tolerances_.size()];
    const std::optional<SubgameVerdict> largest_share = WorstSubgame(scaled, profile, subgames);
    return !largest_share || largest_share->gain.value <= 1;
  }

  const Game& game_;
  const std::vector<PayoffSpan>& spans_;
  solve::Monitor& monitor_;
  std::vector<double> tolerances_;
  bool loose_ = false;  // Whether a target is above the default.
};

void ReplaceFirst(SolveResult& result, const Refined& refined) {
  result.solutions[0] = refined.solution;
  result.subgame_gap = refined.subgame_gap;
}

// Lack of memory ends the work, but loses nothing that has been found.
template <class Work>
void WhileMemoryLasts(solve::Monitor& monitor, Work work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    monitor.RanOutOfMemory();
  }
}

}  // namespace

std::string_view Name(EquilibriumKind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"none", "nash", "subgame_perfect",
                                                      "sequential"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<Refinement> Classify(const Game& game, const std::vector<PayoffSpan>& spans,
                                 const SolveResult& result, solve::Monitor& monitor,
                                 std::optional<double> subgame_gap) {
  std::vector<Refinement> refinements(result.solutions.size());
  if (!result.reached) return refinements;
  for (Refinement& refinement : refinements) refinement.verified = EquilibriumKind::kNash;
  const Refiner refiner(game, spans, result, monitor);
  WhileMemoryLasts(monitor, [&] {
    for (size_t k = 0; k < refinements.size(); ++k)
      refinements[k] = refiner.Classify(result.solutions[k].profile, subgame_gap);
  });
  return refinements;
}

std::vector<Refinement> RemoveDominatedPlay(const Game& game, const std::vector<PayoffSpan>& spans,
                                            SolveResult& result, solve::Monitor& monitor) {
  const bool one = monitor.options().equilibria == 1;
  std::vector<Refinement> refinements = Classify(
      game, spans, result, monitor, one ? std::optional(result.subgame_gap) : std::nullopt);
  WhileMemoryLasts(monitor, [&] {
    for (size_t k = 0; k < refinements.size(); ++k) {
      if (refinements[k].dominated.empty()) continue;
      const Refiner refiner(game, spans, result, monitor);
      const bool searches = refinements.size() == 1 && game.terminals() <= kMostTerminalsToRefine;
      std::optional<Refined> better = refiner.Mend(result.solutions[k].profile, refinements[k],
                                                   searches ? kMendingSearches : 0);
      if (better && refinements.size() > 1) {
        // In a list, another outcome could be that of another entry.
        DistinctSolutions outcomes(game);
        outcomes.Add(result.solutions[k]);
        if (outcomes.Add(better->solution)) continue;
      }
      if (!better && searches) {
        better =
            refiner.Sequential(result.solutions[0].profile, monitor.options().seed, /*brief=*/true);
      }
      if (!better) continue;
      if (k == 0) ReplaceFirst(result, *better);
      result.solutions[k] = std::move(better->solution);
      refinements[k] = {.verified = better->refinement.verified,
                        .dominated = std::move(better->refinement.dominated)};
    }
  });
  return refinements;
}

std::vector<Refinement> MakeSequential(const Game& game, const std::vector<PayoffSpan>& spans,
                                       SolveResult& result, solve::Monitor& monitor) {
  const SolveOptions& options = monitor.options();
  const Refiner refiner(game, spans, result, monitor);
  const std::vector<Solution> starts = result.solutions;
  DistinctSolutions distinct(game);
  std::vector<Refinement> refinements;
  WhileMemoryLasts(monitor, [&] {
    for (size_t tries = 0, misses = 0; distinct.size() < options.equilibria; ++tries) {
      // Even with no time left, the first solution may prove to be sequential as it is.
      if (tries > 0 && monitor.Stopped()) return;
      monitor.equilibria = distinct.size();
      const bool warm = tries < starts.size();
      if (!warm && (refinements.empty() || ++misses > kSequentialPatience)) return;
      std::optional<Refined> found = refiner.Sequential(
          warm ? starts[tries].profile : Profile(), Mix(options.seed, tries), /*brief=*/tries > 0);
      if (!found || !distinct.Add(found->solution)) continue;
      if (refinements.empty()) ReplaceFirst(result, *found);
      refinements.push_back(std::move(found->refinement));
      misses = 0;
    }
  });
  result.stop = distinct.size() == options.equilibria ? SolveStop::kReached : monitor.reason();
  result.unsolved_subgame = false;
  if (refinements.empty()) {
    result.solutions.resize(1);
    refinements = Classify(game, spans, result, monitor);
    result.reached = false;
  } else {
    result.solutions = std::move(distinct).Take();
    result.reached = true;
    result.limited_by_rounding = false;
  }
  return refinements;
}

}  // namespace nearnash
