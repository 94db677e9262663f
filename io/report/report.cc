#include "io/report/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/analysis/rates.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/families/builtin.h"
#include "io/report/tables.h"

namespace nearnash {
namespace {

using reports::Analysis;
namespace tables = reports::tables;

constexpr size_t kShortListing = 16;

// Says what the file lacks for a table; empty if nothing.
using Requirement = std::string_view (*)(const Analysis&);

std::string_view Nothing(const Analysis& /*analysis*/) { return {}; }

std::string_view Learner(const Analysis& analysis) {
  return analysis.learners.empty() ? "a solver other than path" : "";
}

std::string_view Gap(const Analysis& analysis) {
  return analysis.Has(Measure::kGap) ? "" : "the measure 'gap'";
}

std::string_view Sets(const Analysis& analysis) {
  return analysis.sets.empty() ? "sets of seeds, given as --set NAME=0-63" : "";
}

std::string_view Drawn(const Analysis& analysis) {
  const bool drawn = std::ranges::any_of(analysis.instances, [&](size_t i) {
    const Family* family = FindFamily(analysis.instance(i).game);
    return family != nullptr &&
           std::ranges::count(family->parameters, Parameter::Kind::kDrawn, &Parameter::kind) > 0;
  });
  return drawn ? "" : "a game family with drawn parameters";
}

std::string_view Series(const Analysis& analysis) {
  const bool recorded = analysis.Has(Measure::kGap) || analysis.Has(Measure::kCurrentGap) ||
                        analysis.Has(Measure::kRegretNorm) ||
                        analysis.Has(Measure::kExternalRegret);
  return recorded ? Learner(analysis)
                  : "one of the measures gap, current_gap, regret_norm and external_regret";
}

std::string_view Claimed(const Analysis& analysis) {
  const bool claimed = std::ranges::any_of(
      analysis.solvers, [&](size_t s) { return reports::HasClaims(analysis.solver(s)); });
  return claimed ? Series(analysis) : "runs of irprm+ with uniform weights, such as irprm+_sim_w0";
}

struct Entry {
  ReportTableInfo info;
  Table (*make)(const Analysis&);
  Requirement lacks = Nothing;
};

const std::vector<Entry>& Entries() {
  namespace t = tables;
  static const std::vector<Entry> entries = {
      {{"summary", "how complete the file is, and the headline counts"}, t::Summary},
      {{"violations", "every bound that lies below the exact gain"}, t::Violations},
      {{"pools", "solved and certified by each pool, at four thresholds"}, t::ByPool},
      {{"games", "the same for each game family"}, t::ByGame},
      {{"sets", "the same for each set of seeds, such as held-out"}, t::BySet, Sets},
      {{"solvers", "the same for each solver alone"}, t::BySolver},
      {{"solver_thresholds", "each solver alone, at four thresholds"}, t::BySolverAndThreshold},
      {{"ablation", "the pool with only, and without, each solver family"}, t::Ablation},
      {{"comparisons", "exact McNemar tests between pools and between rules"}, t::Comparisons},
      {{"rules", "every selection rule, for each pool"}, t::ByCriterion},
      {{"solver_rules", "every selection rule, for each solver"}, t::BySolverAndCriterion, Gap},
      {{"loss", "the selected gap over the oracle's"}, t::Loss, Gap},
      {{"certificates", "violations, and certificate over gap"}, t::Certificates, Learner},
      {{"looseness", "which term makes each certificate loose"}, t::LoosenessOfPool, Learner},
      {{"solver_looseness", "the same for each solver"}, t::LoosenessBySolver, Learner},
      {{"selected", "each instance's selected profile"}, t::Selected},
      {{"runs", "each run's selected, best and last checkpoint"}, t::Runs},
      {{"cost", "CPU time and gradients of each solver"}, t::Costs},
      {{"rates", "fitted rates of convergence, and values at equal gradients"}, t::Rates, Series},
      {{"claims", "what is proved of IR-PRM+, against the runs"}, t::Claims, Claimed},
      {{"ratios", "the distribution of certificate over gap", true}, t::Ratios, Learner},
      {{"curves", "median and quartiles of each column over time", true}, t::Curves, Learner},
      {{"parameters", "drawn parameters against the selected gap", true}, t::Parameters, Drawn},
      {{"compute", "solved fraction against gradients and CPU time", true}, t::Compute},
  };
  return entries;
}

// The tables that say most about a file of this shape.
std::vector<std::string_view> Overview(const Analysis& analysis) {
  const bool one_instance = analysis.instances.size() == 1;
  const bool learners = Learner(analysis).empty();
  const std::vector<std::pair<std::string_view, bool>> choices = {
      {"summary", true},
      {"violations", true},
      {"selected", analysis.instances.size() <= kShortListing},
      {"runs", one_instance},
      {"pools", !one_instance},
      {"games", reports::ByFamily(analysis.grid, analysis.instances).size() > 1 &&
                    analysis.instances.size() > kShortListing},
      {"sets", analysis.sets.size() > 1},
      {"solvers", !one_instance && analysis.solvers.size() > 1},
      {"certificates", learners},
      {"looseness", learners},
      {"claims", Claimed(analysis).empty() && analysis.Has(Measure::kRegretNorm)},
  };
  std::vector<std::string_view> names;
  for (const auto& [name, shown] : choices) {
    if (shown) names.push_back(name);
  }
  return names;
}

}  // namespace

std::vector<ReportTableInfo> ReportTables() {
  std::vector<ReportTableInfo> infos;
  std::ranges::transform(Entries(), std::back_inserter(infos), &Entry::info);
  return infos;
}

Report::Report(const Results& results, const ReportOptions& options)
    : analysis_(std::make_shared<Analysis>(results, options)) {}

std::vector<Field> Report::Fields() const { return tables::Fields(*analysis_); }

std::optional<std::string> Report::Unfinished() const {
  return analysis_->Unfinished(analysis_->digest.completion());
}

std::vector<std::string_view> Report::Available() const {
  std::vector<std::string_view> names;
  for (const Entry& entry : Entries()) {
    if (entry.lacks(*analysis_).empty()) names.push_back(entry.info.name);
  }
  return names;
}

Table Report::Get(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Entry& entry : Entries()) {
    names.push_back(entry.info.name);
    if (entry.info.name != name) continue;
    if (const std::string_view lacking = entry.lacks(*analysis_); !lacking.empty()) {
      throw InputError(fmt::format("the table '{}' needs {}", name, lacking));
    }
    Table table = entry.make(*analysis_);
    table.name = name;
    return table;
  }
  throw InputError(fmt::format("unknown table '{}'; the choices are all, {}", Printable(name),
                               fmt::join(names, ", ")));
}

std::vector<Table> Report::Tables(std::string_view names) const {
  std::vector<Table> made;
  const auto add = [&](std::string_view name, bool even_if_empty) {
    if (std::ranges::count(made, name, &Table::name) > 0) return;
    Table table = Get(name);
    if (even_if_empty || !table.rows.empty() || table.more_rows) made.push_back(std::move(table));
  };
  const std::vector<std::string_view> asked = Split(names, ',');
  if (asked.empty()) {
    for (const std::string_view name : Overview(*analysis_)) add(name, false);
  }
  for (const std::string_view name : asked) {
    if (name != "all") {
      add(name, true);
      continue;
    }
    for (const Entry& entry : Entries()) {
      if (!entry.info.figure && entry.lacks(*analysis_).empty()) add(entry.info.name, false);
    }
  }
  return made;
}

}  // namespace nearnash
