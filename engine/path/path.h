// Follows the barrier path towards mu = 0, where it meets an equilibrium.
#pragma once

#include <cstddef>

#include "engine/path/newton.h"
#include "engine/solve/incumbent.h"

namespace nearnash::solve {

// Offers what it finds to `best`. Ends soon after that reaches its tolerances, or else after
// `steps` factorisations, when the path is lost, or when the search stops.
void FollowPath(Equations& equations, Point start, Heading heading, size_t steps, Incumbent& best,
                Monitor& monitor);

}  // namespace nearnash::solve
