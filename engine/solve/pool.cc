#include "engine/solve/pool.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/base/threads.h"

namespace nearnash::solve {
namespace {

constexpr uint64_t kPaperHorizon = 1 << 18;
constexpr uint64_t kPaperSpacing = 2048;
constexpr uint64_t kFirstCheckpoint = 16;  // Reading a solver costs about as much as these.

// With this many terminals, reading the solvers would delay a stop noticeably. They are read more
// often on the way instead.
constexpr size_t kHugeTerminals = 1'000'000;
constexpr uint64_t kHugeSpacing = 256;

bool Huge(const SequenceForm& form) { return form.terminals() >= kHugeTerminals; }

// A forecast looks back over this much growth in the iterations, since gaps fall unevenly.
constexpr uint64_t kForecastGrowth = 4;
// The checkpoint at which the target is due comes a little late, and never very soon.
constexpr double kForecastMargin = 1.05;
constexpr double kLeastGrowth = 1.2;

// An iteration's time, in the scalar operations that a path's work is counted in.
constexpr double kFlopsPerProduct = 0.12;
constexpr double kFlopsPerSequence = 2;

// In a constant-sum game both solvers are sure to converge. DCFR is the faster in poker and dice,
// and PCFR+ elsewhere; the one that is behind after this many iterations retires.
constexpr uint64_t kHeatIterations = 64;
// Scoring a profile anew costs some twenty iterations. So until the target is met, or the caller
// asks for it, the best is offered only for progress reports, each time the iterations have
// doubled.
constexpr uint64_t kFirstOffer = 512;

const std::vector<Solver>& PoolSolvers(bool constant_sum) {
  static const std::vector<Solver> general = ParseSolvers("pdcfr+_alt_a1.5_w5,pcfr+_alt_w2");
  static const std::vector<Solver> opposed = ParseSolvers("dcfr,pcfr+_alt_w5");
  return constant_sum ? opposed : general;
}

const Measures& PoolMeasures() {
  static const Measures measures = {Measure::kGap, Measure::kCurrentGap};
  return measures;
}

// Brings the solvers to their next checkpoint, and returns how many of them to read there.
// Checkpoints at most double, so that a large game shows progress and an easy one ends soon.
size_t Advance(Learners& learners, size_t solvers, uint64_t& done, double growth, size_t threads,
               const Incumbent& best, Monitor& monitor) {
  monitor.stage = "pool";
  const bool huge = Huge(best.form());
  const auto more = static_cast<uint64_t>(static_cast<double>(done) *
                                          (std::clamp(growth, kLeastGrowth, 2.0) - 1));
  const uint64_t next =
      done + std::clamp<uint64_t>(more, kFirstCheckpoint, huge ? kHugeSpacing : kPaperSpacing);
  bool arrived = false;
  WithThreads(threads,
              [&] { arrived = learners.AdvanceTo(next, [&] { return monitor.Stopped(); }); });
  if (arrived) monitor.iterations += solvers * (next - std::exchange(done, next));
  if (arrived || !huge) return solvers;
  return best.empty() ? 1 : 0;
}

}  // namespace

void RunPaperPool(const Profile& start, size_t threads, Incumbent& best, Monitor& monitor) {
  std::vector<Solver> solvers = ParseSolvers("pool16");
  std::ranges::sort(solvers, {}, &Solver::name);  // Ties go to the first by name.
  const RowLayout layout({}, best.form().players());
  Learners learners(best.form(), solvers, kPaperHorizon, {}, start);
  double smallest = std::numeric_limits<double>::infinity();
  for (uint64_t done = 0; done < kPaperHorizon && !best.reached() && !monitor.Stopped();) {
    const size_t count =
        Advance(learners, solvers.size(), done, /*growth=*/2, threads, best, monitor);
    Profile selected;
    for (size_t k = 0; k < count; ++k) {
      Learners::Reading reading = learners.Read(k);
      const double bound = layout.Of(reading.row, Column::kC1)[0];
      if (bound < smallest) {
        smallest = bound;
        selected = std::move(reading.average);
      }
      if (Huge(best.form()) && monitor.Stopped()) break;
    }
    if (!selected.empty()) best.Offer(std::move(selected));
  }
}

LearnerPool::LearnerPool(const SequenceForm& form, bool constant_sum, const Profile& start,
                         size_t threads, Monitor& monitor)
    : monitor_(monitor),
      threads_(threads),
      constant_sum_(constant_sum),
      learners_(form, PoolSolvers(constant_sum), kHorizon, PoolMeasures(), start),
      layout_(PoolMeasures(), form.players()) {
  // Each player's gradient takes a product over the players at every terminal.
  auto work =
      kFlopsPerProduct * static_cast<double>(form.terminals() * form.players() * form.players());
  for (const auto& side : form.sides)
    work += kFlopsPerSequence * static_cast<double>(side.sequences());
  iteration_flops_ = work;
}

void LearnerPool::AdvanceTo(uint64_t iteration, Incumbent& best,
                            const std::function<bool()>& worthwhile) {
  while (done_ < std::min(iteration, kHorizon) && !best.reached() && !monitor_.Stopped() &&
         (!worthwhile || worthwhile())) {
    const uint64_t before = done_;
    const size_t count = Advance(learners_, running_.size(), done_,
                                 kForecastMargin * growth_needed_, threads_, best, monitor_);
    flops_ += iteration_flops_ * static_cast<double>(running_.size() * (done_ - before));
    std::vector<double> own;
    for (size_t k = 0; k < count && !(k > 0 && Huge(best.form()) && monitor_.Stopped()); ++k)
      own.push_back(Read(running_[k], best));
    if (constant_sum_ && own.size() == 2 && done_ >= kHeatIterations) {
      const auto behind = running_.begin() + (own[0] <= own[1] ? 1 : 0);
      learners_.Retire(*behind);
      running_.erase(behind);
    }
    if (excess_ <= 1 || done_ >= std::max(kFirstOffer, 2 * offered_)) OfferBest(best);

    excesses_[done_] = excess_;
    const auto [then, earlier] = *excesses_.lower_bound(done_ / kForecastGrowth);
    growth_needed_ =
        GrowthNeeded(static_cast<double>(done_) / static_cast<double>(then), earlier, excess_);
  }
  OfferBest(best);
}

double LearnerPool::Read(size_t solver, Incumbent& best) {
  Learners::Reading reading = learners_.Read(solver);
  // Twins share a strategy only once it is offered, so the learners' own gains say little.
  if (best.has_twins()) {
    const double excess =
        std::min(best.Offer(std::move(reading.average)), best.Offer(std::move(reading.current)));
    excess_ = std::min(excess_, excess);
    return excess;
  }
  const auto gains = layout_.Of(reading.row, Column::kPlayerGain);
  const double average = best.Estimate({gains.begin(), gains.end()});
  const double current =
      best.Estimate(std::vector(gains.size(), layout_.Of(reading.row, Column::kCurrentGap)[0]));
  const double excess = std::min(average, current);
  if (excess < excess_) {
    excess_ = excess;
    unoffered_ = std::move(average <= current ? reading.average : reading.current);
  }
  return excess;
}

void LearnerPool::OfferBest(Incumbent& best) {
  if (unoffered_.empty()) return;
  best.Offer(std::exchange(unoffered_, {}));
  offered_ = done_;
}

}  // namespace nearnash::solve
