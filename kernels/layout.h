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

// The lanes of a vector are found by a list of Layout::span() offsets. Where the second is this,
// the first names a whole vector, lane for lane, and nothing need be gathered or scattered.
inline constexpr Offset kWholeVector = ~Offset{0};

// Consecutive blocks with the same number of actions, none an ancestor of another. A block is one
// vector of infosets, and has one vector of sequences for each action.
struct Stretch {
  uint32_t actions;
  uint32_t blocks;
  uint32_t block;   // The first one.
  Offset sequence;  // Of the first block's first action.
  bool top;         // The parent is the empty sequence, whose value nothing needs.
};

// One player's infosets. Sequence offsets count from the start of the player's part of an array.
struct TreeLayout {
  std::vector<Stretch> stretches;  // Children before parents.
  // Stretches regions[r] to regions[r + 1] are whole subtrees, which add to no vector that another
  // region does, so each can have a thread. Those from the last cut on are the trunk above them.
  std::vector<uint32_t> regions;
  std::vector<Offset> parents;  // A list for each block.
  Vectors copies;               // Likewise. A lane of padding has 0.
  size_t first_sequence = 0;    // Where the player's part of an array by sequence starts.
  size_t sequences = 0;         // Its length.
  size_t first_infoset = 0;     // Where its part of an array by infoset starts.
};

// A line is one vector of the gradient's rows. A panel is a few lines with the same columns, and
// each of its steps multiplies one column into all of them. Six sums hide an addition's latency.
inline constexpr size_t kMostLines = 6;

// Twins are panels with the same coefficients, so that one load serves them all. Their sums must
// fit in the 16 registers of AVX2, beside the columns.
constexpr uint32_t MostTwins(size_t lines) { return lines <= 3 ? 4 : 2; }

// How the lanes of a step get their columns.
enum class Reading : uint8_t {
  kShared,    // They have the same.
  kAligned,   // Each has its own lane of one vector, of the only opponent's.
  kGathered,  // Each has any, and a panel has one line.
};

// Consecutive panels of one size.
struct Tile {
  uint32_t panels;
  uint32_t lines;  // In each panel.
  uint32_t steps;  // Likewise.
  uint32_t twins;  // The panels come in sets of so many: a power of 2.
  Reading reading;
  uint32_t line;   // The first one.
  size_t index;    // Where its steps start in `indices`.
  size_t term;     // Where it starts in an array by term, which goes by panel, step and line.
  size_t product;  // Where it starts in an array by product, which goes by panel and step.

  // In vectors of terms. Writing a line costs about one.
  size_t work() const { return size_t{panels} * lines * (steps + 1); }
};

// A long row is summed in parts, which are added up in this order afterwards.
struct Carry {
  Offset to;
  Offset from;
};

inline constexpr double kSteeringEpsilon = 1e-12;

// One player's gradient as a sparse matrix, with a term for each terminal. Those that pay nothing
// are left out, unless something is summed by terminal.
struct TermLayout {
  std::vector<Tile> tiles;
  std::vector<uint32_t> shares;  // Tiles shares[k] to shares[k + 1] are for one thread.
  std::vector<Offset> rows;      // A list for each line: where its sums go.
  std::vector<Offset> owners;    // Likewise: its sequences, in an array of all players.
  // For each step, where its coefficients are, a vector for each line; equal ones are mostly
  // shared. Then for each opponent its sequence or, if they are gathered, those of all the lanes.
  std::vector<Offset> indices;
  std::vector<Carry> carries;
  size_t terms = 0;  // The length of the player's part of an array by term.

  // Coefficients. The last two are filled only for a rule that steers.
  Vectors payoffs;  // Payoff times weight.
  Vectors weights;  // Chance reach times the terminal's multiplicity in the row.
  Vectors floors;   // kSteeringEpsilon over the chance reach.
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
  size_t by_product = 0;  // Of the opponents' plans, which the lines of a panel share.
  size_t by_row = 0;      // Any one player's sequences, followed by the parts of long rows.

  size_t span() const { return spread == Spread::kInfosets ? width : 1; }  // Offsets in a vector.
  size_t runs() const { return width / span(); }
};

}  // namespace nearnash
