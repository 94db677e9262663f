#include "engine/solve/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <optional>
#include <utility>

#include "engine/game/treeplex.h"
#include "engine/solve/paths.h"
#include "engine/solve/penalties.h"
#include "engine/solve/pivoting.h"
#include "engine/solve/pool.h"
#include "engine/solve/pure.h"
#include "engine/solve/restriction.h"

namespace nearnash::solve {
namespace {

using path::Heading;
using path::Pivoting;

// Each round gives every method more work than the last. Work is counted in steps, not seconds, so
// that the answer does not depend on the machine's load.
constexpr int kRounds = 12;
constexpr uint64_t kFirstIterations = 512;
// In a tree with more sequences, learning finds a start faster than the cold path does, and often
// the equilibrium itself.
constexpr size_t kPoolLeadsSequences = 100;
// In a matrix game with more actions, a round of learning costs less than two factorisations.
constexpr size_t kPoolLeadsActions = 600;
// With more sequences, the cold path is so long that it waits for the pool's fifth round.
constexpr size_t kLargeSequences = 4000;
constexpr int kLateColdRound = 4;
// Where steps are dearer than this, a path gets this many times the work that the pool has had, if
// that buys the steps that even a short path takes. Restricted games always get that share.
constexpr double kCheapStepFlops = 1e7;
constexpr double kPathShare = 32;
constexpr size_t kFewestSteps = 40;
// A small game's pool waits for two cold paths, since one of them nearly always succeeds.
constexpr int kLatePoolRound = 2;

// Most warm paths end within this many steps. A cold path takes a few more for each sequence, but
// beyond some size a fresh path is a better use of them. Each round allows half as many again.
constexpr double kWarmSteps = 100;
constexpr double kColdStepsPerSequence = 4;
constexpr double kMostCountedSequences = 200;
constexpr double kStepsGrowth = 1.5;
// Of the cold path's weights: nearly equal ones give the shortest paths, and widely spread ones
// give different paths.
constexpr double kFirstSpread = 1.6;
constexpr double kLaterSpread = 4;

// A warm start mixes this share of an interior profile into its own. The larger it is, the further
// its path may stray, and the smaller, the sharper its turns. So the rounds try these multiples of
// the best relative gap in turn.
constexpr std::array kSoftnessByRound = {1.0, 10.0, 0.1};
// The user's start is softened by a tenth of its gap, so that the path stays beside it.
constexpr double kGapsPerSoftness = 10;
// One that is only mended gets this many times its gap, which gave the shortest paths.
constexpr double kMendingSoftness = 10;

// An exploring search looks for a pure equilibrium on one try in this many.
constexpr double kTriesPerPure = 3;
// Its random profiles have odds of up to e^6 and a softness between e^-5 and e^-1, so that
// different draws lie near different equilibria.
constexpr double kLargestLogOdds = 6;
constexpr double kLeastLogSoftness = -5;
constexpr double kMostLogSoftness = -1;

// With more sequences, static pivots are faster: in a tree, and in a matrix game. If this many
// rounds end with a gap so small that their digits may have run out, dynamic ones take over.
constexpr size_t kStaticSequences = 10;
constexpr size_t kStaticActions = 300;
constexpr int kDynamicRound = 3;
constexpr double kStaticDigits = 1e-7;
constexpr double kUsualCentralSteps = 25;
// Learners seldom come within a smaller share of the stakes sooner than a path does.
constexpr double kLeastLearnable = 1e-7;
// Their early rate understates them, so they first get the work of this many steps.
constexpr double kTrialSteps = 15;
constexpr double kLeastFlopsPerEntry = 40;  // Of a step, even with little fill.

// With fewer sequences, the whole game is solved as soon as a few restricted ones.
constexpr size_t kRestrictedSequences = 300;
// The pool shows which actions matter long before it settles their odds. A restricted game keeps
// the actions that lose at most a few times what the pool's profile does, and more join as needed.
constexpr uint64_t kFirstRestriction = 128;
constexpr double kNearlyBest = 8;
// A central path starts afresh each time, so there it pays to learn longer and keep more.
constexpr uint64_t kCentralRestriction = 256;
constexpr double kCentralNearlyBest = 32;
// It is used while it leaves a quarter of the terminals, or half where the factors are dense.
constexpr size_t kSparseShrinkage = 4;
constexpr size_t kDenseShrinkage = 2;

size_t Sequences(const SequenceForm& form) {
  size_t sequences = 0;
  for (const auto& side : form.sides) sequences += side.sequences() - 1;
  return sequences;
}

// Whether no player moves twice, as in an auction. There a restriction loses no threats.
bool EachMovesOnce(const SequenceForm& form) {
  return std::ranges::all_of(form.sides, [](const auto& side) {
    return std::ranges::all_of(side.infosets, [](const Infoset& own) { return own.parent == 0; });
  });
}

class Searcher {
 public:
  // `start` is by the form's sequences, and may be empty.
  Searcher(const Task& task, Profile start, Incumbent& best, Monitor& monitor)
      : form_(best.form()),
        task_(task),
        start_(std::move(start)),
        best_(best),
        monitor_(monitor),
        random_(task.seed),
        sequences_(Sequences(form_)),
        constant_sum_(sequences_ > kPoolLeadsSequences && task.twins.empty() &&
                      IsConstantSum(form_)),
        paths_(task, {FirstPivoting(), task.twins, constant_sum_}, best, random_, monitor) {}

