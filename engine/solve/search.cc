#include "engine/solve/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <new>
#include <optional>
#include <utility>

#include "engine/base/threads.h"
#include "engine/game/treeplex.h"
#include "engine/path/start.h"
#include "engine/solve/follow.h"
#include "engine/solve/penalties.h"
#include "engine/solve/pivoting.h"
#include "engine/solve/pool.h"
#include "engine/solve/pure.h"
#include "engine/solve/restriction.h"

namespace nearnash::solve {
namespace {

using path::Equations;
using path::Heading;
using path::Pivoting;

// Each round gives every method more work than the last. Work is counted in steps, not seconds, so
// that the answer does not depend on the machine's load.
constexpr int kRounds = 12;
constexpr uint64_t kFirstIterations = 512;
// With fewer terminals, looking for symmetries costs more than they save.
constexpr size_t kMergeTerminals = 200;
// In a tree with more sequences, learning finds a start faster than the cold path does, and often
// the equilibrium itself.
constexpr size_t kPoolLeadsSequences = 100;
// In a matrix game with more actions, a round of learning costs less than two factorisations.
constexpr size_t kPoolLeadsActions = 600;
// With more sequences, the cold path is so long that it waits for the pool's fifth round.
constexpr size_t kLargeSequences = 4000;
constexpr int kLateColdRound = 4;
// Dearer steps are not spent on improving an answer that is already good enough.
constexpr double kCheapStepFlops = 1e7;
// Where steps are dearer, a path gets this many times the work that the pool has had, if that buys
// the steps that even a short path takes.
constexpr double kPathShare = 4;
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
constexpr double kLeastSoftness = 1e-11;  // Still well above the rounding of the gradients.
constexpr double kMostSoftness = 0.3;     // Any more would be a cold start.
// The user's start is softened by a tenth of its gap, so that the path stays beside it.
constexpr double kGapsPerSoftness = 10;

// An exploring search looks for a pure equilibrium on one try in this many.
constexpr double kTriesPerPure = 3;
// Its random profiles have odds of up to e^6 and a softness between e^-5 and e^-1, so that
// different draws lie near different equilibria.
constexpr double kLargestLogOdds = 6;
constexpr double kLeastLogSoftness = -5;
constexpr double kMostLogSoftness = -1;

// If this many rounds end with a gap so small that the digits of static pivots may have run out,
// dynamic ones take over.
constexpr int kDynamicRound = 3;
constexpr double kStaticDigits = 1e-7;
// The central path takes 10 to 45 steps in the games that we have.
constexpr double kUsualCentralSteps = 25;
constexpr size_t kMostCentralSteps = 100;
// Learners seldom come within a smaller share of the stakes sooner than a path does.
constexpr double kLeastLearnable = 1e-7;
constexpr uint64_t kTrialIterations = 64;  // Enough for a first forecast.
// The pool's operations, being vectorised, take this many times less time than a step's.
constexpr double kPoolSpeed = 2;
constexpr double kLeastFlopsPerTerminal = 100;  // Of a step, even with no fill at all.
// A restriction is used while it leaves at most a quarter of the terminals. Two or three passes
// mostly settle it.
constexpr size_t kRestrictedShrinkage = 4;
constexpr int kRestrictedPasses = 5;

size_t Sequences(const SequenceForm& form) {
  size_t sequences = 0;
  for (const auto& side : form.sides) sequences += side.sequences() - 1;
  return sequences;
}

// As in games of few moves and many types or actions, such as auctions. Their factors are dense
// enough for supernodes to pay, and their equilibria rest on few threats that a restriction would
// lose. Neither holds in deep trees. Smaller games take milliseconds anyway.
bool IsLargeAndDense(const SequenceForm& form) {
  constexpr size_t kFewestSequences = 600;
  constexpr size_t kFewestTerminalsPerSequence = 10;
  const size_t sequences = Sequences(form);
  return sequences > kFewestSequences &&
         form.terminals() >= kFewestTerminalsPerSequence * sequences;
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
        constant_sum_(Sequences(form_) > kPoolLeadsSequences && task.twins.empty() &&
                      IsConstantSum(form_)),
        pivoting_(constant_sum_ || IsLargeAndDense(form_) ? Pivoting::kStatic
                                                          : Pivoting::kDynamic) {}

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
    if (constant_sum_ && !task_.explore && start_.empty()) SolveConstantSum();
    Alternate();
    if (best_.reached() && !task_.explore && start_.empty()) best_.TryPure();
  }

