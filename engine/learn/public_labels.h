#pragma once

#include <vector>

#include "engine/form/sequence_form.h"

namespace nearnash {

inline constexpr Index kNoLabel = ~Index{0};

// Most games are a public history times private types. The sequences that differ only in the
// player's type meet the same sequences of the opponents, and that finds them in any tree. By
// sequence, this gives the player's lowest one that meets one of the same, or kNoLabel for one that
// ends no play. Labels only guide a layout: it is right with any that depend on the shape alone.
std::vector<Index> PublicLabels(const SequenceForm& form, size_t player);

}  // namespace nearnash
