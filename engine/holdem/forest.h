// The betting of one street, compiled into steps on rows. It serves every board of that street.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/holdem/spot.h"
#include "kernels/holdem/terminals.h"

namespace nearnash::holdem {

struct Decision {
  uint32_t node = 0;
  uint32_t actions = 0;  // 1 marks a step that only gives a watched node a row of its own.
  uint32_t parent = 0;   // The row of the player's sequence so far.
  uint32_t first = 0;    // That of its first action.
};

// Subtrees that are walked down and up together, while their rows are in cache.
struct Chunk {
  size_t first_entry = 0;
  size_t entries = 0;
  std::array<std::vector<Decision>, kMaxSeats> decisions;  // By player, parents first.
  std::array<Terms, kMaxSeats> terms;                      // By the player whom they pay.
};

// Row e of each player belongs to entry e, which is the e-th line to come to this street. The rows
// of actions follow those, from WholeBlocks(entries) on, and each chunk uses them afresh.
struct Forest {
  size_t entries = 0;
  size_t rows = 0;                                     // Of any one player.
  std::vector<Chunk> chunks;                           // Only the river has more than one.
  std::array<std::vector<uint32_t>, kMaxSeats> exits;  // By player: its row for each next entry.
};

enum class Goal {
  kPayoffs,
  // With these, play pays nothing. Each watched node's row is paid by itself, as if the hand ended
  // there, and is not meant to be passed up.
  kEquity,    // A share of 1 at showdown.
  kPresence,  // 1, whatever the hands.
};

// From the spot's first street on. `watched` is by node, or empty.
std::vector<Forest> MakeForests(const Spot& spot, Goal goal = Goal::kPayoffs,
                                const std::vector<bool>& watched = {});

// The distance between rows. Its odd number of cache lines spreads them over the cache's sets.
size_t RowStride(const Spot& spot);

}  // namespace nearnash::holdem
