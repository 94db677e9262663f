// What `solve --all` says.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "engine/equilibria/all.h"
#include "io/text/table.h"

namespace nearnash {

// Whether the run ended before it had listed all that it can list for such a game.
bool IsCutShort(const SolveResult& result, const Listing& listing);

// What is listed, and whether that is all.
std::string ListingVerdict(const Game& game, const SolveResult& result, const Listing& listing);

std::vector<Table> ListingTables(const Game& game, const SolveResult& result,
                                 const Listing& listing);

// The keys that a listing adds to the whole, and to one of its exact equilibria.
nlohmann::ordered_json ListingJson(const Listing& listing);
nlohmann::ordered_json ExactJson(const Game& game, const ExactEquilibrium& equilibrium);

}  // namespace nearnash
