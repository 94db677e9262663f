// What each player could do against a profile, action by action.
#pragma once

#include <span>
#include <vector>

#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

// All by the player's sequence. A value is the expected payoff of taking the action, given that
// play is at its infoset. It is NaN where chance and the others never let play come there.
struct Response {
  std::vector<double> best;         // A pure best response, at every infoset.
  std::vector<double> values;       // If the player then follows the profile.
  std::vector<double> best_values;  // If it then follows the best response.
};

std::vector<Response> ResponsesTo(const Game& game, const Profile& profile);

// The pure strategy that takes the first action of the highest value at each infoset.
std::vector<double> GreedyStrategy(std::span<const Infoset> infosets,
                                   const std::vector<double>& values);

}  // namespace nearnash
