#include "engine/grid/spot_game.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/base/hash.h"
#include "engine/holdem/expand.h"
#include "engine/holdem/kept.h"
#include "engine/holdem/spot_learner.h"
#include "engine/holdem/suits.h"
#include "engine/learn/trajectory.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// A larger run is not saved, and starts again after an interruption: the copies on their way to the
// disk would leave room for a third as many runs at once.
constexpr uint64_t kMostSavedBytes = 128'000'000;
constexpr uint64_t kSavedCopies = 2;
// The best profile, the one that replaces it, and the one on its way to the disk.
constexpr uint64_t kPackedCopies = 3;
// An iteration's time for each number of the state, in the units of InstanceFacts::work, with two
// players and with three.
constexpr std::array<double, 2> kWorkByNumber = {0.5, 10};

// Only a flop is large enough for 16 bits to be worth their rounding.
holdem::LearnerOptions SpotLearning(const SpotGame& game, const Grid& grid) {
  return {.horizon = grid.iterations(),
          .narrow = game.spot.first_street() == holdem::kFlop && !game.options.keep_c1,
          .keep_c1 = game.options.keep_c1};
}

// Each member has a learner of its own, made when it is first needed.
class SpotMethod : public GridMethod {
 public:
  SpotMethod(const SpotGame& game, const Grid& grid, const std::vector<Solver>& members)
      : game_(game),
        options_(SpotLearning(game, grid)),
        members_(members),
        learners_(members.size()) {}

  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) override {
    const bool restored = iteration_ > 0;
    for (size_t m = 0; m < members_.size() && !restored; ++m) learners_[m] = NewLearner(m);
    while (iteration_ < iteration) {
      if (stop()) return false;
      ++iteration_;
      for (const auto& learner : learners_) {
        if (learner) learner->AdvanceTo(iteration_);
      }
    }
    return true;
  }
  uint64_t iteration() const override { return iteration_; }
  uint64_t gradients() const override { return iteration_ * game_.spot.players(); }
  double TakeBorrowedSeconds() override {
    double seconds = 0;
    for (const auto& learner : learners_) seconds += learner ? learner->TakeBorrowedSeconds() : 0;
    return seconds;
  }

  Checkpoint Read(RunIndex run, const RowLayout& layout) override {
    const holdem::SpotLearner& learner = *learners_[run.member];
    const holdem::Score found = learner.Read().value_or(holdem::Score());
    const Score score{found.values, found.gains};
    std::vector<double> row(layout.size(), NAN);
    const auto record = [&](Column column, const std::vector<double>& numbers) {
      if (layout.Has(column)) std::ranges::copy(numbers, layout.Of(row, column).begin());
    };
    record(Column::kC1, {options_.keep_c1 ? std::ranges::max(found.c1) : score.gap()});
    record(Column::kGap, {score.gap()});
    record(Column::kNashConv, {score.nashconv()});
    record(Column::kPlayerGain, score.gains);
    record(Column::kPlayerRegret, found.regret_bounds);
    record(Column::kPlayerCorrection, found.value_corrections);
    record(Column::kPlayerC1Term, found.comparator_terms);
    if (options_.keep_c1) record(Column::kRegretBound, {std::ranges::max(found.regret_bounds)});
    auto pack = [this, &learner, score](Iterate /*iterate*/) {
      std::vector<double> packed = score.values;
      packed.insert(packed.end(), score.gains.begin(), score.gains.end());
      AppendKept(game_.spot, learner.answer(), game_.options.kept_street, packed);
      return packed;
    };
    return {std::move(row), std::move(pack)};
  }

  // Read scored the whole profile exactly, before its later streets were dropped.
  Score Verify(RunIndex /*run*/, std::span<const double> packed) override {
    return UnpackSpot(game_.spot.players(), packed).score;
  }

  void Save(RunIndex run, std::vector<double>& state) const override {
    if (!learners_[run.member]) return;
    const std::vector<std::span<std::byte>> parts = Parts(*learners_[run.member]);
    const size_t size = SavedSize(parts), first = state.size();
    if (size * sizeof(double) > kMostSavedBytes) return;
    state.resize(first + size);
    std::byte* next = std::as_writable_bytes(std::span(state).subspan(first)).data();
    for (const std::span<std::byte> part : parts) next = std::ranges::copy(part, next).out;
  }

  bool Restore(RunIndex run, uint64_t iteration, std::span<const double> state) override {
    std::unique_ptr<holdem::SpotLearner> learner = NewLearner(run.member);
    const std::vector<std::span<std::byte>> parts = Parts(*learner);
    if (state.size() != SavedSize(parts)) return false;
    std::span<const std::byte> rest = std::as_bytes(state);
    for (const std::span<std::byte> part : parts) {
      std::ranges::copy(rest.first(part.size()), part.begin());
      rest = rest.subspan(part.size());
    }
    if (learner->iterations() != iteration) return false;
    learners_[run.member] = std::move(learner);
    iteration_ = iteration;
    return true;
  }

 private:
  std::unique_ptr<holdem::SpotLearner> NewLearner(size_t member) const {
    return std::make_unique<holdem::SpotLearner>(game_.spot, members_[member], options_);
  }

  static std::vector<std::span<std::byte>> Parts(holdem::SpotLearner& learner) {
    std::vector<std::span<std::byte>> parts = learner.State();
    parts.push_back(learner.answer().bytes());
    return parts;
  }

  // In doubles, which here only carry bytes.
  static size_t SavedSize(const std::vector<std::span<std::byte>>& parts) {
    size_t bytes = 0;
    for (const std::span<std::byte> part : parts) bytes += part.size();
    return (bytes + sizeof(double) - 1) / sizeof(double);
  }

  const SpotGame& game_;
  holdem::LearnerOptions options_;
  const std::vector<Solver>& members_;
  std::vector<std::unique_ptr<holdem::SpotLearner>> learners_;
  uint64_t iteration_ = 0;
};

