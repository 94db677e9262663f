#include "engine/equilibria/sequential.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/game/stakes.h"
#include "engine/solve/backward.h"
#include "engine/solve/incumbent.h"

namespace nearnash {
namespace {

// Best responses off the path seldom settle later than this, if at all.
constexpr int kResponseSweeps = 6;
// A threat that needs one tremble to be an order rarer than another gets that in a quarter of the
// draws. A larger tree has too many threats for all of them to be so lucky.
constexpr int kTrembleDraws = 32;
constexpr size_t kMostNodesToDraw = 100;
// Each round follows paths from new starts, with half as many steps and iterations again. Work is
// counted in steps, so that the answer does not depend on the machine.
constexpr int kSequentialRounds = 12;
constexpr double kFirstSteps = 300;
constexpr double kFirstIterations = 2000;
constexpr double kRoundGrowth = 1.5;
constexpr double kBriefFlops = 5e9;  // A few seconds.
// With more sequences, a path from a learned start is so much shorter that the other starts wait
// for this many rounds. In a smaller game they are quicker than the learning.
constexpr Index kLearningLeads = 200;
constexpr int kRoundsOfLearning = 4;
// How much random play a warm start mixes in, by round. A hard start keeps the equilibrium that it
// is given where it can, and a soft one has the smoother path.
constexpr std::array kSoftness = {1e-3, 3e-2, 0.2};
// The same for learning. Of 1e-3 to 3e-2, this gave the shortest paths on random trees.
constexpr double kLearningSoftness = 1e-2;
// The regrets that learning begins with, as a share of the stakes: enough to stay near its start.
constexpr double kFirstRegrets = 0.1;
// Nearly equal weights give the shortest paths, and widely spread ones give different paths.
constexpr double kFirstSpread = 1.6;
constexpr double kLaterSpread = 6;
// Mu is the mean loss of an infoset as a share of the stakes. The end is tried from the first of
// these on. Past the second, rounding hides the slacks of the actions that are played.
constexpr double kEndMu = 1e-5;
constexpr double kLastMu = 1e-15;
// Near the end mu falls, and nothing changes more than this many times as fast.
constexpr double kFastestChange = 1.5;
constexpr double kRunawayMu = 100;  // Times the cold start's.
// Even if the tolerances are met sooner, the path goes this far, where the losses are mere
// rounding.
constexpr double kPolishedMu = 1e-10;
constexpr double kRoundingLoss = 1e-14;  // As a share of the stakes.
constexpr int kHighestRoot = 4;          // Of mu, in the series at a degenerate end.

class PieceSearch {
 public:
  PieceSearch(const Game& game, std::vector<double> tolerances, const SequentialTask& task,
              Random& random, solve::Monitor& monitor)
      : game_(game),
        tolerances_{std::move(tolerances)},
        task_(task),
        random_(random),
        monitor_(monitor) {}

  TremblingProfile Run(const Profile& start) && {
    if (!start.empty() && game_.nodes.size() <= kMostNodesToDraw) KeepOutcome(start);
    if (!(excess_ <= 1))
      Respond(start.empty() ? UniformProfile(game_) : start, EvenTrembles(game_),
              start.empty() ? 0 : kResponseSweeps);
    if (!(excess_ <= 1)) FollowPaths(start);
    if (!(excess_ <= 1) && mixed_) Offer(*std::move(mixed_));
    return std::move(best_);
  }

 private:
  Assessment Offer(TremblingProfile candidate) {
    Assessment assessment = NodeValues(game_, candidate.profile).Assess(candidate.trembles);
    std::vector<double> losses = assessment.LargestLosses();
    if (const double excess = tolerances_.Excess(losses);
        excess < excess_ || best_.profile.empty()) {
      best_ = std::move(candidate);
      excess_ = excess;
      losses_ = std::move(losses);
    }
    return assessment;
  }

  // Looks for trembles under which an equilibrium needs mending only off its path, which is all
  // that the first sweep changes.
  void KeepOutcome(const Profile& start) {
    Trembles trembles = EvenTrembles(game_);
    for (int draw = 0; draw < kTrembleDraws; ++draw) {
      Respond(start, trembles, 1);
      if (excess_ <= 1) return;
      for (std::vector<double>& orders : trembles.orders) {
        for (double& order : orders) order = std::floor(random_.Uniform(1, 3));
      }
    }
  }

