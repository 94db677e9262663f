#include "engine/holdem/spot_learner.h"

#include <fmt/core.h>

#include <boost/random/gamma_distribution.hpp>
#include <cmath>
#include <numbers>
#include <random>

#include "engine/holdem/walk.h"
#include "engine/learn/rule_language.h"
#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

// With narrow state, the largest payoff counts as this much. Half precision then has room for
// regrets 64 times as large, and tells those 10^10 times smaller from 0.
constexpr double kNarrowPayoff = 1024;

bool PassesOwnValue(const Solver& solver) {
  return solver.dynamics.rule->program && solver.dynamics.rule->program->passes_own_value();
}

// C1 needs the true values, so they go up the tree too where a rule passes others.
size_t CountChannels(const Solver& solver, const LearnerOptions& options) {
  return options.keep_c1 && PassesOwnValue(solver) ? 2 : 1;
}

AnswerFormat FormatFor(const Spot& spot, const Solver& solver, const LearnerOptions& options) {
  CheckSolver(solver);
  if (PassesOwnValue(solver) && !spot.locks.empty()) {
    throw InputError(
        fmt::format("solver '{}' passes up values of its own, which would ignore the spot's locks",
                    solver.name));
  }
  // A rule that starts from anything but 0 has a scale of its own, which 16 bits may not hold. So
  // may any rule from text.
  const bool scale_free = solver.dynamics.rule->start == nullptr && !solver.dynamics.rule->program;
  return {.suits = solver.start ? kNoMerging : Symmetries(spot),
          .narrow = options.narrow && scale_free};
}

// The arrays like the answer's that hold the strategies. Under simultaneous updates, the next ones
// must wait until everyone has seen the present ones.
size_t CountPlays(const Solver& solver) {
  if (!solver.dynamics.alternating) return 2;
  return solver.dynamics.rule->plays_regrets && !solver.start ? 0 : 1;
}

uint64_t HeldBytes(const Spot& spot, const Storage& storage) {
  return storage.bytes() + CompletedBytes(spot, storage.runouts());
}

// The part of the state that is not an array.
struct Counters {
  uint64_t iterations = 0;
  Weights weights;
  std::array<double, kMaxSeats> mean_values{};
};

}  // namespace

class SpotLearner::Run final : public Walker<float> {
 public:
  Run(const Spot& given, const Solver& solver, const LearnerOptions& options)
      : spot(given),
        answer(spot, FormatFor(spot, solver, options)),
        solver_(solver),
        rule_(*solver.dynamics.rule),
        horizon_(options.horizon),
        storage_(answer.storage()),
        channels_(CountChannels(solver, options)),
        walk_(spot, storage_, MakeForests(spot), channels_),
        states_(rule_.states * storage_.bytes()),
        plays_(CountPlays(solver)),
        mean_regrets_(options.keep_c1 ? storage_.numbers() : 0) {
    for (Numbers& play : plays_) play.resize(storage_.bytes());
    for (size_t p = 0; p < spot.players(); ++p) {
      const double largest = std::max(LargestPayoff(spot.tree, p), spot.tree.pots[p]);
      units_[p] = answer.format().narrow ? kNarrowPayoff / largest : 1 / spot.tree.pots[p];
    }
    Start();
  }

  // Each pass averages the player who moved last, whose reach it has at hand. With two players who
  // alternate, each one's regrets are then against the very strategies that the other averages.
  void Iterate() {
    const uint64_t t = ++counters.iterations;
    const uint64_t horizon = std::max(horizon_, t);  // Past its end, a schedule stands still.
    counters.weights.Advance(solver_.weights, t, horizon);
    const double share = counters.weights.weight / counters.weights.total;
    // Multiples of the golden section cover the unit interval evenly over any stretch of time.
    const double dither = std::fmod(static_cast<double>(t) * std::numbers::phi, 1) - 0.5;
    averaging_ = {static_cast<float>(1 - share), static_cast<float>(share),
                  static_cast<float>(dither)};
    solver_.dynamics.SetCoefficients(t, horizon, coefficients_);

    const std::array<double, kMaxSeats> values = Round(false);
    for (size_t p = 0; p < spot.players(); ++p) {
      counters.mean_values[p] += share * (values[p] - counters.mean_values[p]);
    }
    if (rule_.looks_ahead) Round(true);
    CheckWeights(rule_, faults_, t);
  }

  std::optional<Score> Read(const std::function<bool()>& stop) const {
    const float* regrets = mean_regrets_.empty() ? nullptr : mean_regrets_.data();
    return ScoreAnswer(spot, answer, {regrets, units_, counters.mean_values}, stop);
  }

