// A built-in game's parameters, as text and as values.
#pragma once

#include <string>
#include <string_view>

#include "engine/families/definition.h"

namespace nearnash::games {

// Throws InputError, with the valid choices, unless `text` is a value of the parameter.
Settings::Value ParseValue(const Parameter& parameter, std::string_view text);

uint64_t ParseSeed(std::string_view text);

// The one spelling of a value, which reads back exactly.
std::string FormatValue(const Settings::Value& value);

// "a=1, b=2;c=3" by key. Throws InputError for a piece without '=', or a key that is repeated.
std::map<std::string, std::string> SplitParams(std::string_view params);

}  // namespace nearnash::games
