#include "engine/learn/public_labels.h"

#include <algorithm>

namespace nearnash {

std::vector<Index> PublicLabels(const SequenceForm& form, size_t player) {
  const std::vector<Index>& own = form.sides[player].last;
  const size_t sequences = form.sides[player].sequences();
  std::vector<Index> labels(sequences, 0);
  std::vector<Index> scratch;
  for (size_t j = 0; j < form.players(); ++j) {
    if (j == player) continue;
    const std::vector<Index>& other = form.sides[j].last;
    scratch.assign(sequences + form.sides[j].sequences(), kNoLabel);
    Index* const lowest_alike = scratch.data();
    Index* const lowest_met = lowest_alike + sequences;  // By the opponent's sequence.
    // Testing before writing spares a run of one sequence from waiting on its own stores.
    for (size_t z = 0; z < own.size(); ++z) {
      if (own[z] < lowest_met[other[z]]) lowest_met[other[z]] = own[z];
    }
    for (size_t z = 0; z < own.size(); ++z) {
      if (lowest_met[other[z]] < lowest_alike[own[z]]) lowest_alike[own[z]] = lowest_met[other[z]];
    }
    // An opponent who left the play early meets many histories, so the finest label is taken.
    for (size_t s = 0; s < sequences; ++s) labels[s] = std::max(labels[s], lowest_alike[s]);
  }
  return labels;
}

}  // namespace nearnash
