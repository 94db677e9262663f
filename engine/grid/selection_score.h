// The yardstick by which a run keeps its best average.
#pragma once

#include <span>

#include "engine/grid/facts.h"
#include "engine/learn/measures.h"

namespace nearnash {

// Of a checkpoint's row: the largest of the players' C1 bounds, each as a share of that player's
// stakes. In payoff units, one player's rounding could outweigh all that another has at stake.
double SelectionScore(const InstanceFacts& facts, const RowLayout& layout,
                      std::span<const double> row);

}  // namespace nearnash
