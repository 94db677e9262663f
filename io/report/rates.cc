// Fitted rates of convergence, and the claims that Sullins and Kash (2026) prove of IR-PRM+.
#include "engine/analysis/rates.h"

#include <algorithm>

#include "engine/analysis/statistics.h"
#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

void AddClaims(const Analysis& analysis, const Group& setting, size_t solver, Table& table) {
  Sample sample = analysis.digest.SampleOf(setting.members);
  std::erase_if(sample, [&](const Readings* readings) {
    return readings->players() != 2 || !readings->run(solver).finished;
  });
  if (sample.empty()) return;
  const std::string& name = analysis.solver(solver).name;
  if (analysis.Has(Measure::kRegretNorm)) {
    const size_t agree = std::ranges::count_if(
        sample, [&](const Readings* readings) { return NormNeverFalls(*readings, solver); });
    table.Add({setting.name, name, "the regret norm never decreases", sample.size(), agree, Cell(),
               Cell(), agree == sample.size()});
  }
  for (const Claim& claim : kClaims) {
    if (!analysis.Has(Info(claim.quantity.column).measure)) continue;
    Fits fits = FitRates(sample, solver, claim.quantity);
    const size_t judged = fits.rates.size() + fits.vanished;
    const size_t agree = fits.vanished + std::ranges::count_if(fits.rates, [&](double rate) {
                           return rate <= claim.slowest_rate;
                         });
    table.Add({setting.name, name, claim.text, judged, agree, Median(fits.rates),
               claim.slowest_rate, judged > 0 ? Cell(2 * agree > judged) : Cell()});
  }
}

}  // namespace

Table Rates(const Analysis& analysis) {
  Table table{
      .title = "Fitted rates: r in c t^r, over each run's last two decades above rounding error",
      .notes = {"rate, last and at_equal_gradients are medians over the runs. The last of them is "
                "read where a run had used no more gradients than the instance's cheapest run."},
      .columns = {"game", "quantity", "solver", "runs", Short("rate"), Short("rate_q25"),
                  Short("rate_q75"), Short("last"), Short("at_equal_gradients")}};
  for (const Group& setting : BySetting(analysis.grid, analysis.instances)) {
    const Sample sample = analysis.digest.SampleOf(setting.members);
    for (const Claim& claim : kClaims) {
      if (sample.empty() || !analysis.Has(Info(claim.quantity.column).measure)) continue;
      for (const size_t solver : analysis.learners) {
        Fits fits = FitRates(sample, solver, claim.quantity, analysis.learners);
        table.Add({setting.name, claim.quantity.name, analysis.solver(solver).name, fits.runs,
                   Median(fits.rates), Quantile(fits.rates, 0.25), Quantile(fits.rates, 0.75),
                   Median(fits.last), Median(fits.at_equal_gradients)});
      }
    }
  }
  return table;
}

Table Claims(const Analysis& analysis) {
  Table table{
      .title = "What is proved of IR-PRM+ with uniform weights",
      .notes = {"The proofs are for two-player zero-sum matrix games, and such trees with an "
                "equilibrium that reaches every infoset. Gaps here are NashConv.",
                "A run agrees if its fitted rate is at most rate_limit. A rate is shown when most "
                "runs agree, and the norm's monotonicity when all do."},
      .columns = {"game", "solver", "claim", "runs", "agree", Short("median_rate"),
                  Short("rate_limit"), "shown"}};
  for (const Group& setting : BySetting(analysis.grid, analysis.instances)) {
    for (const size_t solver : analysis.solvers) {
      if (HasClaims(analysis.solver(solver))) AddClaims(analysis, setting, solver, table);
    }
  }
  return table;
}

}  // namespace nearnash::reports::tables
