// The equilibrium that was asked for, and what was verified about it. This is `nearnash solve`.
#pragma once

#include <optional>
#include <vector>

#include "engine/equilibria/all.h"
#include "engine/equilibria/locks.h"
#include "engine/equilibria/refine.h"
#include "nearnash/solve.h"

namespace nearnash {

struct EquilibriumOptions : SolveOptions {
  bool sequential = false;  // The target then holds for the loss at every infoset.
  Locks locks;              // Empty for none. Gains are then those of the other infosets alone.
  bool all = false;         // List them, as SolveForAll does.
  bool symmetric = false;   // Players that can swap places play alike.
};

struct EquilibriumResult : SolveResult {
  std::vector<Refinement> refinements;  // By solution.
  std::optional<Listing> listing;       // With `all`.
  std::vector<size_t> twins;            // With `symmetric`, as SymmetricPlayers gives them.
};

// The pool and a start ask for one particular profile: the paper's, or the one beside the start.
// Mending would also move an extreme point, or break a symmetry.
inline bool MendsDominatedPlay(const EquilibriumOptions& options) {
  return options.method != SolveMethod::kPool && options.start.empty() && !options.all &&
         !options.symmetric;
}

// Throws InputError, before any work, on options that make no sense. `spans` are the game's
// PayoffSpans, if the caller has them.
EquilibriumResult FindEquilibria(const Game& game, const EquilibriumOptions& options,
                                 std::vector<PayoffSpan> spans = {});

}  // namespace nearnash
