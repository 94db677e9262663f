// Whole iterations of each solver, in run-iterations a second.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/workload.h"
#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/learn/batch.h"
#include "engine/learn/sampler.h"

namespace nearnash::bench {
namespace {

constexpr uint64_t kHorizon = uint64_t{1} << 40;

// Built-in rules, written again in the rule language. Each has its twin's signature.
const UserRules& TextRules() {
  static const UserRules rules = [] {
    UserRules all;
    const auto add = [&](const char* name, const std::string& text) {
      AddRule(all, name, "state R;" + text, name);
    };
    add("text-rm+", "average t; R = max(R + r, 0); play R");
    add("text-pcfr+", "R = max(R + r, 0); play max(R + r, 0)");
    add("text-dcfr", "q = R + r; play max(q, 0); R = q * if(q > 0, t^1.5 / (t^1.5 + 1), 0.5)");
    add("text-pdcfr+", "average t^5; R = t^1.5 / (t^1.5 + 1) * max(R + r, 0); play max(R + r, 0)");
    return all;
  }();
  return rules;
}

std::string SignatureOf(const RunMeans& means) {
  uint64_t hash = 0;
  for (const std::vector<double>& strategy : means.average) {
    for (const double probability : strategy) hash = MixReal(hash, probability);
  }
  for (const Balance& balance : means.balances) {
    for (const double part : {balance.regret, balance.correction, balance.comparator})
      hash = MixReal(hash, part);
  }
  return fmt::format("signature={:016x}", hash);
}

// A hash of the first run's average and the parts of its C1 after a fixed number of iterations. It
// is the same in every spread, and a change that is only a speed-up keeps it.
std::string Signature(const Arrangement& arrangement, const std::vector<Solver>& solver) {
  Batch batch(arrangement, solver, 64, {});
  batch.AdvanceTo(arrangement.forms[0]->terminals() > 100'000 ? 4 : 64);
  return SignatureOf(batch.Read(0, 0));
}

void Iterate(benchmark::State& state, const std::string& game, const std::string& name,
             Spread spread, size_t threads) {
  WithThreads(threads, [&] {
    const std::vector<Solver> solver = ParseSolvers(name, TextRules());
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

void Sample(benchmark::State& state, const char* name, const char* solver) {
  const Game game = BuildBuiltin(ParseBuiltin(name));
  const SequenceForm form = Compile(game, Symmetries::kKeep);
  Sampler sampler(game, form, *ParseSolver(solver).sampling);
  constexpr int kBurst = 1000;
  sampler.AdvanceTo(kBurst);
  state.SetLabel(SignatureOf(sampler.Read()));
  while (state.KeepRunningBatch(kBurst)) sampler.AdvanceTo(sampler.iteration() + kBurst);
  state.SetItemsProcessed(state.iterations());
}

// The checkpoints of a vector of runs, with C1 and those further measures.
void Checkpoint(benchmark::State& state, const char* names) {
  const std::vector<Solver> solver = ParseSolvers("pcfr+");
  const Measures measures = Measures::Parse(names);
  const Arrangement arrangement = ArrangeWorkload("biased_leduc", Spread::kRuns, solver);
  Batch batch(arrangement, solver, kHorizon, measures);
  batch.AdvanceTo(1000);
  const RowLayout layout(measures, 2);
  std::vector<double> row(layout.size());
  for ([[maybe_unused]] auto step : state)
    Certify(*arrangement.forms[0], batch.Audit(0, 0), layout, row);
  state.SetItemsProcessed(state.iterations());
}

const bool kSolversRegistered = [] {
  for (const char* names : {"c1", "c0", "gap", "c0_shifted"}) {
    benchmark::RegisterBenchmark(fmt::format("cost/checkpoint/{}", names).c_str(), Checkpoint,
                                 names)
        ->Unit(benchmark::kMicrosecond);
  }
  for (const SolverFamily& family : SolverFamilies()) {
    if (!family.rule) continue;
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
  for (const std::string rule : {"rm+", "pcfr+", "dcfr", "pdcfr+"}) {
    for (const Spread spread : kSpreads) Add("biased_leduc", "text-" + rule, spread);
    for (const char* game : {"liars_dice:sides=6", "leduc:ranks=13"}) {
      for (const std::string& name : {rule, "text-" + rule}) Add(game, name, Spread::kInfosets);
    }
  }
  for (const char* game : {"leduc", "liars_dice:sides=6"}) {
    for (const char* solver : {"mccfr-es", "mccfr-os"}) {
      benchmark::RegisterBenchmark(fmt::format("sampling/{}/{}", game, solver).c_str(), Sample,
                                   game, solver)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  Add("leduc:players=3", "dprm+", Spread::kInfosets);
  for (const Spread spread : kSpreads) Add("goofspiel", "dprm+", spread);
  return true;
}();

}  // namespace
}  // namespace nearnash::bench
