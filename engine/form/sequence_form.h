// The sequence form that solvers work on: one-action infosets folded away and, if asked, symmetric
// parts merged. A sequence here stands for a class of the game's sequences, and its probability,
// gradient and regret are those of any one member.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/game/stakes.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

struct SequenceForm {
  struct Side {
    std::vector<Infoset> infosets;  // Parents before children, `first` increasing; 2+ actions each.
    std::vector<double> copies;     // By infoset: its members below one member of its parent.
    std::vector<double> counts;     // By sequence: its members in all.
    std::vector<Index> last;        // By terminal: the player's last sequence.
    std::vector<double> payoffs;    // By terminal, centred as in the game.
    std::vector<Index> class_of;    // By the game's sequence; a folded one has its parent's class.
    double offset = 0;
    double lowest = 0;
    double highest = 0;
    PayoffSpan span;  // The whole range, until a caller that knows the stakes narrows it.
    // The most roundings that any one payoff passes through on its way into a gain or a bound.
    double roundings = 0;

    size_t sequences() const { return counts.size(); }
  };

  std::vector<Side> sides;     // By player.
  std::vector<double> reach;   // By terminal: the chance reach of one member.
  std::vector<Index> members;  // By terminal.

  size_t players() const { return sides.size(); }
  size_t terminals() const { return reach.size(); }
  // The chance reach of terminal z's members below one member of player i's last sequence.
  double weight(size_t i, size_t z) const {
    return reach[z] * (members[z] / sides[i].counts[sides[i].last[z]]);
  }
};

enum class Symmetries { kMerge, kKeep };

// Merging preserves every learning rule's iterates from a uniform start, and a profile's gains.
// Only symmetric profiles can be expressed in a merged form.
SequenceForm Compile(const Game& game, Symmetries symmetries = Symmetries::kMerge);

// The number of players that have a choice to make.
size_t Movers(const SequenceForm& form);

// A hash that is equal for forms that differ only in payoffs and chance reach.
uint64_t Shape(const SequenceForm& form);

// From a profile by the form's sequences to one of the game as given.
Profile Expand(const Game& game, const SequenceForm& form, const Profile& profile);
// The reverse, for a profile that is symmetric or a form that kept its symmetries.
Profile Restrict(const Game& game, const SequenceForm& form, const Profile& profile);

// Calls visit(terminal, the product of the plans there of all players but `except`).
template <class Visit>
void ForEachProduct(const SequenceForm& form, size_t except, const RealizationPlans& plans,
                    Visit&& visit) {
  const size_t terminals = form.terminals();
  if (form.players() == 2 && except < 2) {
    const double* plan = plans[1 - except].data();
    const Index* last = form.sides[1 - except].last.data();
    for (size_t z = 0; z < terminals; ++z) visit(z, plan[last[z]]);
    return;
  }
  for (size_t z = 0; z < terminals; ++z) {
    double product = 1;
    for (size_t j = 0; j < form.players(); ++j) {
      if (j != except) product *= plans[j][form.sides[j].last[z]];
    }
    visit(z, product);
  }
}

// Player i's gradient at the realization plans, by sequence of the form.
std::vector<double> Gradient(const SequenceForm& form, size_t i, const RealizationPlans& plans);
// A player's centred value of a plan against a gradient, and a best response's gain over it.
double Expectation(const SequenceForm::Side& side, const std::vector<double>& plan,
                   const std::vector<double>& gradient);
double BestGain(const SequenceForm::Side& side, const std::vector<double>& plan,
                std::vector<double> gradient);
// The values and gains, in the game as given, of the profile with these realization plans.
Score ScorePlans(const SequenceForm& form, const RealizationPlans& plans);

}  // namespace nearnash
