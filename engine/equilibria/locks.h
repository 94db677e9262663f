// Infosets that are held to a given strategy. To the other infosets, they are moves of chance.
#pragma once

#include "engine/game/exact.h"

namespace nearnash {

// [player][sequence]: probabilities that sum to 1 at a locked infoset, and are 0 at the others.
using Locks = ExactProfile;

struct LockedGame {
  Game game;     // In which chance makes the locked moves.
  Profile play;  // The locks, as doubles.
  // [player][infoset or sequence of `game`]: the same in the game as given.
  std::vector<std::vector<Index>> origins;
  BySequence<Index> sequences;

  // The part of a profile of the game as given that is not locked.
  Profile Narrow(const Profile& whole) const;
  // `whole`, with that part replaced.
  Profile Widen(const Profile& part, Profile whole) const;
};

// Throws InputError if the locks are not of this game.
LockedGame Lock(const Game& game, const Locks& locks);

}  // namespace nearnash
