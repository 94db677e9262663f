// Whole iterations of each solver, in run-iterations a second.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/workload.h"
#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/learn/batch.h"

namespace nearnash::bench {
namespace {

constexpr uint64_t kHorizon = uint64_t{1} << 40;

// A hash of the first run's averages after a fixed number of iterations. It is the same in every
// spread, and a change that is only a speed-up keeps it.
std::string Signature(const Arrangement& arrangement, const std::vector<Solver>& solver) {
  Batch batch(arrangement, solver, 64, {});
  batch.AdvanceTo(arrangement.forms[0]->terminals() > 100'000 ? 4 : 64);
  const RunMeans means = batch.Read(0, 0);
  uint64_t hash = 0;
  for (const Profile* profile : {&means.average, &means.seen.values}) {
    for (const std::vector<double>& own : *profile) {
      for (const double value : own) hash = MixReal(hash, value);
    }
  }
  return fmt::format("signature={:016x}", hash);
}

void Iterate(benchmark::State& state, const std::string& game, const std::string& name,
             Spread spread, size_t threads) {
  WithThreads(threads, [&] {
    const std::vector<Solver> solver = ParseSolvers(name);
    const Arrangement arrangement = ArrangeWorkload(game, spread, solver);
    Batch batch(arrangement, solver, kHorizon, {});
    constexpr int kBurst = 16;
    while (state.KeepRunningBatch(kBurst)) batch.AdvanceTo(batch.iteration() + kBurst);
    state.SetItemsProcessed(state.iterations() * std::ssize(arrangement.forms));
    state.SetLabel(Signature(arrangement, solver));
  });
}

void Add(const std::string& game, std::string_view solver, Spread spread, size_t threads = 1) {
  const std::string name =
      fmt::format("solver/{}/{}/{}/threads:{}", game, solver, Name(spread), threads);
  auto* added = benchmark::RegisterBenchmark(name.c_str(), Iterate, game, std::string(solver),
                                             spread, threads);
  added->Unit(benchmark::kMicrosecond);
  if (threads > 1) added->UseRealTime();
}

// One run's checkpoint, with C1 and those further measures.
void Checkpoint(benchmark::State& state, const char* names) {
  const std::vector<Solver> solver = ParseSolvers("pcfr+");
  const Measures measures = Measures::Parse(names);
  const Arrangement arrangement = ArrangeWorkload("biased_leduc", Spread::kRuns, solver);
  Batch batch(arrangement, solver, kHorizon, measures);
  batch.AdvanceTo(1000);
  const RowLayout layout(measures, 2);
  std::vector<double> row(layout.size());
  for ([[maybe_unused]] auto step : state)
    Certify(*arrangement.forms[0], batch.Read(0, 0), layout, row);
  state.SetItemsProcessed(state.iterations());
}

const bool kRegistered = [] {
  for (const char* names : {"c1", "c0", "gap", "c0_shifted"}) {
    benchmark::RegisterBenchmark(fmt::format("cost/checkpoint/{}", names).c_str(), Checkpoint,
                                 names)
        ->Unit(benchmark::kMicrosecond);
  }
  for (const SolverFamily& family : SolverFamilies()) {
    if (family.defaults.empty()) continue;
    for (const Spread spread : kSpreads) Add("biased_leduc", family.name, spread);
  }
  for (const char* game :
       {"kuhn:players=3", "sheriff", "goofspiel", "centipede", "random_matrix:actions=3x3",
        "random_matrix:actions=100x100", "random_matrix:actions=10x10x10", "random_tree"}) {
    for (const Spread spread : kSpreads) Add(game, "pcfr+", spread);
  }
  for (const char* game : {"leduc:players=3", "random_matrix:actions=2000x2000"}) {
    Add(game, "pcfr+", Spread::kOneLane);
    for (const size_t threads : {1, 2}) Add(game, "pcfr+", Spread::kInfosets, threads);
  }
  Add("leduc:players=3", "dprm+", Spread::kInfosets);
  for (const Spread spread : kSpreads) Add("goofspiel", "dprm+", spread);
  return true;
}();

}  // namespace
}  // namespace nearnash::bench
