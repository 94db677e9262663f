// A small spot as an explicit tree, which every command for such games takes.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "engine/holdem/spot.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash::holdem {

// Its .efg file then stays within the size that can be read back.
inline constexpr double kMaxExpandedNodes = 20e6;

// The size of a spot as an explicit tree in which every card is a move of chance. In doubles,
// since a three-way turn has more than 10^13 terminals.
struct ExplicitSize {
  double deals = 0;
  double terminals = 0;
  double expanded_nodes = 0;  // Of Expand's tree.
  std::array<double, kMaxSeats> infosets{};
  std::array<double, kMaxSeats> sequences{};
};

ExplicitSize MeasureSpot(const Spot& spot);

// The ways for the board to come to a street, once the hands are dealt.
double Runouts(const Spot& spot, int street);

// "AhKd" at the start, and later "AhKd: check, bet 90".
std::string InfosetLabel(const Spot& spot, const Place& place, Hand hand);

// An infoset of the explicit tree is a hand at a place.
struct HandAtPlace {
  Place place;
  size_t hand;  // In the player's range.
};

struct Expansion {
  Game game;
  std::vector<std::vector<HandAtPlace>> infosets;  // [player][infoset]
};

// Throws InputError for a spot that is too large.
void CheckExpandable(const Spot& spot);

// Chance deals all the hands in one move, and an infoset's actions are its node's children. An
// all-in before the river is one terminal, with the mean payoffs over the cards to come. Locks play
// no part. Throws InputError at once for a spot that is too large.
Expansion Expand(const Spot& spot);

// From each decision's strategy, as [action][hand].
Profile ExpandProfile(const Expansion& expansion,
                      const std::function<std::vector<double>(const Place&)>& strategy_at);

}  // namespace nearnash::holdem
