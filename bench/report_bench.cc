// Reporting and exporting on results of the paper's shape: 16 solvers and 128 checkpoints.
#include <benchmark/benchmark.h>

#include <cmath>
#include <random>
#include <sstream>

#include "io/report/export.h"
#include "io/report/report.h"

namespace nearnash {
namespace {

constexpr size_t kCheckpoints = 128;

// The numbers are drawn, not solved for: only their amount matters here.
Results DrawnResults(size_t instances) {
  Results results{.grid = {.solvers = ParseSolvers("pool16"),
                           .checkpoints = SpaceCheckpoints(1 << 18, kCheckpoints, Spacing::kEven)},
                  .players = 2};
  for (size_t i = 0; i < instances; ++i) {
    results.grid.instances.push_back({"biased_leduc", "seed=" + std::to_string(i)});
    results.facts.push_back(
        {.payoff_ranges = {26, 26}, .stakes = {26, 26}, .in_payoff_units = true});
  }
  results.runs.resize(instances * results.grid.solvers.size(),
                      {.finished = true,
                       .checkpoints = kCheckpoints,
                       .cost = {.cpu_seconds = 1, .gradients = 1 << 19}});
  std::mt19937_64 random(0);
  for (const ColumnInfo& info : Columns()) {
    if (!results.grid.measures.Has(info.measure)) continue;
    const double scale = info.measure == Measure::kGap ? 1e-5 : 2e-5;
    std::vector<double>& values = results.columns[info.column];
    values.resize(results.runs.size() * kCheckpoints * (info.per_player ? results.players : 1));
    for (double& value : values) value = scale * (1 + std::ldexp(random() >> 11, -53));
  }
  return results;
}

template <class Write>
void Time(benchmark::State& state, Write write) {
  const Results results = DrawnResults(state.range(0));
  std::ostringstream out;
  for ([[maybe_unused]] auto pass : state) {
    out.str("");
    write(out, results);
  }
  state.SetItemsProcessed(state.iterations() * results.runs.size() * kCheckpoints);
  state.SetLabel("signature " + std::to_string(std::hash<std::string>()(out.str())));
}

void Reporting(benchmark::State& state, const char* names) {
  Time(state, [&](std::ostream& out, const Results& results) {
    const Report report(results);
    WriteTables(out, report.Tables(names), TableFormat::kJson, report.Fields());
  });
}

void Exporting(benchmark::State& state) {
  Time(state,
       [](std::ostream& out, const Results& results) { Export(out, results, "checkpoints"); });
}

void Sizes(benchmark::internal::Benchmark* sized) {
  sized->ArgName("instances")->Arg(64)->Arg(640)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(Reporting, overview, "")->Apply(Sizes);
BENCHMARK_CAPTURE(Reporting, all, "all")->Apply(Sizes);
BENCHMARK_CAPTURE(Reporting, figures, "ratios,curves,parameters,compute")->Apply(Sizes);
BENCHMARK(Exporting)->Apply(Sizes);

}  // namespace
}  // namespace nearnash
