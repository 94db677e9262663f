// Strategy tables that need not cover the game: locks, and counts of observed choices.
#pragma once

#include "engine/equilibria/locks.h"
#include "io/text/source.h"

namespace nearnash::formats {

// Both throw InputError with the file, the line where there is one, and the cause.

// An infoset is locked if any of its actions has a probability. If all have, they are weights.
// Otherwise a single action that is left out gets the rest, and several get 0 if there is no rest.
Locks ReadLocks(const Source& source, const Game& game);

// [player][sequence]: how often the action was seen.
Profile ReadCounts(const Source& source, const Game& game);

}  // namespace nearnash::formats
