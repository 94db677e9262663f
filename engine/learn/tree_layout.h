#pragma once

#include <span>

#include "engine/learn/arrangement.h"

namespace nearnash {

// Fills in a player's tree and its places, as if it were the only one. `labels` are the player's
// PublicLabels. The tree gets up to `regions` regions.
void ArrangeTree(size_t player, std::span<const Index> labels, size_t regions,
                 Arrangement& arrangement);
// Then puts the players' parts of each array end to end.
void JoinTrees(Arrangement& arrangement);

// About how many blocks a player's infosets would fill, at `span` infosets a block. A wide one
// with idle lanes counts as several.
size_t CountBlocks(const SequenceForm::Side& side, size_t span);

}  // namespace nearnash
