#pragma once

#include "nearnash/solve.h"

namespace nearnash {

// Calls put(key, value) for what the command's JSON and Python's Solution both say of a search.
template <class Put>
void ForEachSolveField(const SolveResult& result, Put&& put) {
  put("subgame_gap", result.subgame_gap);
  put("reached", result.reached);
  put("stakes", result.stakes);
  put("targets", result.targets);
  put("stop", Name(result.stop));
  put("seconds", result.seconds);
}

}  // namespace nearnash
