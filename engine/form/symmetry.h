#pragma once

#include "engine/form/sequence_form.h"

namespace nearnash {

// Merges the infosets, sequences and terminals of a form that no learning rule can tell apart. The
// form comes without payoffs and members, which would be most of its size. It gets them if anything
// merges, and the result says whether that is so.
bool MergeSymmetries(const Game& game, SequenceForm& form);

}  // namespace nearnash
