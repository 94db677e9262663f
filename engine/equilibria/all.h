// Lists of equilibria: all of them, or a few that differ as much as they can.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "engine/equilibria/strategic_form.h"
#include "engine/game/exact.h"
#include "engine/game/verify.h"
#include "engine/solve/solve.h"

namespace nearnash {

// A degenerate game can have more than anyone could read or store, so a list ends here.
inline constexpr size_t kMostListed = 100'000;

// The verifier has found, in fractions, that nobody gains anything.
struct ExactEquilibrium {
  struct Share {
    equilibria::PureStrategy strategy;
    Rational probability;
  };

  ExactProfile profile;
  std::vector<Amount> values;
  // By player. In a tree, different mixtures can have the same profile.
  std::vector<std::vector<Share>> mixtures;
};

struct Listing {
  // Of the leading solutions. Any further ones come from the search.
  std::vector<ExactEquilibrium> exact;
  // Of two players: the solutions in each connected set of equilibria.
  std::vector<std::vector<size_t>> components;
  bool complete = false;      // Every extreme equilibrium is listed.
  bool has_all_pure = false;  // Every pure one is.
  // Of a tree with subgames. It need not be extreme, so it stands beside the list.
  std::optional<Solution> subgame_perfect;
  std::optional<size_t> subgame_perfect_component;
};

// With one or two players, every extreme equilibrium of the reduced strategic form. With more,
// every pure one, and then what the search finds. Throws InputError, before any work, for a
// two-player tree whose strategic form is too large.
std::pair<SolveResult, Listing> SolveForAll(const Game& game, const SolveOptions& options,
                                            const std::vector<PayoffSpan>& spans);

// As Solve. Where several equilibria of a two-player game are wanted and enumeration is cheap, it
// gives one from each component before a second from any.
SolveResult SolveForSeveral(const Game& game, const SolveOptions& options,
                            const std::vector<PayoffSpan>& spans);

}  // namespace nearnash
