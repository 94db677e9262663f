// Points of the logit branch, in words, tables and JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>
#include <vector>

#include "engine/equilibria/qre.h"
#include "io/text/table.h"

namespace nearnash {

// The estimate if there is one, and whether and why the branch was left before its end.
std::string QreVerdict(const QreResult& result);

// For people: the values, gaps and play at a few of the points, and at the estimate.
std::vector<Table> QreTables(const Game& game, const QreResult& result);

// The points' strategy tables as one, with the columns `profile`, which counts them, and `lambda`.
// It makes its rows as they are written, so both arguments must outlive it.
Table BranchTable(const Game& game, std::span<const QrePoint> points);

// What `qre --json` prints.
nlohmann::ordered_json QreJson(const QreResult& result);

}  // namespace nearnash
