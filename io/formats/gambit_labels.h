// Gambit 16.7 refuses labels that the file formats allow: any that is not printable ASCII with
// single inner spaces or that ends in a backslash, an infoset label that its player repeats, and a
// player called Chance.
#pragma once

#include "engine/game/game.h"

namespace nearnash {

bool GambitAcceptsLabels(const Game& game);

// Changes only the labels that need it. Other characters become codes such as U+00E9, and a
// repeated label gets its infoset's number.
void FitLabelsToGambit(Game& game);

}  // namespace nearnash