  void Run() {
    if (task_.method == SolveMethod::kPool && Movers(form_) > 0) {
      if (!Done()) RunPaperPool(LearnersStart(), task_.threads, best_, monitor_);
      return;
    }
    TryShortcuts();
    if (Done()) return;
    if (!start_.empty()) FollowFromStart();
    if (task_.brief) return;
    if (task_.explore) FollowFromAnywhere();
    const bool usual = !task_.explore && start_.empty();
    if (constant_sum_ && usual) SolveConstantSum();
    if (Auto() && usual && !best_.empty()) SolveRestricted(0, kFewestSteps * LeastStepFlops());
    Alternate();
    if (best_.reached() && !constant_sum_) paths_.Polish();
    if (best_.reached() && usual) best_.TryPure();
  }

 private:
  bool Done() {
    return best_.reached() || best_.exact() || flops() >= task_.most_flops || monitor_.Stopped();
  }
  bool Auto() const { return task_.method == SolveMethod::kAuto; }
  Pivoting FirstPivoting() const {
    const bool large = sequences_ > (IsMatrix(form_) ? kStaticActions : kStaticSequences);
    return large || constant_sum_ ? Pivoting::kStatic : Pivoting::kDynamic;
  }
  double PoolFlops() const { return pool_ ? pool_->flops() : 0; }
  double flops() const { return PoolFlops() + paths_.flops() + restricted_flops_; }
  double LeastStepFlops() const { return kLeastFlopsPerEntry * path::Equations::Couplings(form_); }

  void TryShortcuts() {
    const bool usual = Auto() && start_.empty() && !task_.explore;
    // In a constant-sum tree, the responses would take as long as learning to a loose target does.
    const bool dear = constant_sum_ && !IsMatrix(form_) && LooseTarget();
    if ((usual && !dear) || Movers(form_) <= 1 ||
        (task_.explore && random_.Uniform(0, kTriesPerPure) < 1)) {
      Offer(PureEquilibrium(form_, task_.explore ? &random_ : nullptr, monitor_));
    }
    if (usual && !Done() && IsMatrix(form_)) Offer(ShortPivotingPath(form_, monitor_));
  }

  void Offer(std::optional<SequenceWeights> weights) {
    if (weights) best_.Offer(*std::move(weights));
  }

  // Learns for as long as that promises to be quicker than the central path, whose work is known.
  void SolveConstantSum() {
    if (Auto() && LooseTarget()) {
      Pool().AdvanceTo(LearnerPool::kHorizon, best_, [&] {
        return pool_->flops() < kTrialSteps * LeastStepFlops() ||
               LearningIsQuicker(kUsualCentralSteps);
      });
    }
    if (Auto() && sequences_ > kPoolLeadsActions && EachMovesOnce(form_)) {
      Pool().AdvanceTo(kCentralRestriction, best_);
      SolveRestricted(0, task_.most_flops);
    }
    FollowCentral();
  }

  bool LooseTarget() const {
    return std::ranges::equal(
        task_.tolerances.gains, form_.sides,
        [](double gain, const auto& side) { return gain >= kLeastLearnable * side.span.width(); });
  }

  // Whether the pool is expected to reach the target in less time than so many steps take, and has
  // not already had that long. Even setting the equations up costs more than the first iterations.
  bool LearningIsQuicker(double steps) {
    const double needed = std::max(pool_->flops_needed(), pool_->flops() / 2);
    return needed < steps * LeastStepFlops() || !paths_.Possible() ||
           needed < steps * paths_.step_flops();
  }

  void FollowCentral() {
    paths_.Central();
    // Where it runs out of digits, a fresh start beside its answer has more.
    if (!best_.empty()) paths_.Warm(best_.profile(), Softness(0), Heading::kDownhill, kFewestSteps);
    if (!Done() && !IsMatrix(form_)) paths_.PivotDynamically();
  }

