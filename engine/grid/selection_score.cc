#include "engine/grid/selection_score.h"

namespace nearnash {

double SelectionScore(const InstanceFacts& facts, const RowLayout& layout,
                      std::span<const double> row) {
  const auto at = [&](Column column, size_t player) -> double {
    const auto values = layout.Of(row, column);
    return values.empty() ? NAN : values[player];
  };
  const double c1 = at(Column::kC1, 0);
  if (facts.in_payoff_units) return c1;
  return MaxInStakes(facts, [&](size_t i) {
    const double regret = at(Column::kPlayerRegret, i) + at(Column::kPlayerCorrection, i);
    return BoundOfPlayer({c1, at(Column::kPlayerC1Term, i), regret, at(Column::kPlayerGain, i)},
                         !std::isnan(regret));
  });
}

}  // namespace nearnash
