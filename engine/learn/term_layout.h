#pragma once

#include "engine/learn/arrangement.h"

namespace nearnash {

// Longer rows are summed in parts. That bounds the padding, and lets threads share a lone long row.
inline constexpr Index kLongestPart = 512;

// Appends a player's gradient to the layout. All the trees must be there already.
void ArrangeTerms(size_t player, Extras extras, Arrangement& arrangement);

}  // namespace nearnash
