#pragma once

#include <optional>

#include "engine/grid/session.h"

namespace nearnash {

// Runs the path solver on one instance. Returns its verified gap, or nothing if the session halted.
std::optional<double> RunPath(Session& session, Pair pair, const Game& game);

}  // namespace nearnash
