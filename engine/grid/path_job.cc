#include "engine/grid/path_job.h"

#include <tbb/task_arena.h>

#include <cmath>

#include "engine/base/cpu_time.h"
#include "engine/grid/compiled_game.h"
#include "engine/solve/solve.h"
#include "kernels/targets.h"

namespace nearnash {

std::optional<double> RunPath(Session& session, Pair pair, const Game& game) {
  const double start = ThreadCpuSeconds();
  // One thread: the grid's other runs use the rest, and the thread's clock is then the whole cost.
  const SolveResult result =
      Solve(game, {.method = Method::kPath, .threads = 1, .stop = session.options.stop});
  // A search that was cut short may still meet its target, but with another profile.
  if (session.halted()) return std::nullopt;
  const auto& [profile, score] = result.solutions[0];

  std::vector<double> row(session.layout.size(), NAN);
  session.layout.Of(row, Column::kC1)[0] = score.gap();
  if (session.layout.Has(Column::kGap)) {
    session.layout.Of(row, Column::kGap)[0] = score.gap();
    session.layout.Of(row, Column::kNashConv)[0] = score.nashconv();
    std::ranges::copy(score.gains, session.layout.Of(row, Column::kPlayerGain).begin());
  }
  const std::vector<double> packed = Pack(game, profile);
  const Cost cost{.cpu_seconds = ThreadCpuSeconds() - start};
  session.sink.OnCheckpoint(
      {.pair = pair, .checkpoint = 0, .row = row, .cost = cost, .best_average = packed});
  session.sink.OnFinish({pair, 1, score, cost, CurrentSimdTarget().name});
  session.Report(Work(session.plan, pair.instance, {pair.solver}), 1);
  return score.gap();
}

}  // namespace nearnash
