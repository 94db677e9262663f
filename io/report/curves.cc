// The data behind the figures that run over time.
#include <algorithm>
#include <map>

#include "engine/analysis/statistics.h"
#include "io/report/series.h"
#include "io/report/tables.h"

namespace nearnash::tables {
namespace {

std::vector<Quantity> RecordedQuantities(const Readings& readings) {
  std::vector<Quantity> quantities;
  for (const ColumnInfo& info : Columns()) quantities.push_back({info.name, info.column});
  quantities.insert(quantities.end(), {kBestCurrentGap, kBestCurrentNashConv});
  std::erase_if(quantities, [&](const Quantity& q) { return !readings.Has(q.column); });
  return quantities;
}

// By checkpoint, the mean over the runs that reached it.
std::vector<double> MeanGradients(const Analysis& analysis, Indices instances, size_t solver) {
  std::vector<double> means(analysis.results.grid.checkpoints.size());
  std::vector<double> runs(means.size());
  for (const size_t instance : instances) {
    const RunRecord& run = analysis.results.run({instance, solver});
    for (size_t k = 0; k < run.checkpoints; ++k) {
      const double used =
          static_cast<double>(run.cost.gradients) * analysis.ShareOfCost({instance, solver}, k);
      means[k] += (used - means[k]) / ++runs[k];
    }
  }
  return means;
}

// The families, except that one with several seeds of each of several settings is split by them.
std::vector<Group> Populations(const Analysis& analysis) {
  std::map<std::string, std::vector<Group>> settings;
  for (Group& setting : analysis.BySetting()) {
    settings[analysis.instance(setting.members[0]).game].push_back(std::move(setting));
  }
  std::vector<Group> groups;
  for (Group& family : analysis.ByFamily()) {
    const std::vector<Group>& own = settings[family.name];
    if (own.size() > 1 && own.size() < family.members.size()) {
      groups.insert(groups.end(), own.begin(), own.end());
    } else {
      groups.push_back(std::move(family));
    }
  }
  return groups;
}

void AddCurves(const Analysis& analysis, const Group& family, size_t solver, Table& table) {
  const Readings& readings = analysis.readings;
  const std::vector<double> gradients = MeanGradients(analysis, family.members, solver);
  std::vector<std::vector<double>> samples(gradients.size());
  for (const Quantity& quantity : RecordedQuantities(readings)) {
    bool bound = true;
    for (const size_t instance : family.members) {
      bound =
          bound && IsBound(quantity.column, analysis.solver(solver), readings.players(instance));
      const std::vector<double> series = Series(readings, {instance, solver}, quantity);
      for (size_t k = 0; k < series.size(); ++k) {
        if (!std::isnan(series[k])) samples[k].push_back(series[k]);
      }
    }
    for (size_t k = 0; k < samples.size(); ++k) {
      if (samples[k].empty()) continue;
      std::ranges::sort(samples[k]);
      table.Add({family.name, analysis.solver(solver).name, quantity.name, bound,
                 analysis.results.grid.checkpoints[k], gradients[k], samples[k].size(),
                 SortedQuantile(samples[k], 0.25), SortedQuantile(samples[k], 0.5),
                 SortedQuantile(samples[k], 0.75)});
      samples[k].clear();
    }
  }
}

void AddCompute(const Analysis& analysis, const std::string& name, const char* kind, Indices pool,
                Table& table) {
  struct Sums {
    double gradients = 0;
    double cpu_seconds = 0;
    size_t solved = 0;
    size_t certified = 0;
  };
  const bool path = analysis.solver(pool[0]).path;
  std::vector<Sums> sums(path ? 1 : analysis.results.grid.checkpoints.size());
  size_t finished = 0;
  for (const size_t instance : analysis.instances) {
    if (!analysis.selector.Finished(instance, pool)) continue;
    ++finished;
    const std::vector<Outcome> trace = analysis.selector.Trace(analysis.rule, instance, pool);
    for (size_t k = 0; k < sums.size(); ++k) {
      sums[k].solved += trace[k].Solves(analysis.threshold);
      sums[k].certified += trace[k].Certifies(analysis.threshold);
      for (const size_t solver : pool) {
        const Cost& cost = analysis.results.run({instance, solver}).cost;
        const double share = analysis.ShareOfCost({instance, solver}, k);
        sums[k].gradients += share * static_cast<double>(cost.gradients);
        sums[k].cpu_seconds += share * cost.cpu_seconds;
      }
    }
  }
  const bool knows_gap = path || analysis.readings.Has(Column::kGap);
  const bool certifies = analysis.selector.CanCertify(analysis.rule, analysis.instances, pool);
  for (size_t k = 0; finished > 0 && k < sums.size(); ++k) {
    table.Add({name, kind, analysis.Iteration({{0, pool[0]}, k}),
               path ? Cell() : Fraction(sums[k].gradients, finished),
               Fraction(sums[k].cpu_seconds, finished), finished,
               knows_gap ? Fraction(sums[k].solved, finished) : Cell(),
               certifies ? Fraction(sums[k].certified, finished) : Cell()});
  }
}

}  // namespace

Table Curves(const Analysis& analysis) {
  Table table{.title = "Median and quartiles over the instances",
              .notes = {"A per-player column gives its largest. Each row covers the runs that "
                        "reached its iteration."},
              .columns = {"game", "solver", "column", "bound", "iteration", "gradients",
                          "instances", Short("q25"), Short("median"), Short("q75")}};
  const std::vector<size_t> learners = analysis.Learners();
  for (const Group& family : Populations(analysis)) {
    for (const size_t solver : learners) AddCurves(analysis, family, solver, table);
  }
  return table;
}

Table Compute(const Analysis& analysis) {
  Table table{.title = "Solved fraction against compute",
              .notes = {"Costs are means for one instance. A pool with the path is left out."},
              .columns = {"pool", "kind", "iteration", "gradients", Short("cpu_seconds"),
                          "instances", Percent("solved_fraction"), Percent("certified_fraction")}};
  for (const Group& pool : analysis.pools) {
    if (std::ranges::any_of(pool.members, [&](size_t s) { return analysis.solver(s).path; }))
      continue;
    AddCompute(analysis, pool.name, "pool", pool.members, table);
  }
  for (const size_t& solver : analysis.solvers) {
    AddCompute(analysis, analysis.solver(solver).name, "solver", {&solver, 1}, table);
  }
  return table;
}

}  // namespace nearnash::tables
