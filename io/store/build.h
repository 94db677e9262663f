#pragma once

#include <string_view>

namespace nearnash {

// The version, the commit if it is known, and the compiler. build.cmake writes the definition.
std::string_view BuildDescription();

}  // namespace nearnash
