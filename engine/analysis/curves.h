// Runs over time.
#pragma once

#include <string_view>
#include <vector>

#include "engine/analysis/selection.h"

namespace nearnash::reports {

struct Quantity {
  enum class Derived { kNone, kSmallestSoFar, kLargestSoFar, kPerPlayer };

  std::string_view name;
  Column column;  // A per-player one gives its largest.
  Derived derived = Derived::kNone;
};

inline constexpr Quantity kBestCurrentNashConv = {"best_current_nashconv", Column::kCurrentNashConv,
                                                  Quantity::Derived::kSmallestSoFar};

// Every recorded column, and what is derived from them.
std::vector<Quantity> RecordedQuantities(const Measures& measures);

// By checkpoint.
std::vector<double> Series(const Readings& readings, size_t solver, const Quantity& quantity);

// One checkpoint of a solver, over the instances on which it has a value there.
struct CurvePoint {
  size_t instances = 0;
  double gradients = 0;  // The mean, as for the CPU time.
  double seconds = 0;
  double q25 = NAN;
  double median = NAN;
  double q75 = NAN;
};

std::vector<CurvePoint> Curve(const Sample& sample, size_t solver, const Quantity& quantity);

// One checkpoint of a pool, summed over the instances that the pool has finished.
struct ComputePoint {
  size_t instances = 0;
  double gradients = 0;
  double seconds = 0;
  size_t solved = 0;
  size_t certified = 0;
};

std::vector<ComputePoint> ComputeCurve(const Selector& selector, Criterion criterion,
                                       double threshold, const Sample& sample, Indices pool);

}  // namespace nearnash::reports