  double TakeBorrowedSeconds() { return walk_.TakeBorrowedSeconds(); }

  std::vector<std::span<std::byte>> State() {
    std::vector<std::span<std::byte>> parts = {std::as_writable_bytes(std::span(&counters, 1)),
                                               states_};
    if (!plays_.empty()) parts.emplace_back(plays_.front());
    if (!mean_regrets_.empty()) parts.push_back(std::as_writable_bytes(std::span(mean_regrets_)));
    return parts;
  }

  void Descend(const Runout& runout, size_t player, const Decision& decision, const float* reach,
               Rows<float> actions) override {
    const auto [shape, number, byte] = storage_.Find(runout, decision.node);
    const bool averages = !looking_ahead_ && (player + 1) % spot.players() == mover_;
    holdem::Descend(shape, Play() + byte, reach, actions,
                    averages ? answer.bytes().data() + byte : nullptr, averaging_);
  }

  void Ascend(const Runout& runout, const Decision& decision, size_t channel, Rows<float> actions,
              float* parent) override {
    const auto [shape, number, byte] = storage_.Find(runout, decision.node);
    const bool keeps_regrets = !looking_ahead_ && !mean_regrets_.empty() && channel == 0;
    const Lesson lesson{.rule = &rule_,
                        .looking_ahead = looking_ahead_,
                        .coefficients = coefficients_.data(),
                        .play = Play() + byte,
                        .next_play = plays_.empty() ? nullptr : NextPlay() + byte,
                        .states = states_.data() + byte,
                        .state_stride = storage_.bytes(),
                        .mean_regrets = keeps_regrets ? mean_regrets_.data() + number : nullptr,
                        .averaging = averaging_};
    if (rule_.program) {
      const std::vector<uint8_t>& sizes = runout.slots[mover_].sizes;
      const auto hands = static_cast<size_t>(std::ranges::find(sizes, 0) - sizes.begin());
      LearnByText(shape, lesson, {channel + 1 == channels_, hands, &faults_}, actions, parent);
    } else {
      Learn(shape, lesson, actions, parent);
    }
    Relock(runout, decision.node, NextPlay());
  }

  const Spot& spot;
  Answer answer;
  Counters counters;

 private:
  std::byte* Play() { return plays_.empty() ? states_.data() : plays_.front().data(); }
  std::byte* NextPlay() { return plays_.empty() ? states_.data() : plays_.back().data(); }

  // Returns the payoff that each player met.
  std::array<double, kMaxSeats> Round(bool looking_ahead) {
    looking_ahead_ = looking_ahead;
    std::array<double, kMaxSeats> values{};
    for (mover_ = 0; mover_ < spot.players(); ++mover_) {
      values[mover_] = walk_.Run(mover_, *this, units_[mover_])[0] / units_[mover_];
    }
    std::ranges::reverse(plays_);
    return values;
  }

  // Makes the hands that a lock holds play it again, whatever the rule has made of them.
  void Relock(const Runout& runout, uint32_t node, std::byte* play) {
    const Lock* lock = spot.locks.empty() ? nullptr : spot.FindLock(node, runout.dealt);
    if (lock == nullptr) return;
    const Storage::Extent extent = storage_.Find(runout, node);
    const Shape shape = extent.shape;
    thread_local std::vector<float> weights;
    weights.resize(shape.size());
    ReadState(shape, play + extent.byte, weights.data());
    ForEachHeld(*lock, runout.slots[spot.tree.nodes[node].player],
                [&](size_t slot, const double* held) {
                  for (size_t a = 0; a < shape.actions; ++a) {
                    weights[shape.At(a, slot)] = static_cast<float>(held[a * lock->held.size()]);
                    if (!mean_regrets_.empty())
                      mean_regrets_[extent.number + shape.At(a, slot)] = 0;
                  }
                });
    WriteState(shape, weights.data(), play + extent.byte);
  }

  void Start() {
    // Boost's distribution, unlike the standard's, draws the same numbers on every platform.
    const DirichletStart start = solver_.start.value_or(DirichletStart{});
    std::mt19937_64 random(start.seed);
    boost::random::gamma_distribution<double> gamma(start.concentration);
    const auto draw = [&] { return solver_.start ? std::max(gamma(random), 1e-300) : 1; };
    storage_.ForEachDecision([&](const Runout& runout, uint32_t node) {
      if (solver_.start || rule_.start != nullptr || rule_.program)
        StartDecision(storage_.Find(runout, node), draw);
      Relock(runout, node, Play());
    });
    solver_.dynamics.SetCoefficients(1, horizon_, coefficients_);
    if (rule_.looks_ahead) Round(true);
  }

