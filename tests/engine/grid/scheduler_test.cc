#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "engine/base/threads.h"
#include "engine/families/builtin.h"
#include "engine/grid/shards.h"
#include "engine/learn/batch.h"
#include "engine/learn/trajectory.h"
#include "kernels/targets.h"
#include "nearnash/error.h"
#include "tests/support/every_solver.h"
#include "tests/support/memory_sink.h"
#include "tests/support/random_game.h"

namespace nearnash {
namespace {

using testing::MemorySink;
using testing::PreparedFor;

bool SameBits(const std::vector<double>& a, const std::vector<double>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0);
}

void CheckSame(const MemorySink::Run& got, const MemorySink::Run& want) {
  CHECK(got.finished);
  CHECK(std::ranges::equal(got.rows, want.rows, SameBits));
  CHECK(SameBits(got.best_average, want.best_average));
  CHECK(SameBits(got.best_current, want.best_current));
  CHECK(got.verified.gains == want.verified.gains);
  CHECK(got.cost.gradients == want.cost.gradients);
}

void CheckSame(const PreparedGrid& prepared, MemorySink& got, MemorySink& want) {
  for (size_t i = 0; i < prepared.facts.size(); ++i) {
    for (size_t s = 0; s < prepared.grid.solvers.size(); ++s)
      CheckSame(got.at({i, s}), want.at({i, s}));
  }
}

std::vector<Game> Family(const std::string& name, const std::string& params, int count) {
  std::vector<Game> games;
  games.reserve(count);
  for (int seed = 0; seed < count; ++seed)
    games.push_back(BuildBuiltin({name, params + "seed=" + std::to_string(seed)}));
  return games;
}

std::vector<Game> MixedGames() {
  std::vector<Game> games = Family("sheriff", "", 11);
  for (Game& game : Family("random_matrix", "actions=2x3x2;", 3)) games.push_back(std::move(game));
  games.push_back(testing::SymmetricGame(5, {.players = 3}, 2));
  return games;
}

Grid SmallGrid() {
  Grid grid{.solvers = testing::EverySolver(),
            .checkpoints = {1, 7, 40, 90},
            .measures = Measures::Parse("all")};
  for (Solver& solver : ParseSolvers("pcfr+_w1,pcfr+_w0,pcfr+_w3"))
    grid.solvers.push_back(std::move(solver));
  return grid;
}

TEST_CASE("a run's bits depend on neither the threads, its neighbours nor its fellow solvers") {
  const std::vector<Game> games = MixedGames();
  const PreparedGrid prepared = PreparedFor(games, SmallGrid());
  MemorySink one;
  MemorySink many;
  CHECK(RunGrid(prepared, one, {.threads = 1}));
  CHECK(RunGrid(prepared, many));
  CheckSame(prepared, many, one);
  for (const size_t i : {5, 9, 12}) {
    for (size_t s = 0; s < prepared.grid.solvers.size(); ++s) {
      INFO("instance ", i, ", ", prepared.grid.solvers[s].name);
      Grid grid = SmallGrid();
      grid.solvers = {prepared.grid.solvers[s]};
      // The last game keeps the rows as wide as they were.
      MemorySink alone;
      RunGrid(PreparedFor({games[i], games[12]}, grid), alone, {.wanted = {true, false}});
      CheckSame(alone.at({0, 0}), one.at({i, s}));
      CHECK(alone.at({1, 0}).rows.empty());
    }
  }
}

std::vector<double> StateAfter(const SequenceForm& form, const char* name, Spread spread,
                               size_t threads, uint64_t iterations = 5) {
  std::vector<double> state;
  WithThreads(threads, [&] {
    const std::vector<Solver> solver = ParseSolvers(name);
    const Measures all = Measures::Parse("all");
    const Arrangement arrangement =
        Arrange({&form}, spread, ExtrasFor(solver, all, form.players()));
    Batch batch(arrangement, solver, iterations, all);
    batch.AdvanceTo(iterations);
    batch.Save(0, 0, state);
  });
  return state;
}

TEST_CASE("large games give the same bits in every spread, on any threads, and on like targets") {
  // Dense tiles with long rows, and a tree with many short rows.
  for (const Instance& instance :
       {Instance{"random_matrix", "actions=130x600"}, Instance{"random_matrix", "actions=40x30x20"},
        Instance{"goofspiel", "seed=1"}}) {
    const SequenceForm form = Compile(BuildBuiltin(instance), Symmetries::kKeep);
    for (const char* solver : {"dprm+", "irprm+"}) {
      std::map<bool, std::vector<double>> by_fusing;
      for (const std::string& target : SimdTargets()) {
        INFO(instance.game, ":", instance.params, " ", std::string(solver), " on ", target);
        UseSimdTarget(target);
        const auto& want = by_fusing
                               .try_emplace(CurrentSimdTarget().fused,
                                            StateAfter(form, solver, Spread::kOneLane, 1))
                               .first->second;
        CHECK((StateAfter(form, solver, Spread::kInfosets, 0) == want));
        CHECK((StateAfter(form, solver, Spread::kOneLane, 0) == want));
      }
      UseSimdTarget(SimdTargets()[0]);
    }
  }
}

TEST_CASE("threads that share a tree flush denormals as one thread does") {
  const SequenceForm form = Compile(testing::ManyDeals(20'000));
  // Halving the regrets in each round takes them through the denormal range.
  CHECK((StateAfter(form, "dcfr_a0", Spread::kInfosets, 0, 1100) ==
         StateAfter(form, "dcfr_a0", Spread::kInfosets, 1, 1100)));
}

// Raises the stop flag after some checkpoints.
struct InterruptingSink : MemorySink {
  void OnCheckpoint(const CheckpointEvent& event) override {
    MemorySink::OnCheckpoint(event);
    if (--left <= 0) stop = true;
  }
  std::atomic<int> left = 0;
  std::atomic<bool> stop = false;
};

TEST_CASE("a grid that is stopped again and again ends with the same bits") {
  for (const bool stop_early : {false, true}) {
    Grid grid = SmallGrid();
    if (stop_early) grid.stop_at = 0.02;
    const PreparedGrid prepared = PreparedFor(MixedGames(), grid);
    MemorySink whole;
    RunGrid(prepared, whole);

    InterruptingSink cut;
    SchedulerOptions options{.wanted = std::vector<bool>(prepared.pairs(), true),
                             .stop = &cut.stop};
    int calls = 0;
    for (bool done = false; !done; ++calls) {
      REQUIRE(calls < 500);
      cut.left = 150;
      cut.stop = false;
      options.threads = 1 + calls % 2;
      done = RunGrid(prepared, cut, options);
      for (size_t p = 0; p < prepared.pairs(); ++p) {
        MemorySink::Run& run = cut.at({p / grid.solvers.size(), p % grid.solvers.size()});
        options.wanted[p] = !run.finished;
        // Lost and damaged states cost only time.
        if (calls == 2 && p % 3 == 0) run.state.resize(p % 2 == 0 ? 0 : run.state.size() / 2);
      }
    }
    CHECK(calls > 3);
    CheckSame(prepared, cut, whole);
  }
}

TEST_CASE("stop_at ends each instance at the first checkpoint that any solver certifies") {
  Grid grid{.solvers = ParseSolvers("pool16"),
            .checkpoints = SpaceCheckpoints(2000, 20, Spacing::kLog)};
  const std::vector<Game> games = Family("sheriff", "", 9);
  MemorySink full;
  RunGrid(PreparedFor(games, grid), full);
  grid.stop_at = 1e-4;
  MemorySink stopped;
  CHECK(RunGrid(PreparedFor(games, grid), stopped));

  const RowLayout layout(grid.measures, 2);
  std::set<size_t> lengths;
  for (size_t i = 0; i < games.size(); ++i) {
    size_t length = grid.checkpoints.size();
    for (size_t s = 0; s < 16; ++s) {
      const auto& rows = full.at({i, s}).rows;
      const auto first = std::ranges::find_if(
          rows, [&](const auto& row) { return layout.Of(row, Column::kC1)[0] <= 1e-4; });
      length = std::min<size_t>(length, first - rows.begin() + 1);
    }
    lengths.insert(length);
    for (size_t s = 0; s < 16; ++s) {
      full.at({i, s}).rows.resize(length);
      CHECK(stopped.at({i, s}).rows == full.at({i, s}).rows);
    }
  }
  CHECK(lengths.size() > 1);
}

TEST_CASE(
    "the best average is the one with the smallest C1, and is verified on the game as given") {
  const Game game = BuildBuiltin({"biased_leduc", "seed=3"});
  MemorySink sink;
  RunGrid(PreparedFor({game}, {.solvers = ParseSolvers("pcfr+,path"),
                               .checkpoints = SpaceCheckpoints(300, 30, Spacing::kEven)}),
          sink);
  const RowLayout layout(Measures::Default(), 2);
  for (const size_t s : {0, 1}) {
    const MemorySink::Run& run = sink.at({0, s});
    const auto best = std::ranges::min(
        run.rows, {}, [&](const auto& row) { return layout.Of(row, Column::kC1)[0]; });
    CHECK(run.verified.gains == ScoreProfile(game, Unpack(game, run.best_average)).gains);
    CHECK(std::abs(run.verified.gap() - layout.Of(best, Column::kGap)[0]) < 1e-14);
  }
  CHECK(sink.at({0, 1}).rows.size() == 1);
  CHECK(sink.at({0, 1}).verified.gap() < 1e-7);
}

TEST_CASE("a sink's failure ends the grid") {
  struct FullDisk : MemorySink {
    void OnFinish(const FinishEvent& /*event*/) override { throw std::runtime_error("full"); }
  } sink;
  CHECK_THROWS_WITH(RunGrid(PreparedFor(MixedGames(), SmallGrid()), sink), "full");
}

TEST_CASE("shards are even, and keep vectors and trajectories whole") {
  const PreparedGrid prepared = PreparedFor(
      Family("sheriff", "", 64), {.solvers = ParseSolvers("pool16"), .checkpoints = {100}});
  const std::vector<uint32_t> shard = AssignShards(prepared, 5);
  std::vector<double> costs(5);
  for (size_t i = 0; i < 64; ++i) {
    for (const Trajectory& trajectory : Trajectories(prepared.grid.solvers)) {
      for (const size_t s : trajectory)
        CHECK(shard[i * 16 + s] == shard[i / 8 * 8 * 16 + trajectory[0]]);
      costs[shard[i * 16 + trajectory[0]]] +=
          RelativeCost(prepared.grid.solvers[trajectory[0]], trajectory.size());
    }
  }
  CHECK(std::ranges::max(costs) < 1.2 * std::ranges::min(costs));
}

TEST_CASE("checkpoints are distinct and end at the horizon") {
  CHECK(SpaceCheckpoints(10, 4, Spacing::kEven) == std::vector<uint64_t>{2, 5, 7, 10});
  CHECK(SpaceCheckpoints(1000, 4, Spacing::kLog) == std::vector<uint64_t>{1, 10, 100, 1000});
  CHECK(SpaceCheckpoints(5, 5, Spacing::kLog) == std::vector<uint64_t>{1, 2, 3, 4, 5});
  CHECK_THROWS_AS(SpaceCheckpoints(3, 4, Spacing::kEven), InputError);
}

}  // namespace
}  // namespace nearnash
