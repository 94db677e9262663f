// What each hand is worth at chosen points of play, in double precision.
#pragma once

#include <span>
#include <vector>

#include "engine/holdem/answer.h"
#include "engine/holdem/spot.h"

namespace nearnash::holdem {

// By hand of one player's range. A hand that the board blocks has a reach of 0. Its value and
// equity are NaN, as are those of a hand that the others never meet there.
struct HandReadings {
  std::vector<double> reach;  // The probability of the player's own actions so far.
  // The chance of the place and this hand together, up to a factor common to all the hands: the
  // hand's weight and reach, times the others' on the hands that it leaves them.
  std::vector<double> frequency;
  std::vector<double> value;   // The payoff to expect, counted from the start of the spot.
  std::vector<double> equity;  // The share of a pot won if those still in checked it down.
};

struct Inspection {
  std::vector<HandReadings> players;
  std::vector<double> action_values;  // At a decision: [action][hand of the player who acts].
};

// One for each place, which may be any node. All of them together cost about one ScoreAnswer.
std::vector<Inspection> Inspect(const Spot& spot, const Answer& answer,
                                std::span<const Place> places);

}  // namespace nearnash::holdem
