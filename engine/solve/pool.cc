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
constexpr double kFlopsPerProduct = 0.3;
constexpr double kFlopsPerSequence = 4;

// In a constant-sum game the first is sure to converge, and the second would only halve its speed.
std::vector<Solver> PoolSolvers(size_t count) {
  static const std::vector<Solver> solvers = ParseSolvers("pdcfr+_alt_a1.5_w5,pcfr+_alt_w2");
  return {solvers.begin(), solvers.begin() + static_cast<std::ptrdiff_t>(count)};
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
      solvers_(constant_sum ? 1 : 2),
      learners_(form, PoolSolvers(solvers_), kHorizon, {Measure::kCurrentGap}, start) {
  // Each player's gradient takes a product over the players at every terminal.
  auto work =
      kFlopsPerProduct * static_cast<double>(form.terminals() * form.players() * form.players());
  for (const auto& side : form.sides)
    work += kFlopsPerSequence * static_cast<double>(side.sequences());
  iteration_flops_ = static_cast<double>(solvers_) * work;
}

void LearnerPool::AdvanceTo(uint64_t iteration, Incumbent& best) {
  while (done_ < std::min(iteration, kHorizon) && !best.reached() && !monitor_.Stopped()) {
    const size_t count = Advance(learners_, solvers_, done_, kForecastMargin * growth_needed_,
                                 threads_, best, monitor_);
    double excess = excesses_.empty() ? INFINITY : excesses_.rbegin()->second;
    for (size_t k = 0; k < count; ++k) {
      Learners::Reading reading = learners_.Read(k);
      excess = std::min(excess, best.Offer(std::move(reading.average)));
      if (Huge(best.form()) && monitor_.Stopped()) break;
      excess = std::min(excess, best.Offer(std::move(reading.current)));
    }
    excesses_[done_] = excess;
    const auto [then, earlier] = *excesses_.lower_bound(done_ / kForecastGrowth);
    growth_needed_ =
        GrowthNeeded(static_cast<double>(done_) / static_cast<double>(then), earlier, excess);
  }
}

}  // namespace nearnash::solve
