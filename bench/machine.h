// The limit that this machine's arithmetic and caches set on a piece of work.
#pragma once

namespace nearnash::bench {

// Counts of operations on whole vectors.
struct Work {
  double multiplies = 0;  // Fused with an addition or not.
  double others = 0;      // Additions, comparisons, selections and integer operations.
  double divisions = 0;
  double read = 0;     // Distinct vectors that are only read.
  double written = 0;  // Distinct vectors that are written, whether or not read first.
};

// The time of whichever resource runs out first: the multipliers, all the vector units, the
// divider, or the cache that holds the data. Their rates are measured on the spot, with the best
// SIMD target.
double LimitSeconds(const Work& work);

}  // namespace nearnash::bench
