#pragma once

#include "engine/learn/arrangement.h"
#include "engine/learn/panels.h"

namespace nearnash {

// The lengths of a player's own arrays, besides TermLayout::terms.
struct TermExtents {
  size_t products = 0;
  size_t rows = 0;
};

// Fills in a player's gradient and its places, as if it were the only one. The trees must be
// joined.
TermExtents ArrangeTerms(size_t player, Panels found, Extras extras, Arrangement& arrangement);
// Then puts the players' parts of each array end to end.
void JoinTerms(std::span<const TermExtents> extents, Arrangement& arrangement);

}  // namespace nearnash
