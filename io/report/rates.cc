// Fitted rates of convergence, and the claims that Sullins and Kash (2026) prove of IR-PRM+.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/analysis/statistics.h"
#include "io/report/series.h"
#include "io/report/tables.h"

namespace nearnash::tables {
namespace {

// Rounding moves a preserved norm a little at every iteration.
constexpr double kNormTolerance = 1e-9;
// A finite run cannot pin an exponent down more closely.
constexpr double kRateTolerance = 0.1;

struct Claim {
  Quantity quantity;
  std::string_view text;
  double slowest_rate;
};

constexpr std::array<Claim, 5> kClaims = {{
    {{"regret_norm", Column::kPlayerRegretNorm}, "the regret norm is bounded", kRateTolerance},
    {{"peak_external_regret", Column::kPlayerExternalRegret, Quantity::Running::kLargest},
     "external regret is bounded",
     kRateTolerance},
    {{"nashconv", Column::kNashConv}, "the average's gap is O(1/T)", -1 + kRateTolerance},
    {kBestCurrentNashConv, "the best iterate's gap is O(1/sqrt T)", -0.5 + kRateTolerance},
    {{"current_nashconv", Column::kCurrentNashConv}, "the current gap tends to 0", -kRateTolerance},
}};

// Of one solver's finished runs.
struct Fits {
  std::vector<double> rates;
  std::vector<double> last;
  std::vector<double> at_budget;
  size_t vanished = 0;  // Runs that fell to rounding error before a rate could be fitted.
};

// So that a constant series has the rate 0, and not -7e-18.
double Rounded(double rate) { return std::round(rate * 1e4) / 1e4 + 0.0; }

std::vector<Pair> FinishedRuns(const Analysis& analysis, Indices instances, size_t solver) {
  std::vector<Pair> pairs;
  for (const size_t instance : instances) {
    const RunState& run = analysis.readings.run({instance, solver});
    if (run.finished && run.checkpoints > 0) pairs.push_back({instance, solver});
  }
  return pairs;
}

// By instance: the fewest gradients that any finished learner used on it.
std::vector<double> Budgets(const Analysis& analysis) {
  std::vector<double> budgets(analysis.results.grid.instances.size(), INFINITY);
  for (const size_t solver : analysis.Learners()) {
    for (const Pair pair : FinishedRuns(analysis, analysis.instances, solver)) {
      const auto used = static_cast<double>(analysis.results.run(pair).cost.gradients);
      budgets[pair.instance] = std::min(budgets[pair.instance], used);
    }
  }
  return budgets;
}

// The series at its last checkpoint within the budget.
double AtBudget(const Analysis& analysis, Pair pair, const std::vector<double>& series,
                double budget) {
  const auto used = static_cast<double>(analysis.results.run(pair).cost.gradients);
  for (size_t k = series.size(); k-- > 0;) {
    if (used * analysis.ShareOfCost(pair, k) <= budget * (1 + 1e-9)) return series[k];
  }
  return NAN;
}

Fits Fit(const Analysis& analysis, const std::vector<Pair>& pairs, const Quantity& quantity,
         const std::vector<double>& budgets) {
  const auto keep = [](std::vector<double>& values, double value) {
    if (!std::isnan(value)) values.push_back(value);
  };
  Fits fits;
  for (const Pair pair : pairs) {
    const std::vector<double> series = Series(analysis.readings, pair, quantity);
    const double floor =
        kRoundingTolerance * std::ranges::max(analysis.results.facts[pair.instance].payoff_ranges);
    const double rate = Rounded(FitRate(analysis.results.grid.checkpoints, series, floor));
    keep(fits.rates, rate);
    keep(fits.last, series.back());
    keep(fits.at_budget, AtBudget(analysis, pair, series, budgets[pair.instance]));
    fits.vanished += std::isnan(rate) && series.back() <= floor;
  }
  return fits;
}

bool NormNeverFalls(const Readings& readings, Pair pair) {
  for (size_t player = 0; player < readings.players(pair.instance); ++player) {
    double peak = 0;
    for (size_t k = 0; k < readings.run(pair).checkpoints; ++k) {
      const double norm = readings.At(Column::kPlayerRegretNorm, {pair, k}, player);
      if (!(norm >= peak * (1 - kNormTolerance))) return false;
      peak = std::max(peak, norm);
    }
  }
  return true;
}

void AddClaims(const Analysis& analysis, const Group& setting, size_t solver,
               const std::vector<double>& budgets, Table& table) {
  const Readings& readings = analysis.readings;
  std::vector<Pair> pairs = FinishedRuns(analysis, setting.members, solver);
  std::erase_if(pairs, [&](Pair pair) { return readings.players(pair.instance) != 2; });
  if (pairs.empty()) return;
  const std::string& name = analysis.solver(solver).name;
  if (readings.Has(Column::kPlayerRegretNorm)) {
    const auto agree = static_cast<size_t>(
        std::ranges::count_if(pairs, [&](Pair pair) { return NormNeverFalls(readings, pair); }));
    table.Add({setting.name,
               name,
               "the regret norm never decreases",
               pairs.size(),
               agree,
               {},
               {},
               agree == pairs.size()});
  }
  for (const Claim& claim : kClaims) {
    if (!readings.Has(claim.quantity.column)) continue;
    Fits fits = Fit(analysis, pairs, claim.quantity, budgets);
    const size_t judged = fits.rates.size() + fits.vanished;
    const size_t agree = fits.vanished + std::ranges::count_if(fits.rates, [&](double rate) {
                           return rate <= claim.slowest_rate;
                         });
    table.Add({setting.name, name, claim.text, judged, agree, Quantile(fits.rates, 0.5),
               claim.slowest_rate, judged > 0 ? Cell(2 * agree > judged) : Cell()});
  }
}

}  // namespace

bool HasClaims(const Solver& solver) {
  return solver.family == "irprm+" && solver.weights == Schedule();
}

Table Rates(const Analysis& analysis) {
  Table table{
      .title = "Fitted rates: r in c t^r, over each run's last two decades above rounding error",
      .notes = {"rate, last and at_equal_gradients are medians over the runs. The last of them is "
                "read where a run had used no more gradients than the instance's cheapest run."},
      .columns = {"game", "quantity", "solver", "runs", Short("rate"), Short("rate_q25"),
                  Short("rate_q75"), Short("last"), Short("at_equal_gradients")}};
  const std::vector<double> budgets = Budgets(analysis);
  const std::vector<size_t> learners = analysis.Learners();
  for (const Group& setting : analysis.BySetting()) {
    for (const Claim& claim : kClaims) {
      if (!analysis.readings.Has(claim.quantity.column)) continue;
      for (const size_t solver : learners) {
        const std::vector<Pair> pairs = FinishedRuns(analysis, setting.members, solver);
        Fits fits = Fit(analysis, pairs, claim.quantity, budgets);
        table.Add({setting.name, claim.quantity.name, analysis.solver(solver).name, pairs.size(),
                   Quantile(fits.rates, 0.5), Quantile(fits.rates, 0.25),
                   Quantile(fits.rates, 0.75), Quantile(fits.last, 0.5),
                   Quantile(fits.at_budget, 0.5)});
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
  const std::vector<double> budgets = Budgets(analysis);
  for (const Group& setting : analysis.BySetting()) {
    for (const size_t solver : analysis.solvers) {
      if (HasClaims(analysis.solver(solver))) AddClaims(analysis, setting, solver, budgets, table);
    }
  }
  return table;
}

}  // namespace nearnash::tables
