// Random rules, each as text and as a slow function that shares nothing with the rule language.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace nearnash::testing {

// One infoset's names, each with a number for every action.
using Names = std::map<std::string, std::vector<long double>>;

struct RandomRule {
  explicit RandomRule(uint64_t seed);

  std::string text;
  std::function<void(Names&)> start;  // Reads x and n.
  // Reads t, n, x, u, v and r too. Sets "play" and "value".
  std::vector<std::function<void(Names&)>> statements;
};

}  // namespace nearnash::testing
