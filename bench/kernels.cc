// Each pass of an iteration alone, over both players of biased Leduc, beside the machine's limit.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/machine.h"
#include "bench/workload.h"
#include "kernels/passes.h"

namespace nearnash::bench {
namespace {

// Every probability is positive, so the steering skips no logarithm.
struct Arrays {
  explicit Arrays(const Layout& layout)
      : strategies(layout.by_sequence, 0.5),
        plans(strategies),
        played(strategies),
        regrets(strategies),
        plan_sums(strategies),
        moved_sums(strategies),
        value_sums(layout.by_infoset),
        joint(layout.by_term),
        rows(layout.by_row, 0.25) {}

  Learning learning() {
    static const Solver solver = ParseSolver("pcfr+");
    static constexpr Coefficients kNone{};
    return {solver.dynamics.rule.get(), kNone.data(), strategies.data(), regrets.data(),
            rows.data()};
  }

  Vectors strategies, plans, played, regrets, plan_sums, moved_sums, value_sums, joint, rows;
};

// Of both players, in vectors. Padding counts as waste, so these are the form's own sizes.
struct Sizes {
  double sequences = 0;
  double infosets = 0;
  double terms = 0;
  double coefficients = 0;  // Distinct ones.
  double indices = 0;       // The room that the terms' indices take.
};

struct Kernel {
  std::string_view name;
  void (*run)(const Layout&, size_t player, Arrays&);
  // Counted from the kernel's source. The players share one array of rows.
  Work (*work)(const Sizes&);
};

Part AllTiles(const Layout& layout, size_t i) {
  return {&layout, i, 0, layout.terms[i].tiles.size()};
}
Part AllStretches(const Layout& layout, size_t i) {
  return {&layout, i, 0, layout.trees[i].stretches.size()};
}

void RunGradient(const Layout& layout, size_t i, Arrays& a) {
  SumGradient(AllTiles(layout, i), a.plans.data(), a.rows.data(), {});
}

void RunSteering(const Layout& layout, size_t i, Arrays& a) {
  const Steering steering{a.plans.data(),
                          i == 0 ? a.plans.data() : a.played.data(),
                          a.plan_sums.data(),
                          i,
                          a.joint.data(),
                          1,
                          1e-6,
                          1e-18};
  SumSteering(AllTiles(layout, i), steering, a.rows.data());
}

void RunStrategies(const Layout& layout, size_t i, Arrays& a) {
  const Learning learning = a.learning();
  const WeightedSum values{a.value_sums.data(), 1};
  UpdateStrategies(AllStretches(layout, i), Phase::kLearn, learning, a.rows.data(), {&values, 1});
}

void RunPlans(const Layout& layout, size_t i, Arrays& a) {
  const PlanSum sum{a.plan_sums.data(), 1, 1};
  UpdatePlans(AllStretches(layout, i), a.strategies.data(), a.plans.data(), {&sum, 1});
}

const std::array<Kernel, 4> kKernels = {{
    {"gradient", RunGradient,
     [](const Sizes& n) {
       return Work{.multiplies = n.terms,
                   .read = n.sequences + n.coefficients + n.indices,
                   .written = n.sequences / 2};
     }},
    {"steering", RunSteering,
     [](const Sizes& n) {
       // A term: 3 for J and the row's sums, 3 for the ratio's two sides, 9 to reduce it, 8 for the
       // series and 2 to add it. What a step's lines share is left out.
       return Work{.multiplies = 16 * n.terms + 4 * n.sequences,
                   .others = 9 * n.terms + 3 * n.sequences,
                   .divisions = n.terms + n.sequences,
                   .read = 2.5 * n.sequences + 2 * n.coefficients + n.indices,
                   .written = n.terms + n.sequences / 2};
     }},
    {"strategies", RunStrategies,
     [](const Sizes& n) {
       return Work{.multiplies = 2 * n.sequences + 2 * n.infosets,
                   .others = 7 * n.sequences + n.infosets,
                   .divisions = n.infosets,
                   .read = n.sequences / 2,
                   .written = 2 * n.sequences + n.infosets};
     }},
    {"plans", RunPlans,
     [](const Sizes& n) {
       return Work{.multiplies = 3 * n.sequences, .read = n.sequences, .written = 2 * n.sequences};
     }},
}};

Sizes Count(const Arrangement& arrangement) {
  const Layout& layout = arrangement.layout;
  const SequenceForm& form = *arrangement.forms[0];
  Sizes sizes;
  for (size_t i = 0; i < form.players(); ++i) {
    sizes.sequences += static_cast<double>(form.sides[i].sequences());
    sizes.infosets += static_cast<double>(form.sides[i].infosets.size());
    sizes.terms += static_cast<double>(form.terminals());
    sizes.coefficients +=
        static_cast<double>(layout.terms[i].payoffs.size()) / static_cast<double>(layout.width);
  }
  sizes.indices =
      sizes.terms * 2 * sizeof(Offset) / static_cast<double>(sizeof(double) * layout.width);
  return sizes;
}

void TimeKernel(benchmark::State& state, const Kernel* kernel, Spread spread) {
  const Arrangement arrangement = ArrangeWorkload(
      "biased_leduc", spread, ParseSolvers(kernel->name == "steering" ? "dprm+" : "pcfr+"));
  const Layout& layout = arrangement.layout;
  Arrays arrays(layout);
  const FlushDenormals flush;
  for ([[maybe_unused]] auto step : state) {
    for (size_t i = 0; i < layout.trees.size(); ++i) kernel->run(layout, i, arrays);
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(arrangement.forms));
  if (spread != Spread::kRuns) return;
  const double limit = LimitSeconds(kernel->work(Count(arrangement)));
  state.counters["limit_us"] = limit * 1e6;
  // In a profile of the pool of 16 on biased Leduc, the other three tie.
  state.counters["hottest"] = kernel->name == "plans" ? 0 : 1;
  state.counters["share_of_limit"] =
      benchmark::Counter(limit, benchmark::Counter::kIsIterationInvariantRate);
}

// What the certificate's sums add to an iteration of PCFR+. A bare one keeps only the average.
void TimeSums(benchmark::State& state, bool sums) {
  const Arrangement arrangement = ArrangeWorkload("biased_leduc", Spread::kRuns, {});
  const Layout& layout = arrangement.layout;
  Arrays a(layout);
  const Learning learning = a.learning();
  const WeightedSum values{a.value_sums.data(), 1};
  const PlanSum played{a.plan_sums.data(), 1, 1};
  const PlanSum moved{a.moved_sums.data(), 1, 1};
  bool first = false;  // Of a pair of rounds.
  const FlushDenormals flush;
  for ([[maybe_unused]] auto step : state) {
    first = !first;
    for (const size_t i : {0, 1}) {
      RunGradient(layout, i, a);
      UpdateStrategies(AllStretches(layout, i), Phase::kLearn, learning, a.rows.data(),
                       WeightedSums(&values, sums ? 1 : 0));
      UpdatePlans(AllStretches(layout, i), a.strategies.data(), a.plans.data(),
                  {first ? &played : &moved, first || (sums && i == 0) ? 1U : 0U});
    }
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(arrangement.forms));
}
BENCHMARK_CAPTURE(TimeSums, , false)->Name("cost/iteration/bare")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(TimeSums, , true)
    ->Name("cost/iteration/with_sums")
    ->Unit(benchmark::kMicrosecond);

const bool kRegistered = [] {
  for (const Kernel& kernel : kKernels) {
    for (const Spread spread : kSpreads) {
      const std::string name = fmt::format("kernel/{}/{}", kernel.name, Name(spread));
      benchmark::RegisterBenchmark(name.c_str(), TimeKernel, &kernel, spread)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace nearnash::bench
