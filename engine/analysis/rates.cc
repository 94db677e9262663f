#include "engine/analysis/rates.h"

#include <algorithm>

#include "engine/analysis/statistics.h"

namespace nearnash::reports {
namespace {

// Rounding moves a preserved norm a little at every iteration, and a cost that is taken in
// proportion to the iterations a little off its whole number.
constexpr double kRelativeSlack = 1e-9;
// Rates keep four decimals, so that a constant series has the rate 0, and not -7e-18.
constexpr double kRateSteps = 1e4;

double AtEqualGradients(const Readings& readings, size_t solver, const std::vector<double>& series,
                        Indices rivals) {
  double budget = INFINITY;
  for (const size_t rival : rivals) {
    const RunRecord& run = readings.run(rival);
    if (run.finished) budget = std::min(budget, static_cast<double>(run.cost.gradients));
  }
  for (size_t k = series.size(); k-- > 0;) {
    if (readings.Gradients({solver, k}) <= budget * (1 + kRelativeSlack)) return series[k];
  }
  return NAN;
}

}  // namespace

bool HasClaims(const Solver& solver) {
  return solver.family == "irprm+" && solver.weights == Schedule();
}

Fits FitRates(const Sample& sample, size_t solver, const Quantity& quantity, Indices rivals) {
  const auto keep = [](std::vector<double>& values, double value) {
    if (!std::isnan(value)) values.push_back(value);
  };
  Fits fits;
  for (const Readings* readings : sample) {
    if (!readings->run(solver).finished) continue;
    ++fits.runs;
    const std::vector<double> series = Series(*readings, solver, quantity);
    const double floor = kRoundingTolerance * std::ranges::max(readings->facts().stakes);
    const double rate = FitRate(readings->grid().checkpoints, series, floor);
    keep(fits.rates, std::round(rate * kRateSteps) / kRateSteps + 0.0);
    keep(fits.last, series.back());
    keep(fits.at_equal_gradients, AtEqualGradients(*readings, solver, series, rivals));
    fits.vanished += std::isnan(rate) && series.back() <= floor;
  }
  return fits;
}

bool NormNeverFalls(const Readings& readings, size_t solver) {
  for (size_t player = 0; player < readings.players(); ++player) {
    double peak = 0;
    for (size_t k = 0; k < readings.run(solver).checkpoints; ++k) {
      const double norm = readings.At(Column::kPlayerRegretNorm, {solver, k}, player);
      if (!(norm >= peak * (1 - kRelativeSlack))) return false;
      peak = std::max(peak, norm);
    }
  }
  return true;
}

}  // namespace nearnash::reports