 private:
  bool Done() { return best_.reached() || best_.exact() || monitor_.Stopped(); }
  bool Auto() const { return task_.method == SolveMethod::kAuto; }

  // Sets the equations up when they are first needed. False if the game is too large for them.
  bool CanFollow() {
    if (task_.learn_only) return false;
    if (!std::exchange(equations_tried_, true) && Equations::Fits(form_)) {
      if (task_.whole) monitor_.stage = "path";
      equations_.emplace(
          form_, [this] { return monitor_.Stopped(); },
          path::EquationOptions{pivoting_, task_.twins});
      if (!equations_->usable()) equations_.reset();
    }
    if (!equations_ && !Auto()) monitor_.too_large = true;
    return equations_.has_value();
  }

  void TryShortcuts() {
    const bool usual = Auto() && start_.empty() && !task_.explore;
    if (usual || Movers(form_) <= 1 || (task_.explore && random_.Uniform(0, kTriesPerPure) < 1)) {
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
      Pool().AdvanceTo(kTrialIterations, best_);
      while (!Done() && pool_->iterations() < LearnerPool::kHorizon &&
             LearningIsQuicker(kUsualCentralSteps)) {
        pool_->AdvanceTo(pool_->iterations() + 1, best_);
      }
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
    const double before_setup =
        steps * kLeastFlopsPerTerminal * static_cast<double>(form_.terminals());
    const double needed = std::max(pool_->flops_needed(), pool_->flops() / 2) / kPoolSpeed;
    return needed < before_setup || !CanFollow() || needed < steps * equations_->step_flops();
  }

  void FollowCentral() {
    if (Done() || !CanFollow()) return;
    OnThreads([&] {
      FollowCentralPath(*equations_, ColdStart(*equations_, 1, random_), kMostCentralSteps, best_,
                        monitor_);
    });
    // Where it runs out of digits, a fresh start beside its answer has more.
    if (!best_.empty()) Warm(best_.profile(), Softness(0), Heading::kDownhill, kFewestSteps);
    if (!Done() && !IsMatrix(form_)) PivotDynamically();
  }

  // Solves the game on the sequences that the best profile suggests, and adds those that do better
  // against that answer, for as long as they leave the game far smaller.
  void SolveRestricted(int round) {
    if (!IsLargeAndDense(form_) || !task_.twins.empty() || Done()) return;
    const Profile guess = best_.profile();
    const double softness = Softness(round);
    double allowance = kPathShare * pool_->flops();
    Profile answer = guess;
    Support support;
    for (int pass = 0; pass < kRestrictedPasses && !Done(); ++pass) {
      const Support before = support;
      AddPromising(form_, answer, support);
      if (support == before) return;
      const Restriction restriction(form_, support);
      if (restriction.form().terminals() > form_.terminals() / kRestrictedShrinkage) return;
      Incumbent part(restriction.form(), task_.tolerances, {}, nullptr);
      part.Offer(restriction.Narrow(guess));
      allowance -= Searcher(task_, {}, part, monitor_).Finish(softness, round, allowance);
      answer = restriction.Widen(part.profile(), guess);
      best_.Offer(answer);
      if (!part.reached()) return;
    }
  }

  // One path from the best profile, within about that much work. Returns the work that it took.
  double Finish(double softness, int round, double allowance) {
    if (Movers(form_) <= 1) Offer(PureEquilibrium(form_, nullptr, monitor_));
    if (Done() || !CanFollow()) return 0;
    allowance_ = std::max(allowance, 0.0);
    if (constant_sum_) {
      FollowCentral();
    } else {
      Warm(best_.profile(), softness, Heading::kOnward, WarmSteps(round));
    }
    if (!equations_) return allowance;
    return static_cast<double>(equations_->factorisations()) * equations_->step_flops();
  }

  // The pool, the path from the best profile so far, and the path from new weights, in turn.
  void Alternate() {
    const size_t sequences = Sequences(form_);
    const bool pool_leads =
        Auto() && sequences > (IsMatrix(form_) ? kPoolLeadsActions : kPoolLeadsSequences);
    const int first_cold = !pool_leads ? 0 : sequences > kLargeSequences ? kLateColdRound : 1;
    const int first_pool = pool_leads ? 0 : kLatePoolRound;
    for (int round = 0; round < kRounds && !Done(); ++round) {
      if (Auto() && round >= first_pool) {
        Learn(round);
        if (!Done() && IsLargeAndDense(form_) && LooseTarget() && LearningIsQuicker(kWarmSteps))
          continue;
        SolveRestricted(round);
      }
      if (round >= kDynamicRound && best_.relative_gap() < kStaticDigits) PivotDynamically();
      if (!best_.empty() && !Done())
        Warm(best_.profile(), Softness(round), Heading::kOnward, WarmSteps(round));
      if (round >= first_cold) Cold(round);
    }
  }

  void PivotDynamically() {
    if (std::exchange(pivoting_, Pivoting::kDynamic) == Pivoting::kDynamic) return;
    equations_.reset();
    equations_tried_ = false;
  }

  LearnerPool& Pool() {
    if (!pool_) pool_.emplace(form_, constant_sum_, LearnersStart(), task_.threads, monitor_);
    return *pool_;
  }

  void Learn(int round) {
    Pool().AdvanceTo(kFirstIterations << round, best_);
    allowance_ = kPathShare * pool_->flops();
    // The pool stops as soon as it may. If that is close, a few steps reach the exact answer.
    if (!best_.reached() || best_.relative_gap() > kDefaultRelativeTarget) return;
    best_.Tidy();
    if (!best_.exact() && CanFollow() && equations_->step_flops() < kCheapStepFlops) {
      Follow(WarmStart(*equations_, best_.profile(), kLeastSoftness, random_), Heading::kDownhill,
             WarmSteps(0));
    }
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
    const double counted = std::min(static_cast<double>(Sequences(form_)), kMostCountedSequences);
    return Grown(kWarmSteps + kColdStepsPerSequence * counted, round);
  }

  double Softness(int round) const {
    return best_.relative_gap() * kSoftnessByRound[round % kSoftnessByRound.size()];
  }

  void FollowFromStart() {
    const size_t steps = task_.brief ? WarmSteps(0) : ColdSteps(0);
    Warm(start_, best_.relative_gap() / kGapsPerSoftness, Heading::kDownhill, steps);
    if (!task_.brief) Warm(start_, best_.relative_gap(), Heading::kOnward, steps);
  }

  void FollowFromAnywhere() {
    if (Sequences(form_) > kLargeSequences) return;
    const double softness = std::exp(random_.Uniform(kLeastLogSoftness, kMostLogSoftness));
    Warm(RandomProfile(), softness, Heading::kDownhill, ColdSteps(0));
  }

  // Where a factorisation is dear, cuts the steps down to a few times the pool's work so far, so
  // that neither method starves the other. False if too few are left to get anywhere.
  bool Afford(size_t& steps) const {
    if (!allowance_ || equations_->step_flops() < kCheapStepFlops) return true;
    steps = std::min(steps, static_cast<size_t>(*allowance_ / equations_->step_flops()));
    return steps >= kFewestSteps;
  }

  void Cold(int round) {
    size_t steps = ColdSteps(round);
    if (Done() || !CanFollow() || !Afford(steps)) return;
    const double spread = round == 0 && !task_.explore ? kFirstSpread : kLaterSpread;
    Follow(ColdStart(*equations_, spread, random_), Heading::kOnward, steps);
  }

  void Warm(const Profile& profile, double softness, Heading heading, size_t steps) {
    if (Done() || !CanFollow() || !Afford(steps)) return;
    softness = std::clamp(softness, kLeastSoftness, kMostSoftness);
    Follow(WarmStart(*equations_, profile, softness, random_), heading, steps);
  }

  void Follow(path::Point start, Heading heading, size_t steps) {
    OnThreads([&] { FollowPath(*equations_, std::move(start), heading, steps, best_, monitor_); });
  }

  // Only the supernodal factorisation uses threads, and an arena would slow a small game.
  void OnThreads(const std::function<void()>& follow) {
    monitor_.stage = task_.whole ? "path" : "subgames";
    pivoting_ == Pivoting::kStatic ? WithThreads(task_.threads, follow) : follow();
  }

  const SequenceForm& form_;
  const Task& task_;
  Profile start_;
  Incumbent& best_;
  Monitor& monitor_;
  Random random_;
  bool constant_sum_;  // Unless the game is so small that it makes no difference.
  Pivoting pivoting_;
  std::optional<double> allowance_;  // The work that a path may take, where steps are dear.
  bool equations_tried_ = false;
  std::optional<Equations> equations_;
  std::optional<LearnerPool> pool_;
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
  Incumbent best(form, task.tolerances, task.twins, task.whole ? &monitor : nullptr);
  const Profile first = start.empty() ? Profile() : Restrict(game, form, start);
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
