// Selection rules and pools, set against each other.
#include <fmt/format.h>

#include <algorithm>

#include "engine/analysis/statistics.h"
#include "io/report/tables.h"

namespace nearnash::tables {
namespace {

std::vector<SelectionRuleInfo> RecordedRules(const Analysis& analysis) {
  std::vector<SelectionRuleInfo> rules;
  std::ranges::copy_if(SelectionRules(), std::back_inserter(rules),
                       [&](const auto& info) { return analysis.readings.Has(info.needs); });
  return rules;
}

constexpr std::string_view kRandomNote =
    "random is the expectation for a random solver at a random checkpoint.";

struct Contender {
  Group pool;
  SelectionRule rule;
};

// On the first set of seeds, so that the later sets test it fairly.
Group BestSingleSolver(const Analysis& analysis) {
  const Indices instances = analysis.sets.empty() ? analysis.instances : analysis.sets[0].members;
  const size_t best = std::ranges::max(analysis.main_pool.members, {}, [&](const size_t& solver) {
    return analysis.selector.Count(analysis.rule, instances, {&solver, 1}, analysis.threshold)
        .solved;
  });
  return {analysis.solver(best).name, {best}};
}

std::vector<Contender> Rivals(const Analysis& analysis) {
  std::vector<Contender> rivals;
  for (const Group& pool : analysis.pools) {
    if (pool.members != analysis.main_pool.members) rivals.push_back({pool, analysis.rule});
  }
  if (analysis.main_pool.members.size() > 1) {
    rivals.push_back({BestSingleSolver(analysis), analysis.rule});
  }
  for (const Group& pool : analysis.versus) rivals.push_back({pool, analysis.rule});
  for (const SelectionRuleInfo& info : RecordedRules(analysis)) {
    if (info.rule != analysis.rule) rivals.push_back({analysis.main_pool, info.rule});
  }
  return rivals;
}

using Success = bool (Outcome::*)(double) const;

// instances, first, second, only_first, only_second, p_value
std::vector<Cell> PairedCounts(const Analysis& analysis, Indices instances, const Contender& rival,
                               Success success) {
  size_t paired = 0;
  size_t both = 0;
  size_t only_first = 0;
  size_t only_second = 0;
  for (const size_t i : instances) {
    const Outcome first = analysis.selector.Select(analysis.rule, i, analysis.main_pool.members);
    const Outcome second = analysis.selector.Select(rival.rule, i, rival.pool.members);
    if (!first.finished || !second.finished) continue;
    const bool a = (first.*success)(analysis.threshold);
    const bool b = (second.*success)(analysis.threshold);
    ++paired;
    both += a && b;
    only_first += a && !b;
    only_second += b && !a;
  }
  if (paired == 0) return {paired, {}, {}, {}, {}, {}};
  return {paired,     both + only_first, both + only_second,
          only_first, only_second,       McNemar(only_first, only_second)};
}

}  // namespace

Table Rules(const Analysis& analysis) {
  Table table{.title = "Selection rules",
              .notes = {std::string(kRandomNote), "A rule that gives no bound certifies nothing."},
              .columns = {"pool", "rule", "instances", Short("solved"), "certified",
                          Percent("solved_fraction"), Percent("certified_fraction")}};
  for (const Group& pool : analysis.pools) {
    size_t finished = 0;
    const auto add = [&](std::string_view rule, std::optional<double> solved,
                         std::optional<size_t> certified) {
      const auto known = [&](const Cell& cell) { return finished > 0 ? cell : Cell(); };
      table.Add({pool.name, rule, finished, known(solved), known(certified),
                 Fraction(solved, finished), Fraction(certified, finished)});
    };
    for (const SelectionRuleInfo& info : RecordedRules(analysis)) {
      const Tally tally =
          analysis.selector.Count(info.rule, analysis.instances, pool.members, analysis.threshold);
      finished = tally.instances;
      add(info.name, tally.solved, tally.certified);
    }
    add("random",
        analysis.selector.ExpectedSolved(analysis.instances, pool.members, analysis.threshold), {});
  }
  return table;
}

Table RulesBySolver(const Analysis& analysis) {
  Table table{.title = "Instances solved by each rule, among one solver's checkpoints",
              .notes = {std::string(kRandomNote)},
              .columns = {"solver", "instances"}};
  const std::vector<SelectionRuleInfo> rules = RecordedRules(analysis);
  for (const SelectionRuleInfo& info : rules) table.columns.emplace_back(std::string(info.name));
  table.columns.push_back(Short("random"));
  for (const size_t& solver : analysis.solvers) {
    const Indices pool(&solver, 1);
    const auto count = [&](SelectionRule rule) {
      return analysis.selector.Count(rule, analysis.instances, pool, analysis.threshold);
    };
    const size_t finished = count(SelectionRule::kC1).instances;
    std::vector<Cell> row = {analysis.solver(solver).name, finished};
    if (finished > 0) {
      for (const SelectionRuleInfo& info : rules) row.emplace_back(count(info.rule).solved);
      row.emplace_back(
          analysis.selector.ExpectedSolved(analysis.instances, pool, analysis.threshold));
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
    for (const SelectionRuleInfo& info : RecordedRules(analysis)) {
      if (info.rule == SelectionRule::kOracle) continue;
      std::vector<double> losses;
      for (const size_t i : analysis.instances) {
        const Outcome own = analysis.selector.Select(info.rule, i, pool.members);
        if (!own.finished || !own.point || !analysis.readings.AboveRounding(*own.point)) continue;
        const Outcome oracle = analysis.selector.Select(SelectionRule::kOracle, i, pool.members);
        losses.push_back(own.gap / std::max(oracle.gap, 0.0));
      }
      table.Add({pool.name, info.name, losses.size(), Quantile(losses, 0.5), Quantile(losses, 0.9),
                 Quantile(losses, 1)});
    }
  }
  return table;
}

Table Comparisons(const Analysis& analysis) {
  Table table{
      .title = fmt::format("Paired tests: first is {} with rule {}", analysis.main_pool.name,
                           Info(analysis.rule).name),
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
      std::vector<Cell> row = {set.name, outcome, rival.pool.name, Info(rival.rule).name};
      Append(row, PairedCounts(analysis, set.members, rival, success));
      table.Add(std::move(row));
    };
    for (const Contender& rival : rivals) {
      if (selector.KnowsGap(rival.rule)) add("solved", rival, &Outcome::Solves);
    }
    if (!selector.CanCertify(analysis.rule, set.members, analysis.main_pool.members)) continue;
    for (const Contender& rival : rivals) {
      if (selector.CanCertify(rival.rule, set.members, rival.pool.members)) {
        add("certified", rival, &Outcome::Certifies);
      }
    }
  }
  return table;
}

}  // namespace nearnash::tables
