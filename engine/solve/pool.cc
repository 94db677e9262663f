#include "engine/solve/pool.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/threads.h"

namespace nearnash::solve {
namespace {

constexpr uint64_t kPaperHorizon = 1 << 18;
constexpr uint64_t kPaperSpacing = 2048;

const std::vector<Solver>& ScoutSolvers() {
  static const std::vector<Solver> solvers = ParseSolvers("pdcfr+_alt_a1.5_w5,pcfr+_alt_w2");
  return solvers;
}

// Checkpoints double at first, so that a large game shows progress and an easy one ends soon.
uint64_t NextCheckpoint(uint64_t done) {
  return done + std::clamp<uint64_t>(done, 16, kPaperSpacing);
}

// Returns false if the search stopped on the way.
bool Advance(Learners& learners, size_t solvers, uint64_t& done, size_t threads, Monitor& monitor) {
  monitor.stage = "pool";
  const uint64_t next = NextCheckpoint(done);
  bool arrived = false;
  WithThreads(threads,
              [&] { arrived = learners.AdvanceTo(next, [&] { return monitor.Stopped(); }); });
  if (arrived) monitor.iterations += solvers * (next - std::exchange(done, next));
  return arrived;
}

}  // namespace

void RunPaperPool(const Profile& start, size_t threads, Incumbent& best, Monitor& monitor) {
  std::vector<Solver> solvers = ParseSolvers("pool16");
  std::ranges::sort(solvers, {}, &Solver::name);  // Ties go to the first by name.
  const RowLayout layout({}, best.form().players());
  Learners learners(best.form(), solvers, kPaperHorizon, {}, start);
  double smallest = std::numeric_limits<double>::infinity();
  for (uint64_t done = 0; done < kPaperHorizon && !best.reached() && !monitor.Stopped();) {
    Advance(learners, solvers.size(), done, threads, monitor);
    Profile selected;
    for (size_t k = 0; k < solvers.size(); ++k) {
      Learners::Reading reading = learners.Read(k);
      const double bound = layout.Of(reading.row, Column::kC1)[0];
      if (bound < smallest) {
        smallest = bound;
        selected = std::move(reading.average);
      }
    }
    if (!selected.empty()) best.Offer(std::move(selected));
  }
}

Scouts::Scouts(const SequenceForm& form, const Profile& start, size_t threads, Monitor& monitor)
    : monitor_(monitor),
      threads_(threads),
      learners_(form, ScoutSolvers(), kHorizon, {Measure::kCurrentGap}, start) {}

void Scouts::AdvanceTo(uint64_t iteration, Incumbent& best) {
  while (done_ < std::min(iteration, kHorizon) && !best.reached() && !monitor_.Stopped()) {
    Advance(learners_, ScoutSolvers().size(), done_, threads_, monitor_);
    for (size_t k = 0; k < ScoutSolvers().size(); ++k) {
      Learners::Reading reading = learners_.Read(k);
      best.Offer(std::move(reading.average));
      best.Offer(std::move(reading.current));
    }
  }
}

}  // namespace nearnash::solve
