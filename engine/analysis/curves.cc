#include "engine/analysis/curves.h"

#include <algorithm>

#include "engine/analysis/statistics.h"

namespace nearnash::reports {

std::vector<Quantity> RecordedQuantities(const Measures& measures) {
  std::vector<Quantity> quantities;
  for (const ColumnInfo& info : Columns()) quantities.push_back({info.name, info.column});
  quantities.push_back(
      {"best_current_gap", Column::kCurrentGap, Quantity::Derived::kSmallestSoFar});
  quantities.push_back(kBestCurrentNashConv);
  quantities.push_back({"exploitability", Column::kNashConv, Quantity::Derived::kPerPlayer});
  std::erase_if(quantities,
                [&](const Quantity& q) { return !measures.Has(Info(q.column).measure); });
  return quantities;
}

std::vector<double> Series(const Readings& readings, size_t solver, const Quantity& quantity) {
  using enum Quantity::Derived;
  std::vector<double> values(readings.run(solver).checkpoints);
  for (size_t k = 0; k < values.size(); ++k) {
    values[k] = readings.Largest(quantity.column, {solver, k});
    if (quantity.derived == kPerPlayer) values[k] /= static_cast<double>(readings.players());
    if (k > 0 && quantity.derived == kSmallestSoFar) values[k] = std::min(values[k], values[k - 1]);
    if (k > 0 && quantity.derived == kLargestSoFar) values[k] = std::max(values[k], values[k - 1]);
  }
  return values;
}

std::vector<CurvePoint> Curve(const Sample& sample, size_t solver, const Quantity& quantity) {
  if (sample.empty()) return {};
  std::vector<CurvePoint> curve(sample[0]->grid().checkpoints.size());
  std::vector<std::vector<double>> values(curve.size());
  for (const Readings* readings : sample) {
    const std::vector<double> series = Series(*readings, solver, quantity);
    for (size_t k = 0; k < series.size(); ++k) {
      if (std::isnan(series[k])) continue;
      values[k].push_back(series[k]);
      const auto count = static_cast<double>(++curve[k].instances);
      curve[k].gradients += (readings->Gradients({solver, k}) - curve[k].gradients) / count;
      curve[k].seconds += (readings->Seconds({solver, k}) - curve[k].seconds) / count;
    }
  }
  for (size_t k = 0; k < curve.size(); ++k) {
    std::ranges::sort(values[k]);
    curve[k].q25 = SortedQuantile(values[k], 0.25);
    curve[k].median = SortedQuantile(values[k], 0.5);
    curve[k].q75 = SortedQuantile(values[k], 0.75);
  }
  return curve;
}

std::vector<ComputePoint> ComputeCurve(const Selector& selector, Criterion criterion,
                                       double threshold, const Sample& sample, Indices pool) {
  std::vector<ComputePoint> curve;
  for (const Readings* readings : sample) {
    if (!readings->Finished(pool)) continue;
    const std::vector<Outcome> trace = selector.Trace(criterion, *readings, pool);
    curve.resize(trace.size());
    for (size_t k = 0; k < curve.size(); ++k) {
      ++curve[k].instances;
      curve[k].solved += trace[k].Solves(threshold);
      curve[k].certified += trace[k].Certifies(threshold);
      for (const size_t solver : pool) {
        // A run that ended early costs no more after that.
        const Point point{solver, std::min(k, readings->run(solver).checkpoints - 1)};
        curve[k].gradients += readings->Gradients(point);
        curve[k].seconds += readings->Seconds(point);
      }
    }
  }
  return curve;
}

}  // namespace nearnash::reports
