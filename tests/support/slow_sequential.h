// Sequential equilibrium by its definition: recursive, on explicit fully mixed profiles, in long
// doubles. It shares no arithmetic with the engine.
#pragma once

#include <string>
#include <vector>

#include "engine/equilibria/refine.h"

namespace nearnash::testing {

class SlowTree {
 public:
  using Real = long double;
  using Play = std::vector<std::vector<Real>>;  // [player][sequence]

  explicit SlowTree(const Game& game);

  // What is wrong with the claim, or nothing. The trembles must give fully mixed profiles that tend
  // to the profile and whose beliefs tend to those claimed, under which each infoset must lose what
  // is claimed, and no more than its player's target.
  std::string Refute(const Profile& profile, const Refinement& claim,
                     const std::vector<double>& targets) const;

  // By Bayes' rule, with a chance move of probability 0 given `impossible` instead.
  std::vector<Real> Beliefs(const Play& play, size_t player, size_t infoset,
                            Real impossible = 0) const;
  // [node of the infoset][action]: the player's payoff from there.
  Play NodeValues(const Play& play, size_t player, size_t infoset) const;

  static Play Widen(const Profile& profile);

 private:
  struct Vertex {
    Node node;
    size_t terminal, parent;
    Index sequence;  // Of the move that leads here.
    std::vector<size_t> children;
  };
  using Weighted = std::vector<std::pair<size_t, Real>>;

  size_t Grow(size_t parent, Index sequence, size_t& terminals);
  Real Probability(const Play& play, size_t vertex) const;
  Real Value(const Play& play, size_t player, size_t vertex) const;
  Real BestValue(const Play& play, size_t player, Weighted vertices) const;

  const Game& game_;
  std::vector<Vertex> vertices_;
  ByInfoset<std::vector<size_t>> members_;
};

}  // namespace nearnash::testing
