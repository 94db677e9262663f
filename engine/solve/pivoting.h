// Lemke and Howson's method ("Equilibrium points of bimatrix games", 1964), cut short. Its paths,
// one for each action, differ greatly in length, and in most games one of them needs only a few
// pivots, which together cost less than one step of the barrier path.
#pragma once

#include <optional>

#include "engine/form/sequence_form.h"
#include "engine/solve/monitor.h"

namespace nearnash::solve {

// Takes a matrix game, and gives weights in proportion to a profile if it has two movers and a
// short path ends. Nothing is done about ties or rounding, so the caller must score the profile.
std::optional<SequenceWeights> ShortPivotingPath(const SequenceForm& form, Monitor& monitor);

}  // namespace nearnash::solve
