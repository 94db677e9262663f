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

// The pattern that results when each unknown stands for its entry of `vertices`.
Columns Graph(std::span<const Entry> entries, std::span<const Index> vertices);

struct Ordering {
  std::vector<int> order;  // Of the columns.
  double multiplications;  // Of an LU in that order.
};

// By approximate minimum degree, for the pattern and its transpose together.
Ordering MinimumDegree(const Columns& pattern);

}  // namespace nearnash::path
