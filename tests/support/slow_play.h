// The certificates by their definitions: recursive, terminal by terminal, on the game as given, in
// long doubles. It shares no arithmetic with the engine.
#pragma once

#include <map>
#include <vector>

#include "engine/learn/certificates.h"
#include "engine/learn/measures.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash::testing {

class SlowPlay {
 public:
  using Real = long double;
  using Reals = std::vector<Real>;

  SlowPlay(const Game& game, bool alternating);

  // One round, which began at `played` and left the strategies `next`.
  void Add(const Profile& played, const Profile& next, Real weight);

  // By player, for the per-player columns that concern the average.
  std::map<Column, Reals> Measure() const;
  Reals Gains(const Profile& profile) const;
  // By sequence: v(I, a) of the player at a profile.
  Reals CounterfactualValues(size_t player, const Profile& profile) const;
  // The same sums as the engine would hold them, for a game without one-action infosets.
  RunMeans Means() const;

 private:
  struct Terminal {
    Real reach;
    std::vector<Index> last;
    Reals payoffs;
  };
  struct Sums {
    Reals regrets;  // By sequence.
    Reals values;   // By infoset.
    Reals others;   // By terminal.
    Real value = 0;
  };
  using Plans = std::vector<Reals>;

  void Collect(size_t& node, Real reach, const std::vector<Index>& last);
  Plans PlansOf(const Profile& profile) const;
  Reals Others(size_t player, const Plans& plans) const;
  Reals Gradient(size_t player, const Reals& others) const;
  Real Best(size_t player, const Reals& gradient, Index sequence = 0) const;
  Real Follow(size_t player, const Profile& profile, Reals& values, Index sequence) const;
  Reals GainsAt(const Plans& plans) const;
  Real RegretBound(size_t player, const Sums& sums) const;
  void Tally(size_t player, const Profile& profile, Real weight, Sums& sums) const;

  const Game& game_;
  bool alternating_;
  std::vector<Terminal> terminals_;
  Real total_ = 0;
  size_t rounds_ = 0;
  Plans plans_;
  Reals joint_;
  std::vector<Sums> seen_;
  std::vector<Sums> aligned_;
};

}  // namespace nearnash::testing
