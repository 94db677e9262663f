#pragma once

#include <span>

#include "engine/learn/arrangement.h"
#include "engine/learn/regions.h"

namespace nearnash {

// Fills in the layout's trees and the arrangement's places in them. `labels` are each player's
// PublicLabels, and `large` is as for InParallel. The result is empty if there is one region.
Regions ArrangeTrees(std::span<const std::vector<Index>> labels, size_t regions, bool large,
                     Arrangement& arrangement);

// About how many blocks a player's infosets would fill, at `span` infosets a block. A wide one
// with idle lanes counts as several.
size_t CountBlocks(const SequenceForm::Side& side, size_t span);

}  // namespace nearnash
