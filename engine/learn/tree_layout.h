#pragma once

#include <span>

#include "engine/learn/arrangement.h"

namespace nearnash {

// Appends a player's tree to the layout, and its places to the arrangement. `labels` are the
// player's PublicLabels.
void ArrangeTree(const SequenceForm::Side& side, std::span<const Index> labels,
                 Arrangement& arrangement);

// About how many blocks a player's infosets would fill, at `span` infosets a block. A wide one
// with idle lanes counts as several.
size_t CountBlocks(const SequenceForm::Side& side, size_t span);

}  // namespace nearnash