std::vector<double> SpotPayoffRanges(const holdem::Tree& tree) {
  std::vector<double> lowest(tree.players), ranges(tree.players);
  for (size_t k = 0; k < tree.payoffs.size(); ++k) {
    lowest[k % tree.players] = std::min(lowest[k % tree.players], tree.payoffs[k]);
  }
  for (size_t k = 0; k < tree.payoffs.size(); ++k) {
    const size_t i = k % tree.players;
    ranges[i] = std::max(ranges[i], tree.payoffs[k] - lowest[i]);
  }
  return ranges;
}

}  // namespace

void CheckSpotGrid(const Grid& grid) {
  for (const Solver& solver : grid.solvers) holdem::CheckSolver(solver);
  for (size_t k = 0; k < kMeasureCount; ++k) {
    const auto measure = static_cast<Measure>(k);
    if (!grid.measures.Has(measure) || measure == Measure::kC1 || measure == Measure::kGap)
      continue;
    const bool by_terminal = measure == Measure::kC0 || measure == Measure::kC0Shifted ||
                             measure == Measure::kCMd || measure == Measure::kAligned ||
                             measure == Measure::kPinsker;
    throw InputError(fmt::format(
        "the measure '{}' needs {}, which a spot does not store; spots have gap and c1",
        Name(measure),
        by_terminal ? "a term for each terminal" : "the sums and strategies of an explicit tree"));
  }
}

bool MisweighsFlop(const holdem::Spot& spot, const SpotGridOptions& options) {
  return spot.first_street() == holdem::kFlop && options.weight > 1 && !RangesIgnoreSuits(spot);
}

uint64_t GridFingerprint(const holdem::Spot& spot, const SpotGridOptions& options) {
  return Mix(Mix(FingerprintWithLocks(spot), options.kept_street), options.keep_c1);
}

PackedSpot UnpackSpot(size_t players, std::span<const double> packed) {
  if (packed.size() < 2 * players) throw InputError("the stored profile does not fit the spot");
  const auto values = packed.first(players), gains = packed.subspan(players, players);
  return {{{values.begin(), values.end()}, {gains.begin(), gains.end()}},
          packed.subspan(2 * players)};
}

InstanceFacts SpotGame::Facts(const Grid& grid) const {
  CheckSpotGrid(grid);
  const size_t n = spot.players();
  InstanceFacts facts{.payoff_ranges = SpotPayoffRanges(spot.tree),
                      .stakes = {spot.tree.pots.begin(), spot.tree.pots.begin() + n},
                      .weight = options.weight,
                      .fingerprint = GridFingerprint(spot, options),
                      .terminals = static_cast<uint64_t>(MeasureSpot(spot).terminals),
                      .packed_size = 2 * n + KeptSize(spot, options.kept_street)};
  facts.shape = facts.fingerprint;
  for (const Trajectory& trajectory : Trajectories(grid.solvers)) {
    const holdem::Footprint one =
        FootprintOf(spot, grid.solvers[trajectory[0]], SpotLearning(*this, grid));
    const uint64_t saved = one.answer_bytes + one.state_bytes;
    const uint64_t bytes = one.peak_bytes + (saved <= kMostSavedBytes ? kSavedCopies * saved : 0) +
                           kPackedCopies * facts.packed_size * sizeof(double);
    facts.memory = std::max(facts.memory, trajectory.size() * bytes);
    facts.work = kWorkByNumber[n - 2] * static_cast<double>(one.numbers + 1);
  }
  return facts;
}

std::vector<Lanes> SpotGame::Prepare(Cohort& cohort, const std::vector<Solver>& members) const {
  std::vector<Lanes> lanes;
  lanes.reserve(cohort.games.size());
  for (size_t seat = 0; seat < cohort.games.size(); ++seat) {
    const auto& game = dynamic_cast<const SpotGame&>(*cohort.games[seat]);
    lanes.push_back(
        {{seat}, [&] { return std::make_unique<SpotMethod>(game, cohort.grid, members); }});
  }
  return lanes;
}

}  // namespace nearnash
