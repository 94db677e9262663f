// Finds the dense panels in a player's gradient. A row always sums its terms in the order of their
// columns, so the panels leave no trace in the bits.
#pragma once

#include <span>
#include <vector>

#include "engine/learn/arrangement.h"

namespace nearnash {

// Longer rows are summed in parts. That bounds the padding, and lets threads share a lone long row.
inline constexpr Index kLongestPart = 512;

struct Panels {
  static constexpr Index kPadding = ~Index{0};

  // Of `columns`, in increasing order. A column may repeat.
  struct Range {
    Index begin = 0;
    Index size = 0;
  };
  struct RowPart {
    Range terms;  // Of `terminals` too.
    Index sequence;
    Offset target;  // Where its sum goes.
  };
  struct Line {
    Index lanes;  // Where its own start.
    bool whole;   // They are all the rows of one vector of sequences, each in its lane.
  };
  struct Panel {
    Range steps;  // If it gathers, only the size counts.
    Index line;   // The first one.
    Index lines;
    Offset target;  // Of one of its rows.
    bool gathers;
    Index region = 0;
  };

  std::vector<Index> terminals;  // By the player's sequence, then by column.
  // Those terminals' columns, and then the unions of some rows'. With one opponent, a column is its
  // sequence. With more, it is the first terminal that has those sequences.
  std::vector<Index> columns;
  std::vector<RowPart> parts;
  std::vector<Index> lanes;  // For each line, Layout::span() parts or kPadding.
  std::vector<Line> lines;
  std::vector<Panel> panels;
  std::vector<Carry> carries;
  Offset spare = 0;  // The first offset after the player's sequences and the parts of long rows.
};

// By terminal: the first one with the same sequences of the player's opponents.
std::vector<Index> FirstAlike(const SequenceForm& form, size_t player);

// The player's tree must be in the arrangement. `labels` are its PublicLabels.
Panels FindPanels(const Arrangement& arrangement, size_t player, std::span<const Index> labels);

}  // namespace nearnash
