#pragma once

#include <span>
#include <vector>

#include "engine/learn/averager.h"
#include "engine/learn/certificates.h"
#include "engine/learn/sweeper.h"

namespace nearnash {

// Sets `average` from `arranged_average`.
void ReadAverage(const Arrangement& arrangement, size_t lane, RunMeans& means);

// Evaluates a solver's sums at a checkpoint, with the kernels' passes and for all lanes at once.
class Auditor {
 public:
  // The arrangement must outlive this.
  Auditor(const Arrangement& arrangement, const Measures& measures);

  // By lane, all that comes from the sums. `average` is set only where a measure needs it.
  std::vector<RunMeans> Read(const Averager& sums);
  // Sets each lane's `current_gains`.
  void ReadCurrent(const Vectors& strategies, std::span<RunMeans> lanes);
  // For a lone game's means that were summed elsewhere. `average` need only be in proportion.
  RunMeans Complete(RunMeans given);

  double TakeBorrowedSeconds() { return sweeper_.TakeBorrowedSeconds(); }

 private:
  // What a player met in play.
  struct Met {
    const Averager::Sums& sums;
    double scale;  // From sums to means.
    bool moved;    // The first player's plans after its move.
  };
  // Of a Fold's results, over a player's whole tree. A plan has an earning in place of a worth.
  struct Totals {
    double worth;
    double loss;
    double earning;
  };
  // Over some terminals: the sum of the chance reach, and of that times the absolute payoff.
  struct Mass {
    double reach = 0;
    double payoff = 0;
  };
  // The distinct columns of a player's gradient.
  struct Columns {
    // For each: the opponents' sequences and, of several, where the mean of their product is.
    std::vector<Offset> places;
    std::vector<std::vector<Mass>> masses;  // By lane and column.
  };

  // Calls visit(what the player met, where its balances go), for each set of sums that is kept.
  template <class Visit>
  static void ForEachLedger(size_t player, const Averager& sums, const Visit& visit);
  void Plan(size_t player, const Vectors& weights, Vectors& strategies, Vectors& plans);
  void Gradient(size_t player, const Vectors& plans, Vectors& rows);
  // These two set `totals_`. The first sets a best response against the average plan.
  void Respond(size_t player, const Vectors& gradient);
  void Evaluate(size_t player, const Vectors& gradient, Fold fold);
  void Settle(size_t player, const Met& met, std::span<RunMeans> lanes,
              std::vector<Balance> RunMeans::*balances);
  const Columns& ColumnsOf(size_t player);
  // Threads may weigh different players at once.
  void WeighImbalances(size_t player, const Met& met, std::span<RunMeans> lanes,
                       std::vector<Balance> RunMeans::*balances);

  const Arrangement& arrangement_;
  const Layout& layout_;
  Measures measures_;
  Sweeper sweeper_;

  // By sequence.
  Vectors plans_;
  Vectors moved_plans_;
  // By row.
  Vectors gradient_;  // At the average plans.
  Vectors mean_gradient_;
  Vectors rows_;
  // By infoset.
  Vectors counts_;
  Vectors worths_;
  Vectors losses_;
  Vectors earnings_;
  // By lane.
  std::vector<Totals> totals_;
  std::vector<double> expectations_;  // Of the average plans.

  Places tops_;                   // Of the infosets whose parent is the empty sequence.
  std::vector<Columns> columns_;  // By player, once needed.
};

}  // namespace nearnash