  // Solves the game on the sequences that the best profile suggests, and adds those that do better
  // against that answer, for as long as they leave the game far smaller.
  void SolveRestricted(int round, double allowance) {
    if (sequences_ <= kRestrictedSequences || !task_.twins.empty() || task_.learn_only || Done())
      return;
    // The central path is short, and a restricted tree would need several.
    if (constant_sum_ && !EachMovesOnce(form_)) return;
    const double limit = std::min(task_.most_flops, flops() + allowance);
    const Profile guess = best_.profile();
    Profile answer = guess;
    Support support;
    const double nearly = constant_sum_ ? kCentralNearlyBest : kNearlyBest;
    while (!Done() && flops() < limit && AddPromising(form_, answer, nearly, support)) {
      const Restriction restriction(form_, support);
      if (restriction.form().terminals() *
              (EachMovesOnce(form_) ? kDenseShrinkage : kSparseShrinkage) >
          form_.terminals())
        return;
      Incumbent part(restriction.form(), task_.tolerances, {}, nullptr);
      part.Offer(restriction.Narrow(guess));
      Task task = task_;
      task.most_flops = limit - flops();
      Searcher searcher(task, {}, part, monitor_);
      searcher.Finish(Softness(round), round);
      restricted_flops_ += searcher.flops() + LeastStepFlops();
      answer = restriction.Widen(part.profile(), guess);
      best_.Offer(answer);
      if (!part.reached()) return;
    }
  }

  // For a restricted game, whose best profile so far is a guess at the equilibrium.
  void Finish(double softness, int round) {
    if (Movers(form_) <= 1) Offer(PureEquilibrium(form_, nullptr, monitor_));
    if (constant_sum_) return FollowCentral();
    Warm(best_.profile(), softness, Heading::kOnward, WarmSteps(round));
    Alternate();
    if (best_.reached()) paths_.Polish();
  }

  // The pool, the path from the best profile so far, and the path from new weights, in turn.
  void Alternate() {
    const bool pool_leads =
        Auto() && sequences_ > (IsMatrix(form_) ? kPoolLeadsActions : kPoolLeadsSequences);
    const int first_cold = !pool_leads ? 0 : sequences_ > kLargeSequences ? kLateColdRound : 1;
    const int first_pool = pool_leads ? 0 : kLatePoolRound;
    for (uint64_t early = kFirstRestriction; pool_leads && early < kFirstIterations; early *= 2)
      Learn(early, 0);
    for (int round = 0; round < kRounds && !Done(); ++round) {
      if (Auto() && round >= first_pool && Learn(kFirstIterations << round, round)) continue;
      if (round >= kDynamicRound && best_.relative_gap() < kStaticDigits) paths_.PivotDynamically();
      if (!best_.empty())
        Warm(best_.profile(), Softness(round), Heading::kOnward, WarmSteps(round));
      if (round >= first_cold) Cold(round);
    }
  }

  LearnerPool& Pool() {
    if (!pool_) pool_.emplace(form_, constant_sum_, LearnersStart(), task_.threads, monitor_);
    return *pool_;
  }

  // Returns whether learning alone promises to reach the target before a path would.
  bool Learn(uint64_t iterations, int round) {
    if (Done()) return false;
    Pool().AdvanceTo(iterations, best_);
    SolveRestricted(round, kPathShare * pool_->flops());
    return !Done() && sequences_ > kPoolLeadsActions && LooseTarget() &&
           LearningIsQuicker(kWarmSteps);
  }

  Profile RandomProfile() {
    Profile profile;
    const double skew = random_.Uniform(0, kLargestLogOdds);
    for (const auto& side : form_.sides) {
      std::vector<double> weights(side.sequences());
      for (double& weight : weights) weight = std::exp(random_.Uniform(0, skew));
      profile.push_back(Normalised<double>(side.infosets, std::move(weights)));
    }
    return profile;
  }

  Profile LearnersStart() { return task_.explore ? RandomProfile() : start_; }

  static size_t Grown(double steps, int round) {
    return static_cast<size_t>(steps * std::pow(kStepsGrowth, round));
  }
  static size_t WarmSteps(int round) { return Grown(kWarmSteps, round); }
  size_t ColdSteps(int round) const {
    const double counted = std::min(static_cast<double>(sequences_), kMostCountedSequences);
    return Grown(kWarmSteps + kColdStepsPerSequence * counted, round);
  }

  double Softness(int round) const {
    return best_.relative_gap() * kSoftnessByRound[round % kSoftnessByRound.size()];
  }

