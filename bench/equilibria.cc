// All, sequential and logit equilibria of sets of games, on one thread. Building the games is not
// timed.
#include "engine/equilibria/equilibria.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <string>

#include "engine/base/hash.h"
#include "engine/equilibria/qre.h"
#include "engine/families/builtin.h"

namespace nearnash {
namespace {

struct Traced {
  Profile profile;  // Empty if the search missed.
  double seconds;
  size_t factorisations;
};

Traced TraceSequential(const Game& game) {
  const EquilibriumResult result = FindEquilibria(game, {{.threads = 1}, /*sequential=*/true});
  return {result.reached ? result.solutions[0].profile : Profile(), result.seconds,
          result.work.factorisations};
}

Traced ListAll(const Game& game) {
  EquilibriumOptions options{{.threads = 1}};
  options.all = true;
  const EquilibriumResult result = FindEquilibria(game, options);
  return {result.listing->complete ? result.solutions.back().profile : Profile(), result.seconds,
          0};
}

Traced TraceToLambda100(const Game& game) {
  const QreResult result = Qre(game, {.lambdas = {100}});
  return {result.points.empty() ? Profile() : result.points[0].profile, result.seconds,
          result.factorisations};
}

// `pattern` may have a place for the seed.
void RegisterTraces(const std::string& name, Traced (*trace)(const Game&), const char* pattern,
                    int games) {
  const auto run = [=](benchmark::State& state) {
    double seconds = 0;
    uint64_t signature = 0;
    state.counters["missed"] = 0;
    while (state.KeepRunning()) {
      for (int seed = 0; seed < games; ++seed) {
        const Traced traced =
            trace(BuildBuiltin(ParseBuiltin(fmt::format(fmt::runtime(pattern), seed))));
        seconds += traced.seconds;
        state.counters["missed"] += traced.profile.empty() ? 1 : 0;
        state.counters["mean_factorisations"] += static_cast<double>(traced.factorisations) / games;
        for (const auto& strategy : traced.profile) {
          for (const double probability : strategy) signature = MixReal(signature, probability);
        }
      }
      state.SetIterationTime(seconds);
    }
    state.SetLabel(fmt::format("{} games, signature {:016x}", games, signature));
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool kTracesRegistered = [] {
  RegisterTraces("all/matrix_8x8", ListAll, "random_matrix:actions=8x8,seed={}", 100);
  RegisterTraces("all/matrix_14x14", ListAll, "random_matrix:actions=14x14,seed={}", 10);
  RegisterTraces("all/kuhn", ListAll, "kuhn", 1);
  RegisterTraces("sequential/leduc", TraceSequential, "leduc", 1);
  RegisterTraces("sequential/biased_leduc", TraceSequential, "biased_leduc:seed={}", 8);
  RegisterTraces("sequential/small_trees", TraceSequential,
                 "random_tree:depth=4,actions=2,signals=2,seed={}", 1000);
  RegisterTraces("sequential/large_trees", TraceSequential, "random_tree:depth=5,signals=3,seed={}",
                 8);
  RegisterTraces("qre/kuhn", TraceToLambda100, "kuhn", 1);
  RegisterTraces("qre/kuhn3", TraceToLambda100, "kuhn:players=3", 1);
  RegisterTraces("qre/leduc", TraceToLambda100, "leduc", 1);
  RegisterTraces("qre/matrix_10x10x10", TraceToLambda100, "random_matrix:actions=10x10x10,seed={}",
                 10);
  RegisterTraces("qre/matrix_50x50", TraceToLambda100, "random_matrix:actions=50x50,seed={}", 10);
  return true;
}();

}  // namespace
}  // namespace nearnash
