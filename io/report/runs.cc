// Tables with a row for each instance or run, and what the runs cost.
#include <fmt/format.h>

#include "engine/families/builtin.h"
#include "io/report/tables.h"

namespace nearnash::tables {
namespace {

// An unfinished instance has no verdict, and neither has a gap or a bound that is not known.
Cell Verdict(const Outcome& outcome, double scaled, double threshold) {
  return outcome.finished && !std::isnan(scaled) ? Cell(scaled <= threshold) : Cell();
}

Cell OracleGap(const Analysis& analysis, size_t instance, Indices pool) {
  const auto point = analysis.selector.Select(SelectionRule::kOracle, instance, pool).point;
  return point ? analysis.readings.Gap(*point) : Cell();
}

Cell Ratio(const Analysis& analysis, Point point) {
  const Readings& readings = analysis.readings;
  return readings.AboveRounding(point) ? readings.At(Column::kC1, point) / readings.Gap(point)
                                       : Cell();
}

}  // namespace

Table Selected(const Analysis& analysis) {
  const Readings& readings = analysis.readings;
  Table table{
      .title = fmt::format("The profile selected by rule {}", Info(analysis.rule).name),
      .columns = {"game", "params", "finished", "solver", "iteration", Short("gap"), Short("c1"),
                  Short("c0"), Short("nashconv"), Short("oracle_gap"), "solved", "certified"}};
  bool unfinished = false;
  for (const size_t i : analysis.instances) {
    const Outcome outcome = analysis.selector.Select(analysis.rule, i, analysis.solvers);
    unfinished = unfinished || !outcome.finished;
    std::vector<Cell> row = {analysis.instance(i).game, analysis.instance(i).params,
                             outcome.finished};
    if (outcome.point) {
      const Point point = *outcome.point;
      const Solver& solver = readings.solver(point.pair);
      Append(row, {solver.name, analysis.Iteration(point), readings.Gap(point),
                   readings.At(Column::kC1, point),
                   solver.path ? Cell() : readings.At(Column::kC0, point), readings.NashConv(point),
                   OracleGap(analysis, i, analysis.solvers),
                   Verdict(outcome, outcome.gap, analysis.threshold),
                   Verdict(outcome, outcome.bound, analysis.threshold)});
    }
    row.resize(table.columns.size());
    table.Add(std::move(row));
  }
  if (unfinished) table.notes.emplace_back("An unfinished instance shows its best so far.");
  return table;
}

Table Runs(const Analysis& analysis) {
  const Readings& readings = analysis.readings;
  Table table{
      .title = "Each run: its selected checkpoint, its best gap and its last checkpoint",
      .notes = {"A ratio is C1 over the gap."},
      .columns = {"game", "params", "solver", "finished", "iteration", Short("gap"), Short("c1"),
                  Short("ratio"), Short("best_gap"), Short("last_gap"), Short("last_c1"),
                  Short("last_ratio"), Short("last_c0"), Short("last_c_md"), Short("cpu_seconds")}};
  for (const size_t i : analysis.instances) {
    for (const size_t& solver : analysis.solvers) {
      const RunRecord& run = analysis.results.run({i, solver});
      std::vector<Cell> row = {analysis.instance(i).game, analysis.instance(i).params,
                               analysis.solver(solver).name, run.finished};
      if (const auto best = analysis.selector.Select(analysis.rule, i, {&solver, 1}).point) {
        const Point last{best->pair, run.checkpoints - 1};
        const auto bound = [&](Column column) {
          return analysis.solver(solver).path ? Cell() : readings.At(column, last);
        };
        Append(row,
               {analysis.Iteration(*best), readings.Gap(*best), readings.At(Column::kC1, *best),
                Ratio(analysis, *best), OracleGap(analysis, i, {&solver, 1}), readings.Gap(last),
                readings.At(Column::kC1, last), Ratio(analysis, last), bound(Column::kC0),
                bound(Column::kCMd), run.cost.cpu_seconds});
      }
      row.resize(table.columns.size());
      table.Add(std::move(row));
    }
  }
  return table;
}

Table Costs(const Analysis& analysis) {
  const Grid& grid = analysis.results.grid;
  Table table{
      .title = fmt::format("Cost of the finished runs, recording {}", grid.measures.ToString()),
      .notes = {"Runs that were computed together share their time equally."},
      .columns = {"solver", "runs", Short("cpu_seconds"), Short("seconds_per_run"),
                  Short("microseconds_per_iteration"), "gradients",
                  Short("gradients_per_iteration")}};
  const auto add = [&](const std::string& name, Indices pool) {
    size_t runs = 0;
    uint64_t iterations = 0;
    Cost total;
    Cost learning;  // Leaves the path out, which has no iterations to divide by.
    for (const size_t instance : analysis.instances) {
      for (const size_t solver : pool) {
        const RunRecord& run = analysis.results.run({instance, solver});
        if (!run.finished || run.checkpoints == 0) continue;
        ++runs;
        total.cpu_seconds += run.cost.cpu_seconds;
        if (analysis.solver(solver).path) continue;
        iterations += grid.checkpoints[run.checkpoints - 1];
        learning.cpu_seconds += run.cost.cpu_seconds;
        learning.gradients += run.cost.gradients;
      }
    }
    table.Add({name, runs, runs > 0 ? total.cpu_seconds : Cell(), Fraction(total.cpu_seconds, runs),
               Fraction(1e6 * learning.cpu_seconds, iterations),
               iterations > 0 ? learning.gradients : Cell(),
               Fraction(learning.gradients, iterations)});
  };
  for (const size_t& solver : analysis.solvers) add(analysis.solver(solver).name, {&solver, 1});
  for (const Group& pool : analysis.pools) add(pool.name, pool.members);
  return table;
}

Table Parameters(const Analysis& analysis) {
  const Group& pool = analysis.main_pool;
  Table table{.title = fmt::format("Drawn parameters against the selected gap ({})", pool.name),
              .columns = {"game", "params", "parameter", "value", "solver", Short("c1"),
                          Short("gap"), Short("oracle_gap"), "solved"}};
  for (const size_t i : analysis.instances) {
    const Instance& instance = analysis.instance(i);
    const Outcome outcome = analysis.selector.Select(analysis.rule, i, pool.members);
    if (!outcome.finished || !outcome.point || FindFamily(instance.game) == nullptr) continue;
    const Point point = *outcome.point;
    for (const NamedValue& drawn : DrawnValues(instance)) {
      table.Add({instance.game, instance.params, drawn.name, drawn.value,
                 analysis.solver(point.pair.solver).name, analysis.readings.At(Column::kC1, point),
                 analysis.readings.Gap(point), OracleGap(analysis, i, pool.members),
                 outcome.Solves(analysis.threshold)});
    }
  }
  return table;
}

}  // namespace nearnash::tables
