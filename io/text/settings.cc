#include "io/text/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/suggest.h"
#include "io/text/table.h"

namespace nearnash::settings {
namespace {

constexpr size_t kMaxDotsInLine = 4096;

// toml++ limits the nesting of values but recurses without a limit over dotted keys.
void CheckNesting(std::string_view text, const std::string& source) {
  size_t line = 1;
  size_t dots = 0;
  for (const char c : text) {
    if (c == '\n') ++line;
    dots = c == '\n' ? 0 : dots + (c == '.');
    if (dots > kMaxDotsInLine) {
      throw InputError(fmt::format("{}:{}: a line may hold at most {} dots; break it up", source,
                                   line, kMaxDotsInLine));
    }
  }
}

}  // namespace

toml::table ParseToml(std::string_view text, const std::string& source) {
  CheckNesting(text, source);
  try {
    return toml::parse(text, std::string(source));
  } catch (const toml::parse_error& error) {
    Refuse(error.source(), fmt::format("not valid TOML: {}", error.description()));
  }
}

std::string Origin(const toml::source_region& place) {
  return place.path ? fmt::format("{}:{}", *place.path, place.begin.line) : "";
}

void Refuse(const toml::source_region& place, std::string_view cause) {
  throw InputError(place.path ? fmt::format("{}: {}", Origin(place), Printable(cause))
                              : Printable(cause));
}

void CheckKeys(const toml::table& table, const Keys& known) {
  for (const auto& [key, value] : table) {
    if (std::ranges::find(known, key.str()) != known.end()) continue;
    Refuse(key.source(), fmt::format("unknown key '{}'{}; the choices here are {}", key.str(),
                                     DidYouMean(key.str(), known), fmt::join(known, ", ")));
  }
}

const toml::node& Required(const toml::table& section, std::string_view key) {
  if (!section.contains(key)) Refuse(section.source(), fmt::format("this section needs '{}'", key));
  return section.at(key);
}

std::string Text(const toml::node& node, std::string_view key) {
  if (!node.is_string()) Refuse(node.source(), fmt::format("'{}' needs text in quotes", key));
  return node.as_string()->get();
}

double Real(const toml::node& node, std::string_view key) {
  if (const auto* integer = node.as_integer()) return static_cast<double>(integer->get());
  if (!node.is_floating_point())
    Refuse(node.source(), fmt::format("'{}' needs a number, without quotes", key));
  return node.as_floating_point()->get();
}

}  // namespace nearnash::settings
