#pragma once

#include <span>
#include <vector>

#include "engine/learn/averager.h"
#include "engine/learn/certificates.h"
#include "engine/learn/sweeper.h"

namespace nearnash {

// Evaluates a solver's sums at a checkpoint, with the kernels' passes and for all lanes at once.
class Auditor {
 public:
  // The arrangement must outlive this.
  Auditor(const Arrangement& arrangement, const Measures& measures);

  // By lane, all that comes from the sums.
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
  // Of a Fold's results, over a player's whole tree.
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
    // For each: the opponents' sequences, and then where the mean of their product is.
    std::vector<Offset> places;
    std::vector<std::vector<Mass>> masses;  // By lane and column.
  };

  void Plan(size_t player, const Vectors& weights, Vectors& plans);
  void Gradient(size_t player, const Vectors& plans, Vectors& rows);
  // These two set `totals_`. The first sets a best response against the average plan.
  void Respond(size_t player, const Vectors& gradient);
  void Evaluate(size_t player, const Vectors& gradient, Fold fold);
  void Settle(size_t player, const Met& met, std::span<RunMeans> lanes,
              std::vector<Balance> RunMeans::*balances);
  const Columns& ColumnsOf(size_t player);
  void WeighImbalances(size_t player, const Met& met, size_t lane, Balance& balance);

  const Arrangement& arrangement_;
  const Layout& layout_;
  Measures measures_;
  Sweeper sweeper_;

  // By sequence.
  Vectors strategies_;
  Vectors plans_;
  Vectors moved_plans_;
  // By row.
  Vectors gradient_;  // At the average plans.
  Vectors mean_gradient_;
  Vectors rows_;
  // By infoset.
  Vectors worths_;
  Vectors losses_;
  Vectors earnings_;
  // By lane.
  std::vector<Totals> totals_;
  std::vector<double> expectations_;  // Of the average plans.

  std::vector<Columns> columns_;  // By player, once needed.
};

}  // namespace nearnash
