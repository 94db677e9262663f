// Equilibria that can be read off, with no path to follow.
#pragma once

#include <optional>
#include <span>

#include "engine/base/random.h"
#include "engine/form/sequence_form.h"
#include "engine/solve/monitor.h"

namespace nearnash::solve {

// Makes the infoset's strategy pure, on the action of the highest merit: among equals the first, or
// one drawn from `ties`. Both vectors are by sequence, and may be the same.
void PlayBest(const Infoset& infoset, std::span<const double> merits, std::span<double> strategy,
              Random* ties = nullptr);

// A weight of 1 for every sequence.
SequenceWeights Ones(const SequenceForm& form);

// Whether each mover has one infoset, and the terminals are the cells of a table of their actions.
bool IsMatrix(const SequenceForm& form);

// Where the terminal's payoff lies in the player's range, from 0 to 1.
double ShareOfRange(const SequenceForm::Side& side, size_t terminal);

// Whether there are two movers, and their payoffs have a constant sum once each is rescaled.
bool IsConstantSum(const SequenceForm& form);

// Looks for a pure equilibrium, in time proportional to the terminals. It always finds one if at
// most one player has a choice, or if a matrix game has one; of a matrix game's it takes the one
// with the highest payoffs, or one drawn from `ties`.
std::optional<Profile> PureEquilibrium(const SequenceForm& form, Random* ties, Monitor& monitor);

}  // namespace nearnash::solve
