// Where a path begins. Any interior point that meets the first two equations lies on the path of
// the weights w = x z / mu, so a start also chooses the weights.
#pragma once

#include "engine/base/random.h"
#include "engine/path/equations.h"

namespace nearnash::path {

// The far end of the path, where mu outweighs the payoffs. The weights lie within a factor of
// `spread` of 1.
Point ColdStart(const Equations& equations, double spread, Random& random);

// A point beside a profile of the form. `softness` is the share of an interior plan that is mixed
// in, and sets how far each infoset's value is put above that of its best action.
Point WarmStart(const Equations& equations, const Profile& profile, double softness,
                Random& random);

}  // namespace nearnash::path