  template <class Draw>
  void StartDecision(const Storage::Extent& extent, const Draw& draw) {
    const Shape shape = extent.shape;
    // The first strategy, and then each state.
    std::vector<std::vector<double>> firsts(1 + rule_.states, std::vector<double>(shape.actions));
    std::vector<std::vector<float>> arrays(firsts.size(), std::vector<float>(shape.size()));
    for (size_t s = 0; s < shape.slots; ++s) {
      if (s == 0 || solver_.start) {
        std::ranges::generate(firsts[0], draw);
        const double total = std::accumulate(firsts[0].begin(), firsts[0].end(), 0.0);
        for (double& probability : firsts[0]) probability /= total;
        for (size_t k = 0; k < rule_.states; ++k) {
          firsts[1 + k] = firsts[0];
          solver_.dynamics.Start(k, horizon_, firsts[1 + k]);
        }
      }
      for (size_t k = 0; k < firsts.size(); ++k) {
        for (size_t a = 0; a < shape.actions; ++a)
          arrays[k][shape.At(a, s)] = static_cast<float>(firsts[k][a]);
      }
    }
    WriteState(shape, arrays[0].data(), Play() + extent.byte);
    for (size_t k = 0; k < rule_.states; ++k)
      WriteState(shape, arrays[1 + k].data(), states_.data() + k * storage_.bytes() + extent.byte);
  }

  Solver solver_;
  const Rule& rule_;
  uint64_t horizon_;
  const Storage& storage_;
  size_t channels_;
  Walk<float> walk_;
  std::array<double, kMaxSeats> units_{};  // What a payoff of 1 is to the rule.

  Numbers states_;              // The rule's arrays, each laid out as the answer is.
  std::vector<Numbers> plays_;  // See CountPlays. With none, the first state serves.
  std::vector<float, StreamedAllocator<float>> mean_regrets_;

  std::vector<double> coefficients_;
  Averaging averaging_;
  std::atomic<WeightFaults> faults_ = 0;
  size_t mover_ = 0;
  bool looking_ahead_ = false;
};

void CheckSolver(const Solver& solver) {
  if (solver.dynamics.rule == nullptr || solver.dynamics.rule->steers) {
    throw InputError(fmt::format(
        "solver '{}' needs a term for each terminal, and a hold'em spot stores none; try {}",
        solver.name, kDefaultSolver));
  }
}

Footprint FootprintOf(const Spot& spot, const Solver& solver, const LearnerOptions& options) {
  const Storage storage(spot, FormatFor(spot, solver, options));
  const size_t plays = CountPlays(solver), saved_plays = std::min<size_t>(plays, 1);
  const uint64_t state = sizeof(Counters) +
                         (solver.dynamics.rule->states + saved_plays) * storage.bytes() +
                         (options.keep_c1 ? storage.numbers() * sizeof(float) : 0);
  const uint64_t earlier = storage.bytes() <= kMostBytesKeptTwice ? storage.bytes() : 0;
  return {.format = storage.format(),
          .numbers = storage.numbers(),
          .answer_bytes = storage.bytes(),
          .state_bytes = state,
          .peak_bytes =
              HeldBytes(spot, storage) + earlier + state + (plays - saved_plays) * storage.bytes() +
              Walk<float>::Bytes(spot, MakeForests(spot), CountChannels(solver, options)) +
              ScoringBytes(spot, options.keep_c1)};
}

uint64_t BytesToScore(const Spot& spot, AnswerFormat format) {
  const bool unmerges = (format.suits & ~Symmetries(spot)) != 0;
  return HeldBytes(spot, Storage(spot, format)) + ScoringBytes(spot, false) +
         (unmerges ? HeldBytes(spot, Storage(spot, {})) : 0);
}

SpotLearner::SpotLearner(const Spot& spot, const Solver& solver, const LearnerOptions& options)
    : run_(std::make_unique<Run>(spot, solver, options)) {}

SpotLearner::~SpotLearner() = default;

bool SpotLearner::AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) {
  while (iterations() < iteration) {
    run_->Iterate();
    if (iterations() < iteration && stop && stop()) return false;
  }
  return true;
}

uint64_t SpotLearner::iterations() const { return run_->counters.iterations; }
const Spot& SpotLearner::spot() const { return run_->spot; }
double SpotLearner::TakeBorrowedSeconds() { return run_->TakeBorrowedSeconds(); }
Answer& SpotLearner::answer() { return run_->answer; }
const Answer& SpotLearner::answer() const { return run_->answer; }
std::vector<std::span<std::byte>> SpotLearner::State() { return run_->State(); }

std::optional<Score> SpotLearner::Read(const std::function<bool()>& stop) const {
  return run_->Read(stop);
}

}  // namespace nearnash::holdem
