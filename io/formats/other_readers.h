// What Gambit and OpenSpiel refuse of all that the file formats allow.
#pragma once

#include "nearnash/game.h"

namespace nearnash {

// Gambit 16.7 refuses a label that is not printable ASCII with single inner spaces or that ends in
// a backslash, an infoset label that its player repeats, and a player called Chance.
bool GambitAcceptsLabels(const Game& game);
// Changes only the labels that need it. Other characters become codes such as U+00E9, and a
// repeated label gets its infoset's number.
void FitLabelsToGambit(Game& game);

// OpenSpiel has no escape for a quote in a string, and keeps a fraction's terms in 32 bits.
bool OpenSpielAccepts(const Game& game);
// Turns quotes into apostrophes, and such fractions into decimals that give the same doubles.
void FitToOpenSpiel(Game& game);
// The same for the probabilities alone. They still sum to exactly 1.
void FitChanceToOpenSpiel(Game& game);

}  // namespace nearnash
