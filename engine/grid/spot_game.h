// A hold'em spot in a grid.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/grid/grid_game.h"
#include "engine/holdem/spot.h"

namespace nearnash {

struct SpotGridOptions {
  double weight = 1;    // In means over boards.
  int kept_street = 0;  // The last whose strategies are stored.
  bool keep_c1 = false;
};

// Throws InputError, with the reason, for a solver or measure that cannot run on spots.
void CheckSpotGrid(const Grid& grid);

// Whether the spot's weight counts other flops, which its ranges tell apart from its own.
bool MisweighsFlop(const holdem::Spot& spot, const SpotGridOptions& options);
inline constexpr std::string_view kMisweighedFlops =
    "a range favours some suits, so a flop does not stand for those with other suits, and the "
    "means over these boards are not those over all flops";

// Of all that decides what a results file holds of the spot.
uint64_t GridFingerprint(const holdem::Spot& spot, const SpotGridOptions& options);

// A run's stored profile is the players' values, then their gains, then the kept strategies.
struct PackedSpot {
  Score score;
  std::span<const double> strategies;
};

PackedSpot UnpackSpot(size_t players, std::span<const double> packed);

class SpotGame : public GridGame {
 public:
  SpotGame(holdem::Spot given, SpotGridOptions chosen) : spot(std::move(given)), options(chosen) {}

  InstanceFacts Facts(const Grid& grid) const override;
  std::vector<Lanes> Prepare(Cohort& cohort, const std::vector<Solver>& members) const override;

  const holdem::Spot spot;
  const SpotGridOptions options;
};

}  // namespace nearnash
