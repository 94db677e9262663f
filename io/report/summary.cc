// The headline of a report: how complete the file is, what was solved, and whether a bound failed.
#include <fmt/format.h>

#include <algorithm>

#include "io/report/tables.h"

namespace nearnash::tables {
namespace {

constexpr size_t kMostViolationsListed = 1000;
constexpr size_t kMostUnsolvedNamed = 12;

struct Progress {
  size_t runs = 0;
  size_t finished = 0;
  size_t elsewhere = 0;  // In other shards.
  double done = 0;       // In runs, counting parts of runs by their iterations.
  double cpu_seconds = 0;
};

Progress ProgressOf(const Analysis& analysis) {
  const Grid& grid = analysis.results.grid;
  Progress progress;
  for (const size_t instance : analysis.instances) {
    for (const size_t solver : analysis.solvers) {
      const RunRecord& run = analysis.results.run({instance, solver});
      ++progress.runs;
      progress.finished += run.finished;
      progress.elsewhere += !run.assigned;
      if (run.finished) {
        ++progress.done;
      } else if (run.checkpoints > 0) {
        progress.done += static_cast<double>(grid.checkpoints[run.checkpoints - 1]) /
                         static_cast<double>(grid.iterations());
      }
      if (run.checkpoints > 0) progress.cpu_seconds += run.cost.cpu_seconds;
    }
  }
  return progress;
}

std::string_view UnitsName(const Analysis& analysis) {
  const auto in_payoffs =
      static_cast<size_t>(std::ranges::count_if(analysis.instances, [&](size_t i) {
        return analysis.readings.InPayoffUnits(i, analysis.units);
      }));
  if (in_payoffs == analysis.instances.size()) return "payoff units";
  if (in_payoffs == 0) return "each player's payoff range";
  return "payoff units for the papers' families, else each player's payoff range";
}

void NoteProgress(const Analysis& analysis, std::vector<std::string>& notes) {
  const Results& results = analysis.results;
  const Progress progress = ProgressOf(analysis);
  if (results.shards > 1) {
    notes.push_back(fmt::format(
        "This is shard {}/{}, so its grid is unfinished: {} of its own {} runs are done. "
        "`nearnash merge` joins the shards.",
        results.shard, results.shards, progress.finished, progress.runs - progress.elsewhere));
  } else if (progress.finished < progress.runs) {
    notes.push_back(fmt::format("This file is unfinished: {} of {} runs are done.",
                                progress.finished, progress.runs));
  }
  if (progress.finished < progress.runs) {
    notes.emplace_back("Counts cover only the instances that every solver concerned has finished.");
  }
}

void NoteUnsolved(const Analysis& analysis, std::vector<std::string>& notes) {
  std::vector<std::string> names;
  size_t unsolved = 0;
  const bool one_family = std::ranges::all_of(analysis.instances, [&](size_t i) {
    return analysis.instance(i).game == analysis.instance(analysis.instances[0]).game;
  });
  for (const size_t i : analysis.instances) {
    const Outcome outcome = analysis.selector.Select(analysis.rule, i, analysis.solvers);
    if (!outcome.finished || outcome.Solves(analysis.threshold)) continue;
    if (++unsolved > kMostUnsolvedNamed) continue;
    const std::string& params = analysis.instance(i).params;
    names.push_back(one_family && !params.empty() ? params : analysis.Label(i));
  }
  if (unsolved > names.size()) names.push_back(fmt::format("and {} more", unsolved - names.size()));
  if (unsolved > 0) notes.push_back(fmt::format("Unsolved: {}.", fmt::join(names, ", ")));
}

}  // namespace

std::vector<Field> Fields(const Analysis& analysis) {
  const Results& results = analysis.results;
  const auto count = [&](SelectionRule rule) {
    return analysis.selector.Count(rule, analysis.instances, analysis.solvers, analysis.threshold);
  };
  const Tally tally = count(analysis.rule);
  const Progress progress = ProgressOf(analysis);
  const bool complete = progress.finished == progress.runs && results.shards == 1;
  const auto certified_early = std::ranges::count_if(analysis.instances, [&](size_t i) {
    const Outcome outcome = analysis.selector.Select(analysis.rule, i, analysis.solvers);
    return !outcome.finished && outcome.Certifies(analysis.threshold);
  });
  const bool shard_complete = progress.finished + progress.elsewhere == progress.runs;
  return {
      {"experiment", results.experiment.empty() ? Cell() : results.experiment},
      {"complete", complete},
      {"shard_complete", results.shards > 1 ? shard_complete : Cell()},
      {"fraction_done", Fraction(progress.done, progress.runs - progress.elsewhere)},
      {"instances", analysis.instances.size()},
      {"finished_instances", tally.instances},
      {"solved", tally.solved},
      {"certified", tally.certified},
      {"unsolved", tally.instances - tally.solved.value_or(0)},
      {"oracle_solved", count(SelectionRule::kOracle).solved},
      {"unfinished_but_certified", complete ? Cell() : certified_early},
      {"violations", analysis.audit.violations},
      {"audited_checkpoints", analysis.audit.audited},
      {"threshold", analysis.threshold},
      {"threshold_units", UnitsName(analysis)},
      {"rule", Info(analysis.rule).name},
      {"solvers", analysis.solvers.size()},
      {"runs", progress.runs},
      {"finished_runs", progress.finished},
      {"iterations", analysis.Learners().empty() ? Cell() : results.grid.iterations()},
      {"stop_at", results.grid.stop_at},
      {"cpu_seconds", progress.cpu_seconds},
      {"build", results.build},
  };
}

Table Summary(const Analysis& analysis) {
  Table table{.title = "Summary", .columns = {"quantity", Short("value")}};
  const std::vector<Field> fields = Fields(analysis);
  const bool complete = std::ranges::count(fields, Field("complete", true)) > 0;
  for (const auto& [key, value] : fields) {
    const bool implied = complete && (key.starts_with("finished_") || key == "fraction_done");
    if (!value.empty() && !implied) table.Add({key, value});
  }
  NoteProgress(analysis, table.notes);
  NoteUnsolved(analysis, table.notes);
  if (analysis.Learners().size() < analysis.solvers.size()) {
    table.notes.emplace_back(
        "`path` has no iterations and no certificate from regrets: its bound is its verified gap.");
  }
  if (analysis.results.grid.stop_at) {
    table.notes.emplace_back(
        "Each instance ended once any solver certified stop_at, so figures for single solvers, "
        "sub-pools and smaller thresholds describe that moment.");
  }
  if (!analysis.readings.Has(Column::kGap)) {
    table.notes.emplace_back(
        "The gap was not recorded, so only each run's verified best average was audited.");
  }
  return table;
}

Table Violations(const Analysis& analysis) {
  Table table{.title = "Violations: bounds below the exact gain",
              .columns = {"game",
                          "params",
                          "solver",
                          "iteration",
                          "certificate",
                          "player",
                          {"bound", Digits::kFull},
                          {"gain", Digits::kFull}}};
  if (analysis.audit.violations == 0) return table;
  size_t found = 0;
  analysis.Audit([&](Point point, const Certificate& certificate, const Shortfall& shortfall) {
    if (++found > kMostViolationsListed) return;
    const Instance& instance = analysis.instance(point.pair.instance);
    table.Add({instance.game, instance.params, analysis.solver(point.pair.solver).name,
               analysis.Iteration(point), Info(certificate.column).name, shortfall.player + 1,
               shortfall.bound, shortfall.gain});
  });
  if (found > table.rows.size()) {
    table.notes.push_back(fmt::format("These are the first {} of {}.", table.rows.size(), found));
  }
  return table;
}

}  // namespace nearnash::tables
