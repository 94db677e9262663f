// The parameters of instances and of solvers, by name.
#pragma once

#include <string>
#include <vector>

#include "engine/learn/solver.h"
#include "nearnash/instance.h"

namespace nearnash::reports {

struct Setting {
  std::string key;
  std::string value;  // A number reads back to the same bits.

  bool operator==(const Setting&) const = default;
};
using Settings = std::vector<Setting>;

// Those in its name.
Settings GivenSettings(const Instance& instance);
// Also a built-in game's defaults, and what its seed draws.
Settings AllSettings(const Instance& instance);
// Its rule, its order and its parameters, with the defaults that its name leaves out.
Settings AllSettings(const Solver& solver);

// As it would be typed: "biased_leduc:seed=5".
std::string Spelling(const std::string& game, const Settings& settings);
inline std::string Spelling(const Instance& instance) {
  return Spelling(instance.game, GivenSettings(instance));
}
// Without the settings that are a built-in game's defaults.
std::string ShortSpelling(const std::string& game, Settings settings);

// Which keys have more than one value, over the settings that it is shown.
class Variation {
 public:
  void Add(const Settings& settings);
  // Those that all have, with one value.
  const Settings& shared() const { return shared_; }
  // All keys, or only the others, in order of first appearance.
  const std::vector<std::string>& keys() const { return keys_; }
  std::vector<std::string> Varied() const;

 private:
  bool started_ = false;
  Settings shared_;
  std::vector<std::string> keys_;
};

}  // namespace nearnash::reports
