#pragma once

#include "engine/form/sequence_form.h"

namespace nearnash {

// Merges the infosets, sequences and terminals of a form that no learning rule can tell apart.
// The form must not have been merged before.
void MergeSymmetries(SequenceForm& form);

}  // namespace nearnash
