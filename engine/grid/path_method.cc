// The barrier path, which goes to its answer in one step.
#include <algorithm>
#include <cmath>
#include <new>

#include "engine/game/rounding.h"
#include "engine/grid/tree_game.h"
#include "nearnash/solve.h"

namespace nearnash {
namespace {

class PathMethod : public GridMethod {
 public:
  PathMethod(const Cohort& cohort, size_t seat)
      : game_(TreeGame::At(cohort, seat).game), stop_(cohort.stop) {}

  bool AdvanceTo(uint64_t /*iteration*/, const std::function<bool()>& stop) override {
    // One thread: the grid's other runs use the rest, and the thread's clock is then the whole
    // cost.
    SolveResult result = Solve(game_, {.method = SolveMethod::kPath, .threads = 1, .stop = stop_});
    if (result.stop == SolveStop::kOutOfMemory) throw std::bad_alloc();
    solution_ = std::move(result.solutions[0]);
    // A search that was cut short may still meet its target, but with another profile.
    return !stop();
  }

  Checkpoint Read(RunIndex /*run*/, const RowLayout& layout) override {
    const Score& score = solution_.score;
    double bound = score.gap();
    for (const GainBounds& gain : BoundGains(game_, solution_.profile)) {
      bound = std::max(bound, gain.high);
    }
    std::vector<double> row(layout.size(), NAN);
    layout.Of(row, Column::kC1)[0] = bound;
    if (layout.Has(Column::kGap)) {
      layout.Of(row, Column::kGap)[0] = score.gap();
      layout.Of(row, Column::kNashConv)[0] = score.nashconv();
      std::ranges::copy(score.gains, layout.Of(row, Column::kPlayerGain).begin());
    }
    return {std::move(row), [this](Iterate /*iterate*/) { return Pack(game_, solution_.profile); }};
  }
  Score Verify(RunIndex /*run*/, std::span<const double> /*packed*/) override {
    return solution_.score;
  }

 private:
  const Game& game_;
  const std::atomic<bool>* stop_;
  Solution solution_;
};

std::vector<Lanes> PreparePaths(Cohort& cohort, const std::vector<Solver>& /*members*/) {
  std::vector<Lanes> lanes;
  lanes.reserve(cohort.games.size());
  for (size_t seat = 0; seat < cohort.games.size(); ++seat) {
    lanes.push_back(
        {{seat}, [&cohort, seat] { return std::make_unique<PathMethod>(cohort, seat); }});
  }
  return lanes;
}

}  // namespace

extern const TreeMethod kPathMethod = {.prepare = PreparePaths};

}  // namespace nearnash
