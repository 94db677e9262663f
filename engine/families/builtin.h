// The built-in games: a registry of families, each with named parameters.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nearnash/game.h"
#include "nearnash/instance.h"

namespace nearnash {

namespace games {
struct Settings;
}

struct Parameter {
  // A kDrawn parameter is a real number that the seed draws, unless it is given.
  enum class Kind { kInteger, kReal, kDrawn, kFlag, kShape };

  std::string name;
  Kind kind;
  std::string description;
  std::string default_value;  // Empty for kDrawn.
  double lowest = 0;          // Of a number, or of each side of a shape.
  double highest = 0;
  bool implied = false;  // Its default is left out of an instance's params.
  // A default that follows from the parameters before it, which `default_value` then describes.
  size_t (*derive_default)(const games::Settings&) = nullptr;

  // Such as "an integer from 2 to 9".
  std::string Choices() const;
};

struct Family {
  std::string name;
  std::string description;
  std::vector<Parameter> parameters;  // Without `seed`.
  bool from_papers = false;           // Thresholds are then in payoff units, as published.
  bool seeded = false;                // It also takes `seed`, which is 0 by default.
};

std::span<const Family> Families();

// Null if there is none of that name.
const Family* FindFamily(std::string_view name);

// Whether `spec` is a family's name, alone or followed by ':'.
bool IsBuiltin(std::string_view spec);

// "kuhn, leduc, ...", for messages.
std::string FamilyNames();

// Reads "NAME" or "NAME:key=value,key=value", with ',' or ';' between the parameters. The params
// that it returns are canonical, so two spellings of one game give equal instances: "kuhn" has
// "players=2" and "sheriff" has "seed=0". Throws InputError, with the valid choices, for an unknown
// name or parameter or a value out of range, and for a game past engine/base/limits.h.
Instance ParseBuiltin(std::string_view spec);

// One instance for each seed. Also throws if `spec` has a seed of its own or leaves none to draw.
std::vector<Instance> ParseBuiltin(std::string_view spec, std::span<const uint64_t> seeds);

struct NamedValue {
  std::string name;
  double value;
};

// The instance's kDrawn parameters, whether drawn or given, such as biased Leduc's `beta`.
std::vector<NamedValue> DrawnValues(const Instance& instance);
// Each parameter that the instance has, given or not, with its value as it would be typed.
std::vector<std::pair<std::string, std::string>> SettledValues(const Instance& instance);

// `instance.params` need not be canonical. Throws as ParseBuiltin does. Safe on many threads.
Game BuildBuiltin(const Instance& instance);

}  // namespace nearnash
