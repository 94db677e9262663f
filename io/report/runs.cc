// Tables with a row for each instance or run, and what the runs cost.
#include <fmt/format.h>

#include "engine/families/builtin.h"
#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

// An unfinished instance has no verdict, and neither has a gap or a bound that is not known.
Cell Verdict(const Outcome& outcome, double scaled, double threshold) {
  return outcome.finished && !std::isnan(scaled) ? Cell(scaled <= threshold) : Cell();
}

Cell Ratio(const Snapshot& at) { return at.above_rounding ? at.c1 / at.gap : Cell(); }

void SelectedRows(const Analysis& analysis, const RowSink& visit) {
  for (const size_t i : analysis.instances) {
    const Outcome outcome = analysis.Select(i, analysis.solvers);
    std::vector<Cell> row = {analysis.instance(i).game, analysis.instance(i).params,
                             outcome.finished};
    if (const auto point = outcome.point) {
      const Snapshot& at = analysis.digest.run(i, point->solver).selected;
      Append(row, {analysis.solver(point->solver).name, analysis.Iteration(*point), at.gap, at.c1,
                   at.c0, at.nashconv, analysis.OracleGap(i, analysis.solvers),
                   Verdict(outcome, outcome.gap, analysis.threshold),
                   Verdict(outcome, outcome.bound, analysis.threshold),
                   analysis.digest.run(i, point->solver).relative_gap});
      for (const double stakes : analysis.results.facts[i].stakes) row.emplace_back(stakes);
    }
    visit(std::move(row));
  }
}

void RunRows(const Analysis& analysis, const RowSink& visit) {
  for (const size_t i : analysis.instances) {
    for (const size_t& solver : analysis.solvers) {
      const RunDigest& run = analysis.digest.run(i, solver);
      std::vector<Cell> row = {analysis.instance(i).game, analysis.instance(i).params,
                               analysis.solver(solver).name, run.finished};
      if (const auto best = analysis.Select(i, {&solver, 1}).point) {
        Append(row, {analysis.Iteration(*best), run.selected.gap, run.selected.c1,
                     Ratio(run.selected), run.oracle_gap, run.last.gap, run.last.c1,
                     Ratio(run.last), run.last.c0, run.last_c_md, run.cost.cpu_seconds});
      }
      visit(std::move(row));
    }
  }
}

std::vector<Cell> CostRow(const Analysis& analysis, const Group& game, const Group& pool) {
  size_t runs = 0;
  double seconds = 0;
  uint64_t iterations = 0;
  Cost learning;  // Of the runs that have iterations to divide by.
  for (const size_t instance : game.members) {
    for (const size_t solver : pool.members) {
      const RunDigest& run = analysis.digest.run(instance, solver);
      if (!run.finished || run.checkpoints == 0) continue;
      ++runs;
      seconds += run.cost.cpu_seconds;
      const auto reached = analysis.Iteration({solver, run.checkpoints - 1});
      if (!reached) continue;
      iterations += *reached;
      learning.cpu_seconds += run.cost.cpu_seconds;
      learning.gradients += run.cost.gradients;
    }
  }
  return {game.name,
          pool.name,
          runs,
          runs > 0 ? seconds : Cell(),
          Fraction(seconds, runs),
          Fraction(1e6 * learning.cpu_seconds, iterations),
          iterations > 0 ? learning.gradients : Cell(),
          Fraction(learning.gradients, iterations)};
}

void CostRows(const Analysis& analysis, const RowSink& visit) {
  for (const Group& game : analysis.games) {
    for (const size_t s : analysis.solvers)
      visit(CostRow(analysis, game, {analysis.solver(s).name, {s}}));
    for (const Group& pool : analysis.pools) visit(CostRow(analysis, game, pool));
  }
}

}  // namespace

Table Selected(const Analysis& analysis) {
  Table table{
      .title = fmt::format("The profile selected by rule {}", Info(analysis.criterion).name),
      .columns = {"game", "params", "finished", "solver", "iteration", Short("gap"), Short("c1"),
                  Short("c0"), Short("nashconv"), Short("oracle_gap"), "solved", "certified",
                  Short("relative_gap")}};
  for (size_t i = 1; i <= analysis.results.players; ++i) {
    table.columns.emplace_back(fmt::format("stakes_{}", i), Digits::kThree);
  }
  if (analysis.digest.completion().finished < analysis.digest.completion().runs) {
    table.notes.emplace_back("An unfinished instance shows its best so far.");
  }
  return WithLateRows(std::move(table), analysis, SelectedRows);
}

Table Runs(const Analysis& analysis) {
  return WithLateRows(
      {.title = "Each run: its selected checkpoint, its best gap and its last checkpoint",
       .notes = {"A ratio is C1 over the gap."},
       .columns = {"game", "params", "solver", "finished", "iteration", Short("gap"), Short("c1"),
                   Short("ratio"), Short("best_gap"), Short("last_gap"), Short("last_c1"),
                   Short("last_ratio"), Short("last_c0"), Short("last_c_md"),
                   Short("cpu_seconds")}},
      analysis, RunRows);
}

Table Costs(const Analysis& analysis) {
  return WithLateRows(
      {.title = fmt::format("Cost of the finished runs, recording {}",
                            analysis.grid.measures.ToString()),
       .notes = {"A solver's time is what it takes alone, and a pool's is the sum of its solvers'. "
                 "Instances that shared a SIMD vector share its time."},
       .columns = {"game", "solver", "runs", Short("cpu_seconds"), Short("seconds_per_run"),
                   Short("microseconds_per_iteration"), "gradients",
                   Short("gradients_per_iteration")}},
      analysis, CostRows);
}

Table Parameters(const Analysis& analysis) {
  const Group& pool = analysis.main_pool;
  Table table{
      .title = fmt::format("Drawn parameters against the selected gap ({})", pool.name),
      .notes = {"The scaled columns are in the threshold's units."},
      .columns = {"game", "params", "parameter", "value", "solver", Short("c1"), Short("gap"),
                  Short("oracle_gap"), "solved", Short("scaled_gap"), Short("scaled_bound")}};
  for (const size_t i : analysis.instances) {
    const Instance instance = analysis.instance(i);
    const Outcome outcome = analysis.Select(i, pool.members);
    if (!outcome.finished || !outcome.point || FindFamily(instance.game) == nullptr) continue;
    const size_t solver = outcome.point->solver;
    const Snapshot& at = analysis.digest.run(i, solver).selected;
    for (const NamedValue& drawn : DrawnValues(instance)) {
      table.Add({instance.game, instance.params, drawn.name, drawn.value,
                 analysis.solver(solver).name, at.c1, at.gap, analysis.OracleGap(i, pool.members),
                 outcome.Solves(analysis.threshold), outcome.gap, outcome.bound});
    }
  }
  return table;
}

}  // namespace nearnash::reports::tables
