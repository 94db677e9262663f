// The headline of a report: how complete the file is, what was solved, and whether a bound failed.
#include <fmt/format.h>

#include <algorithm>

#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

constexpr size_t kMostUnsolvedNamed = 12;

std::string_view UnitsName(const Analysis& analysis) {
  const auto in_payoffs =
      static_cast<size_t>(std::ranges::count_if(analysis.instances, [&](size_t i) {
        return InPayoffUnits(analysis.results.facts[i], analysis.units);
      }));
  if (in_payoffs == analysis.instances.size()) return "payoff units";
  if (in_payoffs == 0) return "each player's stakes";
  return "payoff units for the papers' families, else each player's stakes";
}

void NoteStakes(const Analysis& analysis, std::vector<std::string>& notes) {
  double lowest = INFINITY;
  double highest = 0;
  std::string_view where;
  for (const size_t i : analysis.instances) {
    if (InPayoffUnits(analysis.results.facts[i], analysis.units)) {
      where = " outside the papers' families";
      continue;
    }
    for (const double stakes : analysis.results.facts[i].stakes) {
      lowest = std::min(lowest, stakes);
      highest = std::max(highest, stakes);
    }
  }
  if (lowest == highest)
    notes.push_back(fmt::format("Each player's stakes are {:.3g}{}.", lowest, where));
  if (lowest >= highest) return;
  notes.push_back(
      fmt::format("The stakes run from {:.3g} to {:.3g}{}; the table `selected` has each player's.",
                  lowest, highest, where));
}

void NoteUnsolved(const Analysis& analysis, std::vector<std::string>& notes) {
  std::vector<std::string> names;
  size_t unsolved = 0;
  const bool one_family = std::ranges::all_of(analysis.instances, [&](size_t i) {
    return analysis.instance(i).game == analysis.instance(analysis.instances[0]).game;
  });
  for (const size_t i : analysis.instances) {
    const Outcome outcome = analysis.Select(i, analysis.solvers);
    if (!outcome.finished || outcome.Solves(analysis.threshold)) continue;
    if (++unsolved > kMostUnsolvedNamed) continue;
    const std::string params = analysis.instance(i).params;
    names.push_back(one_family && !params.empty() ? params : Spelling(analysis.instance(i)));
  }
  if (unsolved > names.size()) names.push_back(fmt::format("and {} more", unsolved - names.size()));
  if (unsolved > 0) notes.push_back(fmt::format("Unsolved: {}.", fmt::join(names, ", ")));
}

}  // namespace

std::vector<Field> Fields(const Analysis& analysis) {
  const Results& results = analysis.results;
  const auto count = [&](Criterion criterion) {
    return analysis.Count(criterion, analysis.instances, analysis.solvers);
  };
  const Counts counts = count(analysis.criterion);
  const Completion& progress = analysis.digest.completion();
  const bool complete =
      progress.finished == progress.runs && results.shards == 1 && results.missing_shards == 0;
  const auto certified_early = std::ranges::count_if(analysis.instances, [&](size_t i) {
    const Outcome outcome = analysis.Select(i, analysis.solvers);
    return !outcome.finished && outcome.Certifies(analysis.threshold);
  });
  const bool shard_complete = progress.finished + progress.elsewhere == progress.runs;
  return {
      {"experiment", results.experiment.empty() ? Cell() : results.experiment},
      {"complete", complete},
      {"shard_complete", results.shards > 1 ? shard_complete : Cell()},
      {"fraction_done", Fraction(progress.done, progress.runs - progress.elsewhere)},
      {"instances", analysis.instances.size()},
      {"finished_instances", counts.instances},
      {"solved", counts.solved},
      {"certified", counts.certified},
      {"unsolved", counts.instances - counts.solved.value_or(0)},
      {"oracle_solved", count(Criterion::kOracle).solved},
      {"unfinished_but_certified", complete ? Cell() : certified_early},
      {"violations", analysis.digest.audit().total().violations},
      {"audited_checkpoints", analysis.digest.audit().total().audited},
      {"threshold", analysis.threshold},
      {"threshold_units", UnitsName(analysis)},
      {"rule", Info(analysis.criterion).name},
      {"solvers", analysis.solvers.size()},
      {"runs", progress.runs},
      {"finished_runs", progress.finished},
      {"iterations", analysis.learners.empty() ? Cell() : results.grid.iterations()},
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
  if (const auto unfinished = analysis.Unfinished(analysis.digest.completion())) {
    table.notes = {*unfinished + '.',
                   "Counts cover only the instances that every solver concerned has finished."};
  }
  NoteStakes(analysis, table.notes);
  NoteUnsolved(analysis, table.notes);
  if (analysis.learners.size() < analysis.solvers.size()) {
    table.notes.emplace_back(
        "`path` has no iterations and no certificate from regrets: its bound is its verified gap.");
  }
  if (analysis.grid.stop_at) {
    table.notes.emplace_back(
        "Each instance ended once any solver certified stop_at, so figures for single solvers, "
        "sub-pools and smaller thresholds describe that moment.");
  }
  if (!analysis.Has(Measure::kGap)) {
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
  const Audit& audit = analysis.digest.audit();
  for (const auto& [i, point, certificate, shortfall] : audit.listed()) {
    table.Add({analysis.instance(i).game, analysis.instance(i).params,
               analysis.solver(point.solver).name, analysis.Iteration(point),
               Info(certificate).name, shortfall.player + 1, shortfall.bound, shortfall.gain});
  }
  if (audit.failed_bounds() > table.rows.size()) {
    table.notes.push_back(
        fmt::format("These are the first {} of {}.", table.rows.size(), audit.failed_bounds()));
  }
  return table;
}

}  // namespace nearnash::reports::tables
