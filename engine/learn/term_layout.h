#pragma once

#include <span>

#include "engine/learn/arrangement.h"
#include "engine/learn/regions.h"

namespace nearnash {

// Fills in the layout's gradients and the arrangement's places in them, with tiles in shares for up
// to `threads` threads. The other arguments are those of ArrangeTrees, and what it returned.
void ArrangeTerms(std::span<const std::vector<Index>> labels, const Regions& regions,
                  size_t threads, bool large, Extras extras, Arrangement& arrangement);

}  // namespace nearnash
