// The agent form of a tree: an agent for each infoset, who values its actions given that play comes
// there. For a fully mixed profile, the value of action a at infoset I is an average
//
//   V[Ia] = sum of reach(f) value(f) / sum of reach(f)
//
// over the places f where the player next moves or the game ends. Here reach(f) is chance's reach
// times the others' realization plans, and value(f) is the payoff, or the mean value of the next
// infoset. So the Jacobian is sparse in the logarithms of the plans, and beliefs keep their digits
// however unlikely an infoset becomes.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/path/lu.h"

namespace nearnash {

// Vectors go by the sequences of the game's sequence form, with the players' numbered in one run.
class AgentForm {
 public:
  // Divides each player's payoffs by its entry in `scales`. `game` must outlive this. Symmetric
  // parts are merged only where that is worth the search for them.
  AgentForm(const Game& game, std::span<const double> scales, Symmetries symmetries);

  // False if the Jacobian is too large to write down or to factorise; nothing else may be called.
  bool usable() const { return lu_ != nullptr; }
  // The work of one step along a path, in floating-point operations.
  double step_flops() const;
  Index sequences() const { return sequences_; }
  // Parents before children. A first infoset's parent is sequences().
  std::span<const Infoset> infosets() const { return infosets_; }

  // Sums the entries of merged sequences.
  std::vector<double> Join(const Profile& profile) const;
  // `forced` is the entry for the empty sequence and for forced moves.
  Profile Split(std::span<const double> joined, double forced) const;
  // Shifts each infoset's entries so that they are the logarithms of probabilities.
  void NormaliseLogs(std::span<double> logs) const;

  // Returns each action's advantage: its value less the mean value of its infoset.
  std::span<const double> Evaluate(std::span<const double> log_probabilities);
  // Factorises, at the profile last evaluated and as Lu::Factor does, the linear map from the
  // changes d of the log probabilities to
  //   diagonal[s] d[s] - weight (the change of V[s]) + (a constant for each infoset).
  int Factor(std::span<const double> diagonal, double weight, const path::StopCheck& stopped);
  // Replaces the right-hand side with the d that keeps each infoset's probabilities summing to 1.
  void Solve(std::span<double> vector);

 private:
  static constexpr Index kEnd = ~Index{0};

  // One of the places f.
  struct Term {
    double chance;  // Relative to the likeliest term of its sequence.
    double payoff;
    Index next_infoset;  // Or kEnd, where `payoff` applies.
  };

  void Number(const SequenceForm& form);
  void CollectTerms(std::span<const double> scales);
  std::vector<path::Entry> Entries() const;
  std::span<const Index> Others(size_t term) const {
    return {others_.data() + term * width_, width_};
  }
  double Value(const Term& term) const {
    return term.next_infoset == kEnd ? term.payoff : means_[term.next_infoset];
  }
  double WeighByLogs(Index s);

  const Game& game_;
  Index sequences_ = 0;
  std::vector<Infoset> infosets_;
  // By player and the game's sequence.
  struct Choice {
    Index number;  // Of the player's last choice up to here, or sequences() if it has had none.
    bool forced;   // The sequence itself is not a choice.
    bool stands;   // That choice stands for all that are merged with it.
  };
  std::vector<std::vector<Choice>> choices_;
  std::vector<size_t> movers_;  // The players that have a choice to make.
  size_t width_ = 0;            // One less than the movers.
  std::vector<size_t> starts_;  // By sequence: its first term.
  std::vector<Term> terms_;
  std::vector<Index> others_;  // [term][other mover]: its last sequence.
  std::unique_ptr<path::Lu> lu_;

  // Of the profile last evaluated.
  std::vector<double> probabilities_, plans_, log_plans_, values_, advantages_, totals_;
  std::vector<double> means_;       // By infoset.
  std::vector<double> reaches_;     // By term, in proportion to its sequence's entry in totals_.
  std::vector<double> factorised_;  // The probabilities at the last factorisation.
  std::vector<double> scratch_;
};

}  // namespace nearnash
