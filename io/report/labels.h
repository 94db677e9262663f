// What a figure or a table calls the solvers and the games.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/analysis/groups.h"

namespace nearnash::reports {

// Empty where the user gave none.
struct Labels {
  std::vector<std::string> solvers;  // All of the grid's.
  std::vector<std::string> games;
};

// Each entry is "NAME=TEXT". NAME is a solver, a rule or a game. `given` replaces `stored`, and
// throws InputError if it names nothing. Two solvers or two games may not share a label.
Labels ResolveLabels(const Grid& grid, std::span<const Group> games,
                     const std::vector<std::string>& stored, const std::vector<std::string>& given);

}  // namespace nearnash::reports
