// Verifies what a profile does at every infoset, on the path of play or off it. It walks the tree
// as given, and shares nothing with the paths that find such profiles.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/game/exact.h"

namespace nearnash {

template <class T>
using ByInfoset = std::vector<std::vector<T>>;  // [player][infoset]

// Fully mixed profiles that tend to a profile as e falls to 0: an action that it avoids is played
// with the probability coefficient times e^order. The limit of their beliefs is consistent in
// the sense of Kreps and Wilson (1982). The entries of the other actions are ignored.
struct Trembles {
  Profile orders;  // Whole numbers.
  Profile log_coefficients;
};

// Every action that is avoided gets the probability e.
Trembles EvenTrembles(const Game& game);

// Playing `action` is worse under every belief: `better` pays more at each node of the infoset,
// given the profile's later play.
struct DominatedPlay {
  Index player;
  Index infoset;
  Index action;  // Both are counted from 0 within the infoset.
  Index better;
  double probability;  // Of `action`.
  double margin;       // The least that `better` pays more.

  double cost() const { return probability * margin; }
};

// What each action pays its player at each node of its infoset, given a profile's later play.
class NodeValues {
 public:
  // Both must outlive this.
  NodeValues(const Game& game, const Profile& profile);

  // All that costs more than its player's tolerance, the costliest first.
  std::vector<DominatedPlay> FindDominated(std::span<const double> tolerances) const;

  struct Assessment {
    // The probability of each node of an infoset, in the order of the tree. Chance does not
    // tremble: behind a move of probability 0, the nodes with the fewest such moves count.
    std::vector<double> beliefs;
    ByInfoset<size_t> starts;  // In `beliefs`. Each player has one more entry, for the end.
    Profile action_values;     // Under those beliefs, in stored payoffs.
    // What the player gains, given the infoset and the beliefs, by a best response from there on.
    ByInfoset<double> losses;

    std::span<const double> Beliefs(size_t player, size_t infoset) const;
    std::vector<double> LargestLosses() const;  // By player.
  };
  Assessment Assess(const Trembles& trembles) const;

 private:
  using Wide = long double;  // Keeps small differences beside a large penalty.

  void BackUp();  // Fills in values_.
  size_t Nodes(size_t i, size_t k) const { return node_starts_[i][k + 1] - node_starts_[i][k]; }
  const Wide* Values(size_t i, size_t k) const { return &values_[value_starts_[i][k]]; }

  const Game& game_;
  const Profile& profile_;
  ByInfoset<size_t> node_starts_;
  ByInfoset<size_t> value_starts_;
  std::vector<Wide> values_;  // [player][infoset][node][action]
};

using Assessment = NodeValues::Assessment;

// Unless the user asks for it, a larger tree is not worth the memory of its node values.
inline constexpr size_t kMostAssessedNodes = 4'000'000;

// The play that is worse under every belief by more than rounding: a cost of over 1e-9 of its
// player's stakes. Nothing if the tree is larger than the above.
std::optional<std::vector<DominatedPlay>> FindDominatedPlay(const Game& game,
                                                            const Profile& profile,
                                                            std::span<const double> stakes);
// The same, on the nearest doubles.
std::optional<std::vector<DominatedPlay>> FindDominatedPlay(const Game& game,
                                                            const ExactProfile& profile,
                                                            std::span<const double> stakes);

}  // namespace nearnash
