// Lines of play in words, such as "check, bet 90, call, 7d" or "x b90 c 7d".
#pragma once

#include <string>
#include <string_view>

#include "engine/holdem/spot.h"

namespace nearnash::holdem {

// Where the line leads from the start of the spot. An amount is in chips, or a percentage of the
// pot, and may be left out where there is only one. A card may be "any", for kAnyCard. Throws
// InputError with the choices at the step that fails.
Place FollowLine(const Spot& spot, std::string_view line);

// Which of a decision's actions the words name. Throws InputError with the choices.
size_t FindAction(const Spot& spot, uint32_t node, std::string_view words);

// In full words, which FollowLine reads. It is empty at the start.
std::string LineName(const Spot& spot, const Place& place);

// The starting pot and all that has been put in since.
double PotAt(const Spot& spot, uint32_t node);

}  // namespace nearnash::holdem
