#include "engine/path/lu.h"

#include <SuiteSparse_config.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <new>

#include "engine/base/hash.h"
#include "engine/families/builtin.h"
#include "engine/path/start.h"
#include "kernels/targets.h"
#include "nearnash/game_builder.h"
#include "nearnash/solve.h"
#include "tests/support/random_game.h"

namespace nearnash::path {
namespace {

const StopCheck kNeverStop = [] { return false; };

// One infoset's Newton matrix, with a few couplings at random places in each row.
struct RandomSystem {
  explicit RandomSystem(Index actions) : size(actions + 1), infosets{{actions, 0, actions}} {
    for (Index s = 0; s < actions; ++s) {
      entries.insert(entries.end(), {{s, s}, {s, actions}, {actions, s}});
      for (Index k = 0; k < 4; ++k) entries.push_back({s, static_cast<Index>(Mix(s, k) % actions)});
    }
  }

  static double Value(size_t entry) { return static_cast<double>(Mix(7, entry) % 1000) - 499.5; }

  int Factor(Lu& lu, const StopCheck& stopped) const {
    std::ranges::fill(lu.values, 0);
    for (size_t e = 0; e < entries.size(); ++e) lu.values[lu.slots[e]] += Value(e);
    lu.leads = {0};
    return lu.Factor(stopped);
  }

  Index size;
  std::vector<Infoset> infosets;
  std::vector<Entry> entries;
};

int allocations_left = 0;

void* RationedMalloc(size_t bytes) { return allocations_left-- > 0 ? std::malloc(bytes) : nullptr; }

void SetSuiteSparseMalloc(void* (*allocate)(size_t)) {
#if SUITESPARSE_MAIN_VERSION >= 7
  SuiteSparse_config_malloc_func_set(allocate);
#else
  SuiteSparse_config.malloc_func = allocate;
#endif
}

// At a point beside a path, where the matrix is neither symmetric nor dominated by its diagonal.
void CheckStaticPivots(const Game& game, uint64_t seed) {
  const SequenceForm form = Compile(game);
  if (Movers(form) < 2) return;
  Equations dynamic(form, kNeverStop);
  Equations frontal(form, kNeverStop, {.pivoting = Pivoting::kStatic});
  Random random(seed);
  Point point = ColdStart(dynamic, 4, random);
  for (double& slack : point.z) slack /= 100;
  REQUIRE(frontal.Factor(point, kNeverStop) == dynamic.Factor(point, kNeverStop));
  Change expected, found;
  SequenceBarrier(dynamic, point).NewtonStep(point, point, expected);
  SequenceBarrier(frontal, point).NewtonStep(point, point, found);
  found.Add(-1, expected);
  CHECK(found.Largest() < 1e-7 * expected.Largest());
}

TEST_CASE("static pivots give the Newton step and the sign that dynamic ones do") {
  for (const std::string& target : SimdTargets()) {
    CAPTURE(target);
    UseSimdTarget(target);
    for (uint64_t seed = 0; seed < 40; ++seed) {
      CAPTURE(seed);
      const int most_actions = seed % 4 == 0 ? 20 : 4;
      CheckStaticPivots(testing::SymmetricGame(seed,
                                               {.players = 2 + seed % 3,
                                                .depth = most_actions > 4 ? 3 : 5,
                                                .most_actions = most_actions},
                                               2),
                        seed);
    }
    // The last has more pivots in a front than a panel holds.
    for (const std::string spec :
         {"leduc", "random_tree:depth=3,actions=17,signals=2", "random_matrix:actions=150x140"}) {
      CAPTURE(spec);
      CheckStaticPivots(BuildBuiltin(ParseBuiltin(spec)), 0);
    }
  }
  UseSimdTarget(SimdTargets()[0]);
}

// Each player knows its own type, and they take turns to stop the game.
Game StoppingGame(Index turns) {
  GameBuilder builder("", {"", ""});
  const std::vector<std::string_view> two(2);
  builder.Chance(
      builder.AddChanceInfoset("", std::vector<std::string_view>(4), std::vector(4, 0.25)));
  for (Index types = 0; types < 4; ++types) {
    for (Index turn = 0; turn < turns; ++turn) {
      const Index mover = turn % 2;
      if (types == 0 || types == 1U << mover) builder.AddInfoset(mover, "", two);
      builder.Decision(mover, (types >> mover) % 2 * turns / 2 + turn / 2);
      builder.Terminal(std::vector{static_cast<double>(Mix(types, turn) % 100), 1.0 * turn});
    }
    builder.Terminal(std::vector{0.0, 0.0});
  }
  return std::move(builder).Finish();
}

TEST_CASE("the work on a chain of moves is in proportion to its length") {
  const auto flops = [](Index turns) {
    const SequenceForm form = Compile(StoppingGame(turns));
    return Equations(form, kNeverStop, {.pivoting = Pivoting::kStatic}).step_flops();
  };
  CHECK(flops(1000) < 12 * flops(100));
}

TEST_CASE("lack of memory is never taken for a singular matrix") {
  const RandomSystem system(40);
  SetSuiteSparseMalloc(RationedMalloc);
  int failures = 0;
  for (int sign = 0; sign == 0; ++failures) {
    allocations_left = failures;
    try {
      sign = system.Factor(*SparseLu(system.size, system.infosets, system.entries), kNeverStop);
      CHECK(sign != 0);
    } catch (const std::bad_alloc&) {
      CHECK(allocations_left < 0);
    }
  }
  SetSuiteSparseMalloc(std::malloc);
  CHECK(failures > 10);
}

TEST_CASE("both factorisations solve, agree on the sign, and know a singular matrix") {
  for (const Index actions : {5, 60, 1100}) {  // The last has columns that go in panels.
    const RandomSystem system(actions);
    int product = 1;
    for (const auto make : {DenseLu, SparseLu}) {
      const auto lu = make(system.size, system.infosets, system.entries);
      product *= system.Factor(*lu, kNeverStop);
      std::vector<double> vector(system.size);
      for (size_t e = 0; e < system.entries.size(); ++e) {
        vector[system.entries[e].row] += RandomSystem::Value(e) * system.entries[e].column;
      }
      lu->Solve(vector);
      // KLU is allowed small pivots, which cost digits.
      for (Index k = 0; k < system.size; ++k) CHECK(std::abs(vector[k] - k) < 1e-4 * actions);
      std::ranges::fill(lu->values, 0);
      CHECK(lu->Factor(kNeverStop) == 0);
    }
    CHECK(product == 1);
  }
}

TEST_CASE("a long factorisation ends when it is stopped") {
  const RandomSystem system(20'000);  // Its factors would take minutes.
  const auto lu = SparseLu(system.size, system.infosets, system.entries);
  CHECK(system.Factor(*lu, [] { return true; }) == 0);
}

TEST_CASE("no factorisation outlives the search") {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const Game game = BuildBuiltin(ParseBuiltin("random_matrix:actions=800x800"));
  std::atomic<bool> stop = false;
  const auto before = threads();
  const SolveResult result = Solve(game, {.method = SolveMethod::kPath,
                                          .threads = 1,
                                          .stop = &stop,
                                          .progress = [&](const SolveProgress& progress) {
                                            stop = progress.work.factorisations > 0;
                                          }});
  CHECK(result.stop == SolveStop::kInterrupted);
  CHECK(threads() == before);
}

}  // namespace
}  // namespace nearnash::path
