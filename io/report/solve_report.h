// What a search found, in words, tables and JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "engine/solve/solve.h"
#include "io/text/table.h"

namespace nearnash {

// One sentence: whether the target was reached and, if not, why the search ended.
std::string SolveVerdict(const SolveResult& result, const SolveOptions& options);

// For a progress line, such as "path, gap 2.1e-06, 14 factorisations".
std::string Describe(const SolveProgress& progress);

// For each solution, the players' values, gains and stakes, and then the actions that they play.
std::vector<Table> SolveTables(const Game& game, const SolveResult& result,
                               const SolveOptions& options);

// What `solve --json` prints.
nlohmann::ordered_json SolveJson(const SolveResult& result, const SolveOptions& options);

}  // namespace nearnash