  void FollowFromStart() {
    if (task_.mend)
      return Warm(start_, kMendingSoftness * best_.relative_gap(), Heading::kOnward, WarmSteps(0));
    const size_t steps = task_.brief ? WarmSteps(0) : ColdSteps(0);
    Warm(start_, best_.relative_gap() / kGapsPerSoftness, Heading::kDownhill, steps);
    if (!task_.brief) Warm(start_, best_.relative_gap(), Heading::kOnward, steps);
  }

  void FollowFromAnywhere() {
    if (sequences_ > kLargeSequences) return;
    const double softness = std::exp(random_.Uniform(kLeastLogSoftness, kMostLogSoftness));
    Warm(RandomProfile(), softness, Heading::kDownhill, ColdSteps(0));
  }

  // Where a factorisation is dear, cuts the steps down to a few times the pool's work so far, so
  // that neither method starves the other. False if too few are left to get anywhere.
  bool Afford(size_t& steps) {
    double allowance = task_.most_flops - flops();
    if (Done() || allowance < kFewestSteps * LeastStepFlops() || !paths_.Possible()) return false;
    if (pool_ && paths_.step_flops() >= kCheapStepFlops)
      allowance = std::min(allowance, kPathShare * pool_->flops());
    steps =
        static_cast<size_t>(std::min(static_cast<double>(steps), allowance / paths_.step_flops()));
    return steps >= kFewestSteps;
  }

  void Cold(int round) {
    const double spread = round == 0 && !task_.explore ? kFirstSpread : kLaterSpread;
    if (size_t steps = ColdSteps(round); Afford(steps)) paths_.Cold(spread, steps);
  }

  void Warm(const Profile& profile, double softness, Heading heading, size_t steps) {
    if (Afford(steps)) paths_.Warm(profile, softness, heading, steps);
  }

  const SequenceForm& form_;
  const Task& task_;
  Profile start_;
  Incumbent& best_;
  Monitor& monitor_;
  Random random_;
  size_t sequences_;
  bool constant_sum_;  // Unless the game is so small that it makes no difference.
  Paths paths_;
  std::optional<LearnerPool> pool_;
  double restricted_flops_ = 0;
};

// Symmetric parts are merged, unless that would lose the start. An exploring search keeps them on
// half of its tries, since only then can it find an asymmetric equilibrium.
SequenceForm Reduce(const Game& game, const Task& task, const Profile& start) {
  if (game.terminals() >= kMergeTerminals && task.twins.empty() &&
      !(task.explore && task.seed % 2 == 0)) {
    SequenceForm form = Compile(game, Symmetries::kMerge);
    if (start.empty() || Expand(game, form, Restrict(game, form, start)) == start) return form;
  }
  return Compile(game, Symmetries::kKeep);
}

// Lack of memory ends the search, but not before the best profile has been returned.
void Improve(Incumbent& best, const Task& task, const Profile& start, Monitor& monitor) {
  try {
    if (!start.empty()) best.Offer(start);
    if (!best.reached()) Searcher(task, start, best, monitor).Run();
  } catch (const std::bad_alloc&) {
    monitor.RanOutOfMemory();
  }
}

Profile SearchForm(const Game& game, const Task& task, const Profile& start, Monitor& monitor) {
  SequenceForm form = Reduce(game, task, start);
  for (size_t i = 0; i < form.players(); ++i) form.sides[i].span = task.spans[i];
  const Profile first = start.empty() ? Profile() : Restrict(game, form, start);
  Incumbent best(form, task.tolerances, task.twins, task.whole ? &monitor : nullptr);
  if (const std::optional<SequenceForm> mild = WithMildPenalties(form)) {
    Incumbent rough(*mild, task.tolerances, task.twins, nullptr);
    Improve(rough, task, first, monitor);
    if (!rough.empty()) {
      rough.Tidy();
      best.Offer(rough.profile());
      best.Tidy();
    }
  }
  if (!best.reached()) Improve(best, task, first, monitor);
  if (best.empty() && monitor.Stopped()) return {};
  if (!best.reached()) best.Offer(Ones(form));
  if (best.reached() || !monitor.Stopped()) best.Tidy();
  return Expand(game, form, best.profile());
}

}  // namespace

Profile Search(const Game& game, const Task& task, const Profile& start, Monitor& monitor) {
  ++monitor.subgames;
  try {
    return SearchForm(game, task, start, monitor);
  } catch (const std::bad_alloc&) {
    monitor.RanOutOfMemory();
    return {};
  }
}

}  // namespace nearnash::solve
