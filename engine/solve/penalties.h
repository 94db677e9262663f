// Payoffs far outside a player's span, such as the penalty for a forbidden move.
#pragma once

#include <optional>

#include "engine/form/sequence_form.h"

namespace nearnash::solve {

// Whether the player's payoff range is many times its stakes.
bool HasPenalties(const SequenceForm::Side& side);

// The form with such payoffs drawn in towards the span, in the same order; nothing if it has none.
// A learner would need millions of iterations to forget one early visit to a penalty, and the path
// cannot start beside a profile without some weight on every action. Where the penalties are never
// worth incurring, the equilibria are those of the form as given.
std::optional<SequenceForm> WithMildPenalties(const SequenceForm& form);

}  // namespace nearnash::solve
