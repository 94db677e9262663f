// A game laid out for SIMD. Every array of doubles is a row of vectors, and an Offset counts
// doubles.
//
// The three spreads do the same arithmetic in the same order for any one run, and padding only adds
// zeros. So a run's bits do not depend on its spread, its lane or its neighbours.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace nearnash {

using Offset = uint32_t;

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  CacheLineAllocator() = default;
  template <class U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}
  T* allocate(size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), kLine)); }
  void deallocate(T* p, size_t /*n*/) { ::operator delete(p, kLine); }
  bool operator==(const CacheLineAllocator&) const = default;
};

using Vectors = std::vector<double, CacheLineAllocator<double>>;

// What a vector's lanes are.
enum class Spread : uint8_t {
  kRuns,      // Games of one shape. An offset names a whole vector, so nothing is gathered.
  kInfosets,  // Infosets, or gradient rows, of one game. An offset names one lane.
  kOneLane,
};

// Consecutive blocks with the same number of actions, none an ancestor of another. A block is one
// vector of infosets, and has one vector of sequences for each action.
struct Stretch {
  uint32_t actions;
  uint32_t infosets;
  uint32_t block;   // The first one.
  Offset sequence;  // Of the first block's first action.
  bool top;         // The parent is the empty sequence, whose value nothing needs.
};

// One player's infosets. Sequence offsets count from the start of the player's part of an array.
struct TreeLayout {
  std::vector<Stretch> stretches;  // Children before parents.
  // Stretches waves[w] to waves[w + 1] have no parent in common, so they can run at the same time.
  std::vector<uint32_t> waves;
  std::vector<Offset> parents;  // By infoset, padded to whole blocks.
  Vectors copies;               // Likewise.
  size_t first_sequence = 0;    // Where the player's part of an array by sequence starts.
  size_t sequences = 0;         // Its length.
  size_t first_infoset = 0;     // Where its part of an array by infoset starts.
};

// A tile sums this many vectors of rows side by side, which hides the latency of the additions.
inline constexpr size_t kSlices = 4;

// Rows of the gradient, padded to one length. Its slots go step by step, and within a step slice by
// slice. A slot is one vector of terms.
struct Tile {
  uint32_t steps;
  bool dense;     // All rows have the same columns, which are listed once for each step.
  size_t slot;    // The first one.
  size_t column;  // Where its columns start.
};

// A long row is summed in parts, which are added up in this order afterwards.
struct Carry {
  Offset to;
  Offset from;
};

// One player's gradient as a sparse matrix, with one term for each terminal.
struct TermLayout {
  std::vector<Tile> tiles;
  std::vector<Offset> rows;    // By row: where its sum goes.
  std::vector<Offset> owners;  // By row: its sequence, in an array of all players.
  std::vector<Offset>
      columns;  // By slot, opponent and row: a sequence, in an array of all players.
  std::vector<Offset>
      entries;  // By slot: where its coefficients are. Equal ones are mostly shared.
  std::vector<Carry> carries;
  size_t first_term = 0;  // Where the player's part of an array by term starts.

  // Coefficients. The last two are filled only for a rule that steers.
  Vectors payoffs;  // Payoff times weight.
  Vectors weights;  // Chance reach times the terminal's multiplicity in the row.
  Vectors reaches;  // Chance reach.
};

struct Layout {
  Spread spread = Spread::kOneLane;
  size_t width = 1;      // Lanes in a vector.
  size_t opponents = 1;  // Columns in a term. A lone player's is its empty sequence.
  std::vector<TreeLayout> trees;
  std::vector<TermLayout> terms;

  // The lengths of arrays.
  size_t by_sequence = 0;
  size_t by_infoset = 0;
  size_t by_term = 0;
  size_t by_row = 0;  // Any one player's sequences, followed by the parts of long rows.

  size_t span() const { return spread == Spread::kInfosets ? width : 1; }  // Offsets in a vector.
  size_t runs() const { return width / span(); }
};

}  // namespace nearnash
