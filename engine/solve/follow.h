#pragma once

#include "engine/path/equations.h"
#include "engine/solve/incumbent.h"

namespace nearnash::solve {

// Follows the barrier path towards mu = 0, and offers what it finds to `best`. Ends soon after that
// reaches its tolerances, or else after `steps` factorisations, or when the follower stops.
void FollowPath(path::Equations& equations, path::Point start, path::Heading heading, size_t steps,
                Incumbent& best, Monitor& monitor);

// The same for a constant-sum game of two players, by the far longer steps that it allows.
void FollowCentralPath(path::Equations& equations, const path::Point& start, size_t steps,
                       Incumbent& best, Monitor& monitor);

}  // namespace nearnash::solve
