// Orders of elimination that keep the factors of a Newton matrix sparse.
#pragma once

#include <span>
#include <vector>

#include "engine/path/lu.h"

namespace nearnash::path {

// A pattern in compressed columns.
struct Columns {
  std::vector<int> starts = {0};
  std::vector<int> rows;
  std::vector<Index> slots;  // By entry. Ignored entries come one after the last of `rows`.
};

Columns Compress(Index size, std::span<const Entry> entries);

// An infoset's row has no diagonal, so it is eliminated with its actions. That couples them all,
// and so those of an infoset with this many are ordered one by one.
inline constexpr Index kWideInfoset = 8;

// The graph has a vertex for each infoset, and then one for each action of the wide ones.
struct Ordering {
  struct LooseAction {
    Index infoset;
    Index sequence;
  };
  std::vector<LooseAction> loose;
  Columns graph;
  std::vector<int> order;  // Of the vertices, by approximate minimum degree.
  double multiplications;  // Of an LU, if each vertex were one unknown.
};

Ordering OrderVertices(Index size, std::span<const Infoset> infosets,
                       std::span<const Entry> entries);

}  // namespace nearnash::path
