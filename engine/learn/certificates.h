// The certificates of Li and Huang (2026), from a run's weighted means.
#pragma once

#include <span>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/learn/measures.h"

namespace nearnash {

// Means, over the rounds, of what each player met. All are by player, and by the form's indices.
struct Ledger {
  Profile values;  // By infoset: v(I).
  // With two players, by sequence: the plans that the opponent met. Empty where those are the
  // average plans themselves.
  Profile plans;
  // With three or more players, or in a sampled run.
  Profile gradients;  // By sequence.
  Profile products;   // By terminal: the product of the opponents' plans, if a measure needs it.
  // The gradients are estimates that no profile need have had, and nothing is known by terminal.
  bool sampled = false;
};

struct RunMeans {
  uint64_t iteration = 0;
  Profile average;  // Strategies.
  Ledger seen;      // At the profiles that the players saw.
  Ledger aligned;   // At each round's first profile. Empty if no measure needs it, or it is `seen`.
  std::vector<double> joint;  // By terminal: the product of all plans. Only for Pinsker.
  Profile current;            // Strategies. Only for the current gap.
  Profile regrets;            // The rule's own. Only for their norm.
};

// Fills a checkpoint's row.
void Certify(const SequenceForm& form, const RunMeans& means, const RowLayout& layout,
             std::span<double> row);

}  // namespace nearnash
