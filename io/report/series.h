// One quantity of one run, over its checkpoints.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "engine/analysis/readings.h"

namespace nearnash::tables {

struct Quantity {
  enum class Running { kNone, kSmallest, kLargest };

  std::string_view name;
  Column column;  // A per-player one gives its largest.
  Running running = Running::kNone;
};

inline constexpr Quantity kBestCurrentGap = {"best_current_gap", Column::kCurrentGap,
                                             Quantity::Running::kSmallest};
inline constexpr Quantity kBestCurrentNashConv = {"best_current_nashconv", Column::kCurrentNashConv,
                                                  Quantity::Running::kSmallest};

inline std::vector<double> Series(const Readings& readings, Pair pair, const Quantity& quantity) {
  std::vector<double> values(readings.run(pair).checkpoints);
  for (size_t k = 0; k < values.size(); ++k) {
    values[k] = readings.Largest(quantity.column, {pair, k});
    if (k == 0 || quantity.running == Quantity::Running::kNone) continue;
    values[k] = quantity.running == Quantity::Running::kSmallest
                    ? std::min(values[k], values[k - 1])
                    : std::max(values[k], values[k - 1]);
  }
  return values;
}

}  // namespace nearnash::tables