  // Lets each infoset that loses too much by its own choice take its best one.
  void Respond(Profile profile, const Trembles& trembles, int sweeps) {
    for (bool changed = true; changed && sweeps-- >= 0;) {
      const Profile values = Offer({profile, trembles}).action_values;
      if (excess_ <= 1) return;
      changed = false;
      for (size_t i = 0; i < profile.size(); ++i) {
        for (const auto [parent, first, actions] : game_.players[i].infosets) {
          const auto own = std::span(values[i]).subspan(first, actions);
          const auto best = std::ranges::max_element(own);
          double loss = 0;
          for (Index a = 0; a < actions; ++a) loss += profile[i][first + a] * (*best - own[a]);
          if (loss <= tolerances_.gains[i] / 2) continue;
          for (Index a = 0; a < actions; ++a)
            profile[i][first + a] = own.begin() + a == best ? 1 : 0;
          changed = true;
        }
      }
    }
  }

  void FollowPaths(const Profile& start) {
    stakes_ = Stakes(game_);
    double widest = 1;  // Payoff range, in stakes.
    for (size_t i = 0; i < stakes_.size(); ++i) {
      if (stakes_[i] == 0) stakes_[i] = 1;
      widest = std::max(widest, game_.players[i].payoff_range() / stakes_[i]);
    }
    highest_mu_ = kRunawayMu * widest;
    AgentForm form(game_, stakes_, start.empty() ? Symmetries::kKeep : Symmetries::kMerge);
    if (!form.usable()) monitor_.too_large = true;
    if (!form.usable() || form.sequences() == 0) return;
    steps_left_ =
        task_.brief ? kBriefFlops / form.step_flops() : std::numeric_limits<double>::infinity();
    const bool large = form.sequences() > kLearningLeads;
    for (int round = 0; round < kSequentialRounds; ++round) {
      const double growth = std::pow(kRoundGrowth, round);
      const double spread = round == 0 && !start.empty() ? kFirstSpread : kLaterSpread;
      const double softness = kSoftness[round % kSoftness.size()];
      const auto draw = [&](const Profile& near) {
        Profile weights = near.empty() ? UniformProfile(game_) : near;
        for (std::vector<double>& strategy : weights) {
          for (double& weight : strategy) {
            const double random = std::pow(spread, random_.Uniform(-1, 1));
            weight = near.empty() ? random : weight + softness * random;
          }
        }
        return form.Join(weights);
      };
      if ((large || round > 0) && !Done()) {
        Follow(form, Learn(form, draw(start), kFirstIterations * growth), kLearningSoftness,
               kFirstSteps * growth);
      }
      if (large && round < kRoundsOfLearning) continue;
      if (!start.empty() && !Done()) Follow(form, draw(start), softness, kFirstSteps * growth);
      if (Done()) return;
      Follow(form, draw({}), widest, kFirstSteps * growth);
    }
  }

  // Predictive regret matching+ by agents who tremble, and who weigh their actions given their
  // infosets. The usual learners ignore what happens off the path, which is the point here.
  std::vector<double> Learn(AgentForm& form, std::vector<double> play, double iterations) {
    std::vector<double> logs(play.size());
    const auto normalise = [&](const Infoset& infoset) {
      const auto own = std::span(play).subspan(infoset.first, infoset.actions);
      const double total = std::accumulate(own.begin(), own.end(), 0.0);
      for (double& p : own) p = total > 0 ? p / total : 1.0 / infoset.actions;
    };
    std::ranges::for_each(form.infosets(), normalise);
    std::vector<double> average = play;
    std::vector<double> regrets = play;
    for (double& regret : regrets) regret *= kFirstRegrets;
    for (int t = 1; t <= iterations && !monitor_.Stopped(); ++t, ++monitor_.iterations) {
      for (size_t s = 0; s < logs.size(); ++s) logs[s] = std::log(play[s] + kLearningSoftness);
      form.NormaliseLogs(logs);
      const std::span<const double> values = form.Evaluate(logs);
      for (const Infoset& infoset : form.infosets()) {
        const Index end = infoset.first + infoset.actions;
        const double mean = std::inner_product(play.begin() + infoset.first, play.begin() + end,
                                               values.begin() + infoset.first, 0.0);
        for (Index s = infoset.first; s < end; ++s) {
          regrets[s] = std::max(0.0, regrets[s] + values[s] - mean);
          play[s] = std::max(0.0, regrets[s] + values[s] - mean);
        }
        normalise(infoset);
      }
      // Iteration t has a weight of about t^2.
      for (size_t s = 0; s < play.size(); ++s) average[s] += (play[s] - average[s]) * 3 / (t + 2);
    }
    for (double& p : average) p += kLearningSoftness;
    return average;
  }

