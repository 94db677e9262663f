// What a search found, in words, tables and JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "io/text/table.h"
#include "nearnash/solve.h"

namespace nearnash {

// Why a search ended short of its target, as a clause.
std::string_view Why(const SolveResult& result, SolveMethod method);
// How tables for people name a player, an infoset or an action.
std::string LabelOr(std::string_view label, uint64_t number);
// A list for each player, in the order of an NE line.
nlohmann::ordered_json ProfileJson(const Profile& profile);
nlohmann::ordered_json SolutionJson(const Solution& solution);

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
