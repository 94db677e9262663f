// The certificates of Li and Huang (2026), from a run's weighted means.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/learn/measures.h"
#include "kernels/layout.h"

namespace nearnash {

// One player's ledger, set against the average plans. An Auditor works these out.
struct Balance {
  double regret = 0;  // Without the allowance for rounding.
  double correction = 0;
  double comparator = 0;
  bool met_average = false;  // The player met the average plans, so every imbalance d is 0.
  // Only for the measures that need them.
  double payoff_imbalance = 0;  // The sum of |u d|.
  double imbalance = 0;         // The sum of |d|.
  double recovered_gain = 0;
  double external_regret = 0;
};

// Means, over the rounds, of what each player met. All are by player, and by the form's indices.
struct Ledger {
  // Only for Auditor::Complete.
  Profile values;     // By infoset: v(I).
  Profile gradients;  // By sequence.
  // Only for shifted C0. With two players, by sequence: the plans that the opponent met, where
  // those are not the average plans. With more, by terminal: the product of the opponents' plans.
  Profile plans;
  Profile products;
  // The gradients are estimates that no profile need have had, and nothing is known by terminal.
  bool sampled = false;
};

struct RunMeans {
  uint64_t iteration = 0;
  Profile average;            // Strategies.
  Ledger seen;                // At the profiles that the players saw.
  std::vector<double> joint;  // By terminal: the product of all plans. Only for Pinsker.
  Profile current;            // Strategies. Only for the current gap.
  Profile regrets;            // The rule's own. Only for their norm.

  // The average strategies of all the lanes, as an Auditor has them.
  std::shared_ptr<const Vectors> arranged_average;

  // By player.
  std::vector<double> gains;          // Over the average.
  std::vector<double> current_gains;  // Over `current`. A sampled run leaves them to Certify.
  std::vector<Balance> balances;      // Of `seen`.
  std::vector<Balance> aligned;       // At each round's first profile. Empty if not kept apart.
};

// Fills a checkpoint's row.
void Certify(const SequenceForm& form, const RunMeans& means, const RowLayout& layout,
             std::span<double> row);

}  // namespace nearnash
