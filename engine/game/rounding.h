// How far rounding can have moved the gains that are computed in doubles.
#pragma once

#include <vector>

#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

struct GainBounds {
  double low = 0;
  double high = 0;
};

// By player: an interval that holds its exact gain, whether the game's and the profile's numbers
// are taken as doubles or as any fractions that round to them. Its width follows the payoffs that
// the profile and the best responses run into, and so ignores a penalty that they avoid.
std::vector<GainBounds> BoundGains(const Game& game, const Profile& profile);

}  // namespace nearnash
