// The "key=value" parts of a spot's name. io/formats/spot_file.h declares the rest.
#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace nearnash::formats {

// Puts an instance's parameters into its [holdem] table. The new values belong to no file or line.
void ReplaceSpotValues(std::string_view params, toml::table& holdem);

}  // namespace nearnash::formats
