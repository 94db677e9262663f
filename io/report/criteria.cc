// Selection rules and pools, set against each other.
#include <fmt/format.h>

#include <algorithm>

#include "engine/analysis/statistics.h"
#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

std::vector<CriterionInfo> RecordedCriteria(const Analysis& analysis) {
  std::vector<CriterionInfo> criteria;
  std::ranges::copy_if(Criteria(), std::back_inserter(criteria),
                       [&](const auto& info) { return analysis.selector.Has(info.criterion); });
  return criteria;
}

constexpr std::string_view kRandomNote =
    "random is the expectation for a random solver at a random checkpoint.";

struct Contender {
  Group pool;
  Criterion criterion;
};

// On the first set of seeds, so that the later sets test it fairly.
Group BestSingleSolver(const Analysis& analysis) {
  const Indices instances = analysis.sets.empty() ? analysis.instances : analysis.sets[0].members;
  const size_t best = std::ranges::max(analysis.main_pool.members, {}, [&](const size_t& solver) {
    return analysis.Count(analysis.criterion, instances, {&solver, 1}).solved;
  });
  return {analysis.solver(best).name, {best}};
}

std::vector<Contender> Rivals(const Analysis& analysis) {
  std::vector<Contender> rivals;
  for (const Group& pool : analysis.pools) {
    if (pool.members != analysis.main_pool.members) rivals.push_back({pool, analysis.criterion});
  }
  if (analysis.main_pool.members.size() > 1) {
    rivals.push_back({BestSingleSolver(analysis), analysis.criterion});
  }
  for (const Group& pool : analysis.versus) rivals.push_back({pool, analysis.criterion});
  for (const CriterionInfo& info : RecordedCriteria(analysis)) {
    if (info.criterion != analysis.criterion)
      rivals.push_back({analysis.main_pool, info.criterion});
  }
  return rivals;
}

using Success = bool (Outcome::*)(double) const;

// instances, first, second, only_first, only_second, p_value
std::vector<Cell> PairedCells(const Analysis& analysis, Indices instances, const Contender& rival,
                              Success success) {
  PairedCounts counts;
  for (const size_t i : instances) {
    const Outcome first = analysis.Select(i, analysis.main_pool.members);
    const Outcome second = analysis.selector.Select(rival.criterion, i, rival.pool.members);
    if (!first.finished || !second.finished) continue;
    counts.Add((first.*success)(analysis.threshold), (second.*success)(analysis.threshold));
  }
  const auto [paired, both, only_first, only_second] = counts;
  if (paired == 0) return {paired, {}, {}, {}, {}, {}};
  return {paired,     both + only_first, both + only_second,
          only_first, only_second,       McNemar(only_first, only_second)};
}

}  // namespace

Table ByCriterion(const Analysis& analysis) {
  Table table{.title = "Selection rules",
              .notes = {std::string(kRandomNote), "A rule that gives no bound certifies nothing."},
              .columns = {"pool", "rule", "instances", Short("solved"), "certified",
                          Percent("solved_fraction"), Percent("certified_fraction")}};
  for (const Group& pool : analysis.pools) {
    size_t finished = 0;
    const auto add = [&](std::string_view name, std::optional<double> solved,
                         std::optional<size_t> certified) {
      const auto known = [&](const Cell& cell) { return finished > 0 ? cell : Cell(); };
      table.Add({pool.name, name, finished, known(solved), known(certified),
                 Fraction(solved, finished), Fraction(certified, finished)});
    };
    for (const CriterionInfo& info : RecordedCriteria(analysis)) {
      const Counts counts = analysis.Count(info.criterion, analysis.instances, pool.members);
      finished = counts.instances;
      add(info.name, counts.solved, counts.certified);
    }
    add("random", analysis.digest.ExpectedSolved(analysis.instances, pool.members), {});
  }
  return table;
}

Table BySolverAndCriterion(const Analysis& analysis) {
  Table table{.title = "Instances solved by each rule, among one solver's checkpoints",
              .notes = {std::string(kRandomNote)},
              .columns = {"solver", "instances"}};
  const std::vector<CriterionInfo> criteria = RecordedCriteria(analysis);
  for (const CriterionInfo& info : criteria) table.columns.emplace_back(std::string(info.name));
  table.columns.push_back(Short("random"));
  for (const size_t& solver : analysis.solvers) {
    const Indices pool(&solver, 1);
    const auto count = [&](Criterion criterion) {
      return analysis.Count(criterion, analysis.instances, pool);
    };
    const size_t finished = count(Criterion::kC1).instances;
    std::vector<Cell> row = {analysis.solver(solver).name, finished};
    if (finished > 0) {
      for (const CriterionInfo& info : criteria) row.emplace_back(count(info.criterion).solved);
      row.emplace_back(analysis.digest.ExpectedSolved(analysis.instances, pool));
    }
    row.resize(table.columns.size());
    table.Add(std::move(row));
  }
  return table;
}

Table Loss(const Analysis& analysis) {
  Table table{
      .title = "Selection loss: the selected gap over the oracle's",
      .notes = {"Over the instances whose selected gap is above rounding error."},
      .columns = {"pool", "rule", "instances", Short("median"), Short("p90"), Short("max")}};
  for (const Group& pool : analysis.pools) {
    for (const CriterionInfo& info : RecordedCriteria(analysis)) {
      if (info.criterion == Criterion::kOracle) continue;
      auto losses = analysis.selector.Losses(info.criterion, analysis.instances, pool.members);
      table.Add({pool.name, info.name, losses.size(), Quantile(losses, 0.5), Quantile(losses, 0.9),
                 Quantile(losses, 1)});
    }
  }
  return table;
}

Table Comparisons(const Analysis& analysis) {
  Table table{
      .title = fmt::format("Paired tests: first is {} with rule {}", analysis.main_pool.name,
                           Info(analysis.criterion).name),
      .notes = {"p_value is McNemar's exact two-sided test, not corrected for multiple tests.",
                fmt::format("The single solver is the pool's best on {}.",
                            analysis.sets.empty() ? "these same instances"
                                                  : "the set " + analysis.sets[0].name)},
      .columns = {"set", "outcome", "second_pool", "second_rule", "instances", "first", "second",
                  "only_first", "only_second", Short("p_value")}};
  std::vector<Group> sets = analysis.sets;
  if (sets.size() != 1 || sets[0].members != analysis.instances) {
    sets.push_back({"all", analysis.instances});
  }
  const std::vector<Contender> rivals = Rivals(analysis);
  const Selector& selector = analysis.selector;
  for (const Group& set : sets) {
    const auto add = [&](const char* outcome, const Contender& rival, Success success) {
      std::vector<Cell> row = {set.name, outcome, rival.pool.name, Info(rival.criterion).name};
      Append(row, PairedCells(analysis, set.members, rival, success));
      table.Add(std::move(row));
    };
    for (const Contender& rival : rivals) {
      if (selector.KnowsGap(rival.criterion)) add("solved", rival, &Outcome::Solves);
    }
    if (!selector.CanCertify(analysis.criterion, set.members, analysis.main_pool.members)) continue;
    for (const Contender& rival : rivals) {
      if (selector.CanCertify(rival.criterion, set.members, rival.pool.members)) {
        add("certified", rival, &Outcome::Certifies);
      }
    }
  }
  return table;
}

}  // namespace nearnash::reports::tables
