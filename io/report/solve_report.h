// What a search found, in words and tables.
#pragma once

#include <string>
#include <vector>

#include "engine/solve/solve.h"
#include "io/text/table.h"

namespace nearnash {

// One sentence: whether the target was reached and, if not, why the search ended.
std::string SolveVerdict(const SolveResult& result, const SolveOptions& options);

// For a progress line, such as "path, gap 2.1e-06, 14 factorisations".
std::string Describe(const SolveProgress& progress);

// For each solution, the players' values, gains and targets, and then its strategies if there are
// few enough to read.
std::vector<Table> SolveTables(const Game& game, const SolveResult& result);

}  // namespace nearnash
