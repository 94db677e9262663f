// The data behind the figures that run over time.
#include "engine/analysis/curves.h"

#include <algorithm>

#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

void CurveRows(const Analysis& analysis, const RowSink& visit) {
  for (const Group& game : analysis.games) {
    const Sample sample = analysis.digest.SampleOf(game.members);
    for (const size_t solver : analysis.learners) {
      for (const Quantity& quantity : RecordedQuantities(analysis.grid.measures)) {
        const bool bound = std::ranges::all_of(sample, [&](const Readings* readings) {
          return IsBound(quantity.column, analysis.solver(solver), readings->players());
        });
        const std::vector<CurvePoint> curve = Curve(sample, solver, quantity);
        for (size_t k = 0; k < curve.size(); ++k) {
          const CurvePoint& at = curve[k];
          if (at.instances == 0) continue;
          visit({game.name, analysis.solver(solver).name, quantity.name, bound,
                 analysis.grid.checkpoints[k], at.gradients, at.instances, at.q25, at.median,
                 at.q75, at.seconds});
        }
      }
    }
  }
}

void ComputeRows(const Analysis& analysis, const RowSink& visit) {
  const auto iterates = [&](size_t solver) { return analysis.solver(solver).iterates; };
  for (const Group& game : analysis.games) {
    const Sample sample = analysis.digest.SampleOf(game.members);
    const auto add = [&](const std::string& name, const char* kind, Indices pool) {
      const bool steps = iterates(pool[0]);
      const bool knows_gap = !steps || analysis.Has(Measure::kGap);
      const bool certifies = analysis.selector.CanCertify(analysis.criterion, game.members, pool);
      const std::vector<ComputePoint> curve =
          ComputeCurve(analysis.selector, analysis.criterion, analysis.threshold, sample, pool);
      for (size_t k = 0; k < curve.size() && (steps || k == 0); ++k) {
        const ComputePoint& sum = curve[k];
        visit({game.name, name, kind, analysis.Iteration({pool[0], k}),
               steps ? Fraction(sum.gradients, sum.instances) : Cell(),
               Fraction(sum.seconds, sum.instances), sum.instances,
               knows_gap ? Fraction(sum.solved, sum.instances) : Cell(),
               certifies ? Fraction(sum.certified, sum.instances) : Cell()});
      }
    };
    for (const Group& pool : analysis.pools) {
      if (std::ranges::all_of(pool.members, iterates)) add(pool.name, "pool", pool.members);
    }
    for (const size_t& solver : analysis.solvers) {
      add(analysis.solver(solver).name, "solver", {&solver, 1});
    }
  }
}

}  // namespace

Table Curves(const Analysis& analysis) {
  return WithLateRows(
      {.title = "Median and quartiles over each game's instances",
       .notes = {"A per-player column gives its largest. Each row covers the runs that "
                 "reached its iteration."},
       .columns = {"game", "solver", "column", "bound", "iteration", "gradients", "instances",
                   Short("q25"), Short("median"), Short("q75"), Short("seconds")}},
      analysis, CurveRows);
}

Table Compute(const Analysis& analysis) {
  return WithLateRows(
      {.title = "Solved fraction against compute",
       .notes = {"Costs are means for one instance. A pool with the path is left out."},
       .columns = {"game", "pool", "kind", "iteration", "gradients", Short("cpu_seconds"),
                   "instances", Percent("solved_fraction"), Percent("certified_fraction")}},
      analysis, ComputeRows);
}

}  // namespace nearnash::reports::tables
