// What a built-in game's file provides.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/numpy_random.h"
#include "engine/families/builtin.h"

namespace nearnash::games {

using Kind = Parameter::Kind;

// Bounds the parameters that are payoffs.
inline constexpr double kLargestStake = 1e9;

// In doubles, since a game that is about to be refused can overflow any integer.
struct Size {
  size_t players;
  double nodes;
  double terminals;
};

// One instance's parameters, already checked against their ranges.
struct Settings {
  using Value = std::variant<size_t, double, bool, std::vector<size_t>>;

  std::map<std::string, Value> values;
  uint64_t seed = 0;
  std::string title;
  Size size{};  // Zeros unless the family has Definition::size.

  size_t Integer(const std::string& name) const { return std::get<size_t>(values.at(name)); }
  double Real(const std::string& name) const { return std::get<double>(values.at(name)); }
  bool Flag(const std::string& name) const { return std::get<bool>(values.at(name)); }
  const std::vector<size_t>& Shape(const std::string& name) const {
    return std::get<std::vector<size_t>>(values.at(name));
  }
};

struct Definition {
  Family family;
  Game (*build)(const Settings&);
  // What `build` would give, without building. Needed if it can pass engine/base/limits.h.
  Size (*size)(const Settings&) = nullptr;
  // The values of the kDrawn parameters. All are drawn even if some are given, so that giving one
  // leaves the others as they were.
  std::vector<NamedValue> (*draw)(const Settings&, NumpyRandom&) = nullptr;
};

#define NEARNASH_FAMILY(Function) Definition Function();
#include "engine/families/families.def"
#undef NEARNASH_FAMILY

}  // namespace nearnash::games
