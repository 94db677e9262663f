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
    Range steps;  // If they are gathered, only the size counts.
    Index line;   // The first one.
    Index lines;
    Offset target;  // Of one of its rows or, once it has twins, of theirs.
    Reading reading;

    // These are for whoever lays the panels out.
    Index region = 0;
    Index entries = 0;  // Where those of its steps are listed.
    Index hash = 0;     // Of those entries.
    Index twins = 1;
  };
  struct Term {
    Index terminal;
    Index sequence;
    Index column;
    size_t step;
    size_t vector;  // Of the panel's, which go by step and line.
    size_t lane;
  };

  // Calls visit(term) for each of the panel's.
  template <class Visit>
  void ForEachTerm(const Panel& panel, size_t span, const Visit& visit) const {
    const Index* const steps = columns.data() + panel.steps.begin;
    for (size_t line = 0; line < panel.lines; ++line) {
      for (size_t lane = 0; lane < span; ++lane) {
        const Index index = lanes[lines[panel.line + line].lanes + lane];
        if (index == kPadding) continue;
        const RowPart part = parts[index];
        for (size_t t = part.terms.begin, step = 0; t < part.terms.begin + part.terms.size;
             ++t, ++step) {
          while (panel.reading != Reading::kGathered && steps[step] != columns[t]) ++step;
          visit(
              Term{terminals[t], part.sequence, columns[t], step, step * panel.lines + line, lane});
        }
      }
    }
  }

  std::vector<Index> terminals;  // By the player's sequence, then by column.
  // Those terminals' columns, and then the unions of some rows'. With one opponent, a column is its
  // sequence. With more, it is the first terminal that has those sequences. In an aligned line, it
  // is the lowest sequence of a vector. A row may come back to an earlier vector, and to keep its
  // columns increasing, each such lap adds the number of the opponent's sequences.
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
