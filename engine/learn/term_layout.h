#pragma once

#include "engine/learn/arrangement.h"
#include "engine/learn/panels.h"

namespace nearnash {

// Appends a player's gradient to the layout. All the trees must be there already.
void ArrangeTerms(size_t player, Panels found, Extras extras, Arrangement& arrangement);

}  // namespace nearnash
