// Solved and certified instances, for each way of dividing the solvers or the instances.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "engine/analysis/statistics.h"
#include "engine/base/parse.h"
#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

// A table whose rows are `keys`, then the counts of some pool on some instances.
class CountTable {
 public:
  CountTable(const Analysis& analysis, std::string title, std::vector<Heading> keys)
      : analysis_(analysis), table_{.title = std::move(title), .columns = std::move(keys)} {
    table_.columns.insert(
        table_.columns.end(),
        {"instances", "solved", "certified", "oracle", "c0_certified", Percent("solved_fraction"),
         Percent("low"), Percent("high"), Percent("certified_fraction")});
  }

  void Add(std::vector<Cell> keys, Indices instances, Indices pool, double threshold) {
    const auto count = [&](Criterion criterion) {
      return analysis_.selector.Count(criterion, instances, pool, threshold);
    };
    const Counts counts = count(analysis_.criterion);
    keys.emplace_back(counts.instances);
    if (counts.instances > 0) {
      const Interval interval = Wilson(counts.solved.value_or(0), counts.instances);
      Append(keys, {counts.solved, counts.certified, count(Criterion::kOracle).solved,
                    count(Criterion::kC0).certified, Fraction(counts.solved, counts.instances),
                    interval.low, interval.high, Fraction(counts.certified, counts.instances)});
    }
    keys.resize(table_.columns.size());
    table_.Add(std::move(keys));
  }
  void Add(std::vector<Cell> keys, Indices instances, Indices pool) {
    Add(std::move(keys), instances, pool, analysis_.threshold);
  }

  Table Finish() && { return std::move(table_); }

 private:
  const Analysis& analysis_;
  Table table_;
};

// The threshold and the three decades above it, rounded so that 1e-5 leads to exactly 1e-4.
std::array<double, 4> Thresholds(const Analysis& analysis) {
  std::array<double, 4> levels = {1000, 100, 10, analysis.threshold};
  for (double& level : std::span(levels).first(3)) {
    const std::string text = fmt::format("{:.15g}", level * analysis.threshold);
    level = ParseNumber<double>(text).value_or(level * analysis.threshold);
  }
  return levels;
}

Table ByGroup(const Analysis& analysis, std::string title, const char* key,
              const std::vector<Group>& groups) {
  CountTable table(analysis, std::move(title), {key, "pool"});
  for (const Group& group : groups) {
    for (const Group& pool : analysis.pools) {
      table.Add({group.name, pool.name}, group.members, pool.members);
    }
  }
  return std::move(table).Finish();
}

}  // namespace

Table ByPool(const Analysis& analysis) {
  CountTable rows(analysis, "Solved and certified, by pool and threshold", {"pool", "threshold"});
  for (const Group& pool : analysis.pools) {
    for (const double threshold : Thresholds(analysis)) {
      rows.Add({pool.name, threshold}, analysis.instances, pool.members, threshold);
    }
  }
  Table table = std::move(rows).Finish();
  table.notes = {"low to high is the 95% Wilson interval of solved_fraction."};
  return table;
}

Table CountsByGame(const Analysis& analysis) {
  return ByGroup(analysis, "By game", "game", analysis.games);
}

Table BySet(const Analysis& analysis) {
  return ByGroup(analysis, "By set of seeds", "set", analysis.sets);
}

Table BySolver(const Analysis& analysis) {
  CountTable table(analysis, "Each solver alone", {"solver"});
  for (const size_t& solver : analysis.solvers) {
    table.Add({analysis.solver(solver).name}, analysis.instances, {&solver, 1});
  }
  return std::move(table).Finish();
}

Table BySolverAndThreshold(const Analysis& analysis) {
  CountTable table(analysis, "Each solver alone, by threshold", {"solver", "threshold"});
  for (const size_t& solver : analysis.solvers) {
    for (const double threshold : Thresholds(analysis)) {
      table.Add({analysis.solver(solver).name, threshold}, analysis.instances, {&solver, 1},
                threshold);
    }
  }
  return std::move(table).Finish();
}

Table Ablation(const Analysis& analysis) {
  const Group& pool = analysis.main_pool;
  CountTable table(analysis, fmt::format("Ablation by solver family ({})", pool.name),
                   {"family", "kept", "solvers"});
  table.Add({"all", "only", pool.members.size()}, analysis.instances, pool.members);
  std::set<std::string> seen;
  for (const size_t first : pool.members) {
    const std::string& family = analysis.solver(first).family;
    if (!seen.insert(family).second) continue;
    std::vector<size_t> own;
    std::vector<size_t> others;
    for (const size_t s : pool.members) {
      (analysis.solver(s).family == family ? own : others).push_back(s);
    }
    if (others.empty()) break;
    table.Add({family, "only", own.size()}, analysis.instances, own);
    table.Add({family, "without", others.size()}, analysis.instances, others);
  }
  return std::move(table).Finish();
}

}  // namespace nearnash::reports::tables
