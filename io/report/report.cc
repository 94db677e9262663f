#include "io/report/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/analysis/rates.h"
#include "engine/base/text.h"
#include "engine/families/builtin.h"
#include "io/formats/spot_file.h"
#include "io/report/tables.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using reports::Analysis;
namespace tables = reports::tables;

// The most instances and games that an overview lists one by one.
constexpr size_t kShortListing = 16;
constexpr size_t kMostBoardsListed = 200;
constexpr size_t kMostGamesListed = 12;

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

std::string_view Spots(const Analysis& analysis) {
  const auto is_spot = [&](size_t i) { return IsSpot(analysis.instance(i)); };
  return std::ranges::any_of(analysis.instances, is_spot) ? "" : "a hold'em spot";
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

std::string_view Verified(const Analysis& analysis) {
  return analysis.criterion == reports::Criterion::kC1 ? ""
                                                       : "the rule c1, whose profiles are kept";
}

// What a table's reader must be told.
enum Caveats : unsigned {
  kJoinsGames = 1,  // Its counts or ratios are over all the games.
  kSampled = 2,     // It needs every checkpoint, and so reads a sample of a very large grid.
};

struct Entry {
  ReportTableInfo info;
  Table (*make)(const Analysis&);
  Requirement lacks = Nothing;
  unsigned caveats = 0;
};

const std::vector<Entry>& Entries() {
  namespace t = tables;
  static const std::vector<Entry> entries = {
      {{"summary", "how complete the file is, and the headline counts"}, t::Summary},
      {{"violations", "every bound that lies below the exact gain"}, t::Violations},
      {{"exploitability", "the last exploitability, solvers by games"}, t::Exploitability},
      {{"pools", "solved and certified by each pool, at four thresholds"},
       t::ByPool,
       Nothing,
       kJoinsGames},
      {{"games", "the same for each game"}, t::CountsByGame},
      {{"sets", "the same for each set of seeds, such as held-out"}, t::BySet, Sets, kJoinsGames},
      {{"solvers", "the same for each solver alone"}, t::BySolver, Nothing, kJoinsGames},
      {{"solver_thresholds", "each solver alone, at four thresholds"},
       t::BySolverAndThreshold,
       Nothing,
       kJoinsGames},
      {{"ablation", "the pool with only, and without, each solver family"},
       t::Ablation,
       Nothing,
       kJoinsGames},
      {{"comparisons", "exact McNemar tests between pools and between rules"},
       t::Comparisons,
       Nothing,
       kJoinsGames},
      {{"rules", "every selection rule, for each pool"}, t::ByCriterion, Nothing, kJoinsGames},
      {{"solver_rules", "every selection rule, for each solver"},
       t::BySolverAndCriterion,
       Gap,
       kJoinsGames},
      {{"loss", "the selected gap over the oracle's"}, t::Loss, Gap, kJoinsGames},
      {{"certificates", "violations, and certificate over gap"},
       t::Certificates,
       Learner,
       kJoinsGames | kSampled},
      {{"looseness", "which term makes each certificate loose"},
       t::LoosenessOfPool,
       Learner,
       kJoinsGames | kSampled},
      {{"solver_looseness", "the same for each solver"},
       t::LoosenessBySolver,
       Learner,
       kJoinsGames | kSampled},
      {{"selected", "each instance's selected profile"}, t::Selected},
      {{"values", "values and chosen probabilities, against parameters"}, t::Values, Verified},
      {{"boards", "each hold'em spot's values and first choice"}, t::Boards, Spots},
      {{"board_means", "their weighted means over boards"}, t::BoardMeans, Spots},
      {{"frequencies", "how often each action of the first street is taken"},
       t::Frequencies,
       Spots},
      {{"runs", "each run's selected, best and last checkpoint"}, t::Runs},
      {{"cost", "CPU time and gradients of each solver"}, t::Costs},
      {{"rates", "fitted rates of convergence, and values at equal gradients"},
       t::Rates,
       Series,
       kSampled},
      {{"claims", "what is proved of IR-PRM+, against the runs"}, t::Claims, Claimed, kSampled},
      {{"ratios", "the distribution of certificate over gap", true}, t::Ratios, Learner, kSampled},
      {{"curves", "median and quartiles of each column over time", true},
       t::Curves,
       Learner,
       kSampled},
      {{"parameters", "drawn parameters against the selected gap", true}, t::Parameters, Drawn},
      {{"compute", "solved fraction against gradients and CPU time", true},
       t::Compute,
       Nothing,
       kSampled},
      {{"labels", "what the figures call each game and solver", true}, t::LabelList},
  };
  return entries;
}

// The tables that say most about a file of this shape.
std::vector<std::string_view> Overview(const Analysis& analysis) {
  const bool spots = Spots(analysis).empty();
  const bool one_instance = analysis.instances.size() == 1;
  const bool few_games = analysis.games.size() <= kMostGamesListed;
  const bool papers = analysis.presentation.overview == "certificates";
  const bool certified = papers && !analysis.learners.empty();
  const auto all = analysis.Count(analysis.criterion, analysis.instances, analysis.solvers);
  // A table of counts says nothing of one instance, nor if they are all 0.
  const bool counts = !one_instance && (papers || all.solved.value_or(0) > 0);
  const std::vector<std::pair<std::string_view, bool>> choices = {
      {"exploitability", !papers && few_games && analysis.digest.completion().finished > 0},
      {"board_means", spots && !one_instance},
      {"boards", spots && analysis.instances.size() <= kMostBoardsListed},
      {"summary", true},
      {"violations", true},
      {"selected", analysis.instances.size() <= kShortListing},
      {"runs", papers && one_instance},
      {"pools", papers && counts},
      {"games", counts && few_games && analysis.games.size() > 1 &&
                    analysis.instances.size() > kShortListing},
      {"sets", counts && analysis.sets.size() > 1},
      {"solvers", counts && analysis.solvers.size() > 1},
      {"values", !analysis.probabilities.empty()},
      {"certificates", certified},
      {"looseness", certified},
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

std::vector<std::string_view> Report::Available(bool figures) const {
  std::vector<std::string_view> names;
  for (const Entry& entry : Entries()) {
    if ((figures || !entry.info.figure) && entry.lacks(*analysis_).empty())
      names.push_back(entry.info.name);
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
    if ((entry.caveats & kJoinsGames) != 0 && analysis_->games.size() > 1) {
      table.title += fmt::format(": all {} games together", analysis_->games.size());
    }
    if ((entry.caveats & kSampled) != 0 && analysis_->sample.size() < analysis_->instances.size()) {
      table.notes.push_back(
          fmt::format("Quantiles, fits and curves are of {} of the {} instances, evenly spread.",
                      analysis_->sample.size(), analysis_->instances.size()));
    }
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
    for (const std::string_view each : Available(false)) add(each, false);
  }
  return made;
}

}  // namespace nearnash
