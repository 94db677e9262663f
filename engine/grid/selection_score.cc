#include "engine/grid/selection_score.h"

#include <algorithm>
#include <cmath>

namespace nearnash {

double SelectionScore(const InstanceFacts& facts, const RowLayout& layout,
                      std::span<const double> row) {
  const double c1 = layout.Of(row, Column::kC1)[0];
  if (facts.in_payoff_units || std::isnan(c1)) return c1;
  const auto gains = layout.Of(row, Column::kPlayerGain);
  double largest = -INFINITY;
  for (size_t i = 0; i < facts.players(); ++i) {
    double bound = layout.Of(row, Column::kPlayerRegret)[i] +
                   layout.Of(row, Column::kPlayerCorrection)[i] +
                   layout.Of(row, Column::kPlayerC1Term)[i];
    if (std::isnan(bound)) bound = gains.empty() ? c1 : gains[i];  // It has no certificates.
    largest = std::max(largest, facts.stakes[i] > 0 ? bound / facts.stakes[i] : 0);
  }
  return largest;
}

}  // namespace nearnash