  bool Done() { return excess_ <= 1 || steps_left_ <= 0 || monitor_.Stopped(); }
  bool Exact() const { return solve::Tolerances{stakes_}.Excess(losses_) <= kRoundingLoss; }

  void Follow(AgentForm& form, std::vector<double> weights, double margin, double steps) {
    path::Point start = AgentBarrier::Start(form, std::move(weights), margin, random_);
    ++monitor_.paths;
    AgentBarrier barrier(form, start);
    path::Follower follower(barrier, std::move(start), path::Heading::kOnward,
                            [this] { return monitor_.Stopped(); });
    const path::Iterate& here = follower.here();
    while (static_cast<double>(follower.factorisations()) < std::min(steps, steps_left_) &&
           follower.Advance() == path::PathStatus::kFollowing && here.point.mu < highest_mu_) {
      if (here.point.mu > kEndMu || !EndInSight(here)) continue;
      follower.SettleHere();
      OfferEnds(form, here);
      if (Exact() || here.point.mu < (excess_ <= 1 ? kPolishedMu : kLastMu)) break;
    }
    monitor_.factorisations += follower.factorisations();
    steps_left_ -= static_cast<double>(follower.factorisations());
  }

  static bool EndInSight(const path::Iterate& here) {
    return here.tangent.Largest() < -kFastestChange * here.tangent.mu;
  }

  void OfferEnds(const AgentForm& form, const path::Iterate& here) {
    for (int root = 1; root <= kHighestRoot && !Exact(); ++root) Offer(EndOfPath(form, here, root));
    // Failing that, the point itself is a consistent assessment with small losses.
    if (mixed_ && here.point.mu > mixed_mu_) return;
    mixed_ = {form.Split(here.point.x, 1), EvenTrembles(game_)};
    mixed_mu_ = here.point.mu;
  }

  const Game& game_;
  solve::Tolerances tolerances_;
  const SequentialTask& task_;
  Random& random_;
  solve::Monitor& monitor_;
  std::vector<double> stakes_;
  double highest_mu_ = 0;
  double steps_left_ = 0;
  TremblingProfile best_;
  std::vector<double> losses_;  // Of the best, by player.
  double excess_ = std::numeric_limits<double>::infinity();
  std::optional<TremblingProfile> mixed_;
  double mixed_mu_ = 0;
};

}  // namespace

// Beliefs in a subgame depend only on the trembles within it, so the pieces' trembles can be
// joined.
TremblingProfile SearchSequential(const Game& game, const Profile& start,
                                  const SequentialTask& task, solve::Monitor& monitor) {
  monitor.stage = "sequential";
  const std::vector<Subgame> subgames = FindSubgames(game);
  Pieces pieces(game, subgames);
  const std::vector<solve::Level> levels = solve::Levels(subgames);
  const size_t n = game.players.size();
  std::vector<double> values(subgames.size() * n);
  TremblingProfile whole{start.empty() ? UniformProfile(game) : start, EvenTrembles(game)};
  Random random(task.seed);
  Piece piece;
  const auto search = [&](Index k, double share) {
    solve::ExtractGame(game, pieces, k, values, piece);
    std::vector<double> tolerances = task.tolerances;
    for (double& tolerance : tolerances) tolerance *= share;
    Profile from(start.empty() && share > 0 ? 0 : n);
    for (Index i = 0; i < from.size(); ++i) pieces.Restrict(piece, i, whole.profile[i], from[i]);
    const TremblingProfile part =
        PieceSearch(piece.game, std::move(tolerances), task, random, monitor).Run(from);
    for (Index i = 0; i < n; ++i) {
      pieces.ForEachSequence(piece, i, [&](Index local, Index s) {
        whole.profile[i][s] = part.profile[i][local];
        whole.trembles.orders[i][s] = part.trembles.orders[i][local];
        whole.trembles.log_coefficients[i][s] = part.trembles.log_coefficients[i][local];
      });
    }
    std::ranges::copy(ScoreProfile(piece.game, part.profile).values, &values[k * n]);
  };
  // The losses add up along a play, which crosses one piece of each level, and any number of single
  // moves. Those can be made exact. Half of the tolerance is left for rounding.
  const double share = 0.5 / static_cast<double>(levels.size());
  for (const solve::Level& level : levels) {
    for (const Index k : level.games) {
      if (monitor.Stopped()) return whole;
      search(k, share);
    }
    for (const Index k : level.moves) {
      if (monitor.Stopped()) return whole;
      search(k, 0);
    }
  }
  return whole;
}

}  // namespace nearnash
