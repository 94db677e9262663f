// Every extreme equilibrium of a bimatrix game, degenerate or not.
#pragma once

#include <gmpxx.h>

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "engine/equilibria/strategic_form.h"

namespace nearnash::equilibria {

using Mixture = std::vector<mpq_class>;  // By pure strategy.

struct ExtremeEquilibria {
  std::array<std::vector<Mixture>, 2> mixtures;  // By player: those that occur, each once.
  // Indices into `mixtures`, component by component. The order depends only on the set.
  std::vector<std::array<size_t, 2>> pairs;
  std::vector<size_t> components;  // By pair.
  // If not, components that are listed apart may still be joined by what was not found.
  bool complete = false;
};

// `stop` is asked at every pivot, from any of the calling TBB arena's threads, with the number
// found so far. No more than `most` are kept. The form first loses its dominated strategies, and
// the mixtures are over the rest.
ExtremeEquilibria EnumerateBimatrix(StrategicForm& form, size_t most,
                                    const std::function<bool(size_t found)>& stop);

}  // namespace nearnash::equilibria
