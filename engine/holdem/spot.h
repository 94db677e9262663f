// A hold'em spot: one public tree, and a range of private hands for each player.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/holdem/setup.h"
#include "engine/holdem/tree.h"

namespace nearnash::holdem {

inline constexpr Card kAnyCard = kCards;

// A point of play that all the players see.
struct Place {
  uint32_t node = 0;
  std::vector<Card> dealt;  // Since the spot's board, in order: one for each deal above the node.
};

// Holds the strategy of some or all of a player's hands fixed at a decision.
struct Lock {
  Place place;                        // A dealt card may be kAnyCard.
  std::vector<uint8_t> held;          // By hand of the player who acts: 1 if fixed, 0 if free.
  std::vector<double> probabilities;  // [action][hand]. A held hand's sum to 1, a free one's are 0.

  bool Covers(uint32_t node, std::span<const Card> dealt) const;
};

struct Spot : Setup {
  Tree tree;
  std::vector<Lock> locks;  // No two cover the same place.

  // The lock on a decision after these cards, or null.
  const Lock* FindLock(uint32_t node, std::span<const Card> dealt) const;
};

// Builds the tree. Throws InputError for a setup that is not a game or is past the limits.
Spot MakeSpot(Setup setup);

// By hand of a player: the sum, over the deals that give it that hand and in which no hands share a
// card, of the product of the hands' weights. Here weights may be 0.
std::vector<double> DealWeights(std::span<const Range> ranges, size_t player);
// The same over all deals.
double DealWeight(std::span<const Range> ranges);

// A hash of everything that defines the game, locks aside.
uint64_t Fingerprint(const Spot& spot);
uint64_t FingerprintWithLocks(const Spot& spot);

}  // namespace nearnash::holdem
