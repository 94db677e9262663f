#include "engine/families/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "engine/base/parse.h"
#include "nearnash/error.h"

namespace nearnash {

std::string Parameter::Choices() const {
  switch (kind) {
    case Kind::kInteger:
      return fmt::format("an integer from {} to {}", lowest, highest);
    case Kind::kFlag:
      return "true or false";
    case Kind::kShape:
      return fmt::format("counts from {} to {} joined by x, such as 3x3", lowest, highest);
    default:
      return fmt::format("a number from {:g} to {:g}", lowest, highest);
  }
}

namespace games {
namespace {

std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.size(), text.find_first_of(separators, begin));
    pieces.push_back(Trim(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return pieces;
}

template <class Number>
std::optional<Number> ReadInRange(const Parameter& parameter, std::string_view text) {
  const std::optional<Number> number = ParseNumber<Number>(text);
  const bool within = number && *number >= parameter.lowest && *number <= parameter.highest;
  return within ? number : std::nullopt;
}

std::optional<bool> ReadFlag(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  return std::nullopt;
}

std::optional<std::vector<size_t>> ReadShape(const Parameter& parameter, std::string_view text) {
  std::vector<size_t> shape;
  for (const std::string_view piece : Split(text, "xX")) {
    const std::optional<size_t> side = ReadInRange<size_t>(parameter, piece);
    if (!side) return std::nullopt;
    shape.push_back(*side);
  }
  return shape;
}

}  // namespace

Settings::Value ParseValue(const Parameter& parameter, std::string_view text) {
  const auto require = [&](auto value) -> Settings::Value {
    if (value) return *std::move(value);
    throw InputError(
        fmt::format("{} must be {}, not '{}'", parameter.name, parameter.Choices(), text));
  };
  switch (parameter.kind) {
    case Kind::kInteger:
      return require(ReadInRange<size_t>(parameter, text));
    case Kind::kFlag:
      return require(ReadFlag(std::string(text)));
    case Kind::kShape:
      return require(ReadShape(parameter, text));
    default:
      return require(ReadInRange<double>(parameter, text));
  }
}

uint64_t ParseSeed(std::string_view text) {
  if (const auto seed = ParseNumber<uint64_t>(text)) return *seed;
  throw InputError(fmt::format("seed must be an integer from 0 to 2^64 - 1, not '{}'", text));
}

std::string FormatValue(const Settings::Value& value) {
  if (const auto* shape = std::get_if<std::vector<size_t>>(&value)) {
    return fmt::format("{}", fmt::join(*shape, "x"));
  }
  return std::visit([](const auto& scalar) { return fmt::format("{}", scalar); }, value);
}

std::map<std::string, std::string> SplitParams(std::string_view params) {
  std::map<std::string, std::string> given;
  for (const std::string_view piece : Split(params, ",;")) {
    if (piece.empty()) continue;
    const std::vector<std::string_view> sides = Split(piece, "=");
    if (sides.size() != 2) throw InputError(fmt::format("expected key=value, not '{}'", piece));
    if (!given.emplace(sides[0], sides[1]).second) {
      throw InputError(fmt::format("{} is given twice", sides[0]));
    }
  }
  return given;
}

}  // namespace games
}  // namespace nearnash
