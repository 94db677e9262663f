// A full account of a profile: who gains by deviating, where, and within which subgame.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/game/assessment.h"
#include "engine/game/exact.h"
#include "engine/game/subgames.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

struct Amount {
  double value = 0;
  std::string fraction;  // Such as "-1/18", from exact arithmetic alone.
};

struct Move {
  Index mover;  // A player's seat, or Node::kChance.
  Index infoset;
  Index action;  // Counted from 0 within the infoset.
};

// Where a best response departs from the profile. The first move is at the infoset where the
// profile gives up most, and the rest are the further changes that this move leads to. It is empty
// if there is nothing to gain.
using Deviation = std::vector<Move>;

struct PlayerVerdict {
  Amount value;
  Amount gain;
  Deviation deviation;
};

// The gain is that of the subgame played by itself, whether or not the profile reaches it.
struct SubgameVerdict {
  std::vector<Move> path;  // From the root of the game to that of the subgame.
  size_t player = 0;
  Amount gain;
  Deviation deviation;
};

struct Verdict {
  std::vector<PlayerVerdict> players;
  Amount gap;
  Amount nashconv;
  Amount exploitability;                                // The mean gain.
  size_t subgames = 0;                                  // Proper ones.
  std::optional<SubgameVerdict> worst_subgame;          // Unless nobody gains within any of them.
  std::optional<std::vector<DominatedPlay>> dominated;  // Left to FindDominatedPlay.
};

// Both take time in proportion to the tree, however deeply its subgames nest.
Verdict Verify(const Game& game, const Profile& profile);
// In rational arithmetic, on ExactNumbersOf(game). Throws InputError for a tree so deep that the
// fractions would not fit in memory.
Verdict Verify(const Game& game, const ExactProfile& profile);
// The same, but returns nothing if `stop` was raised meanwhile.
std::optional<Verdict> Verify(const Game& game, const ExactProfile& profile,
                              const std::atomic<bool>& stop);

// That part of the verdict alone. `subgames` are the game's.
std::optional<SubgameVerdict> WorstSubgame(const Game& game, const Profile& profile,
                                           std::span<const Subgame> subgames);

// [player][infoset]: the probability that play comes there.
std::vector<std::vector<double>> InfosetReach(const Game& game, const Profile& profile);

}  // namespace nearnash
