// Reads settings from TOML files. What is refused is an InputError with the file and the line.
#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

#include "io/text/blame.h"

namespace nearnash::settings {

using Keys = std::vector<std::string_view>;

// `source` names the text in messages.
toml::table ParseToml(std::string_view text, const std::string& source);

// "file:line", or empty for a value that comes from no file.
std::string Origin(const toml::source_region& place);
[[noreturn]] void Refuse(const toml::source_region& place, std::string_view cause);

void CheckKeys(const toml::table& table, const Keys& known);
const toml::node& Required(const toml::table& section, std::string_view key);
std::string Text(const toml::node& node, std::string_view key);
double Real(const toml::node& node, std::string_view key);

}  // namespace nearnash::settings
