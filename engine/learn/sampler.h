// Monte Carlo CFR (Lanctot, Waugh, Zinkevich and Bowling, 2009), with regret matching.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/random.h"
#include "engine/form/sequence_form.h"
#include "engine/learn/auditor.h"
#include "engine/learn/solver.h"

namespace nearnash {

// In an iteration each player in turn samples the tree once, and updates the infosets that it
// meets. The draws depend only on the seed and the iteration.
class Sampler {
 public:
  // The form is the game's, with its symmetries kept. Both must outlive this.
  Sampler(const Game& game, const SequenceForm& form, const Sampling& sampling);

  // Returns false if `stop`, which is asked about once a millisecond, cut it short.
  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop = {});

  uint64_t iteration() const { return iteration_; }
  // The nodes visited so far, in whole passes over the tree, rounded up.
  uint64_t gradients() const { return (visits_ + nodes_.size() - 1) / nodes_.size(); }
  RunMeans Read() const;

  static size_t StateSize(const SequenceForm& form);
  void Save(std::vector<double>& state) const;
  // Returns false, changing nothing, for a state that does not fit.
  bool Restore(uint64_t iteration, std::span<const double> state);

 private:
  // A node's children are consecutive, and none has a single action.
  struct TreeNode {
    Index mover;
    Index actions;
    Index first;  // Its first action in `actions_` or `odds_`, or its first payoff.
    Index children;
  };
  struct Action {
    double regret = 0;
    double weight = 0;  // In the average strategy.
  };
  class Strategy;
  // A decision of the updating player, on the way to the present node.
  struct Decision {
    const TreeNode* node;
    Index action;
    // In outcome sampling: the chance of the player's own samples up to and with this one.
    double explored;
    double probability;  // Of the action, in the strategy.
    double sampled;      // And in the sample.
  };

  void BuildTree();
  std::span<Action> ActionsAt(const TreeNode& node) {
    return {&actions_[node.first], node.actions};
  }
  void FetchChildren(const TreeNode& node) const;
  Index DrawChance(const TreeNode& node, double draw) const;
  // Both return the estimate of the player's payoff.
  double SampleExternally(Index player, Random& random);
  double SampleOutcome(Index player, Random& random);
  double LearnFromAllActions(const TreeNode& node);

  const Game& game_;
  const SequenceForm& form_;
  Sampling sampling_;
  std::vector<TreeNode> nodes_;
  std::vector<double> odds_;   // By chance's sequence: the probability of it or an earlier outcome.
  std::vector<Index> firsts_;  // By player: where its part of `actions_` starts.
  std::vector<Action> actions_;      // By the form's sequences.
  std::vector<double> payoff_sums_;  // By player.
  uint64_t iteration_ = 0;
  uint64_t visits_ = 0;

  // For checkpoints, from the first on.
  mutable Arrangement arrangement_;
  mutable std::optional<Auditor> auditor_;

  // Stacks, since a tree may be too deep to recurse.
  std::vector<Decision> decisions_;
  std::vector<double> values_;
};

}  // namespace nearnash
