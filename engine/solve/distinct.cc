#include "engine/solve/distinct.h"

#include <cmath>

#include "engine/game/treeplex.h"

namespace nearnash {

bool DistinctSolutions::Add(Solution solution) {
  // In total variation: far above the error of a solution, and below any difference of interest.
  constexpr double kLeastDistance = 1e-4;
  std::vector<double> own(game_.terminals());
  ForEachEnding(game_, game_.probabilities, PlansOf(game_.players, solution.profile),
                [&](size_t z, double reach, auto) { own[z] = reach; });
  for (const std::vector<double>& other : outcomes_) {
    double distance = 0;
    for (size_t z = 0; z < own.size() && distance <= kLeastDistance; ++z) {
      distance += std::abs(own[z] - other[z]) / 2;
    }
    if (distance <= kLeastDistance) return false;
  }
  solutions_.push_back(std::move(solution));
  outcomes_.push_back(std::move(own));
  return true;
}

}  // namespace nearnash
