#pragma once

#include "engine/learn/arrangement.h"

namespace nearnash {

// Appends a player's tree to the layout, and its places to the arrangement.
void ArrangeTree(const SequenceForm::Side& side, Arrangement& arrangement);

// The blocks that a player's infosets would fill, at `span` infosets a block.
size_t CountBlocks(const SequenceForm::Side& side, size_t span);

}  // namespace nearnash
