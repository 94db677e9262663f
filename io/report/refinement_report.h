// What `solve` says: the report of the search, with what was verified about each solution.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "engine/equilibria/equilibria.h"
#include "io/text/table.h"

namespace nearnash {

// A few lines, without the last line's end.
std::string EquilibriumVerdict(const Game& game, const EquilibriumResult& result,
                               const EquilibriumOptions& options);
// Whether a program that reads only the numbers should be warned with that verdict.
bool FallsShort(const EquilibriumResult& result, const EquilibriumOptions& options);

// As SolveTables, with the locks' costs and the beliefs.
std::vector<Table> EquilibriumTables(const Game& game, const EquilibriumResult& result,
                                     const EquilibriumOptions& options);

// The keys that a refinement adds to its solution.
nlohmann::ordered_json RefinementJson(const Game& game, const Profile& profile,
                                      const Refinement& refinement);
nlohmann::ordered_json EquilibriumJson(const Game& game, const EquilibriumResult& result,
                                       const EquilibriumOptions& options);

}  // namespace nearnash
