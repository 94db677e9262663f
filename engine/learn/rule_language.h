// Learning rules from text. docs/rules.md defines the language.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/program.h"
#include "kernels/rule.h"

namespace nearnash {

inline constexpr size_t kMaxRuleBytes = 65'536;
inline constexpr size_t kMaxRuleParameters = 16;
inline constexpr size_t kMaxRuleStates = 8;
inline constexpr size_t kMaxRuleOperations = 1000;  // Each constant counts as one too.
inline constexpr size_t kMaxRuleNesting = 64;

// Throws InputError, as "origin:line:column: cause".
std::shared_ptr<const Rule> ParseRule(std::string_view name, std::string_view text,
                                      std::string_view origin);

// Throws std::runtime_error, which names the rule, unless there are no faults.
void CheckWeights(const Rule& rule, WeightFaults faults, uint64_t iteration);

struct ShippedRule {
  std::string_view name;
  std::string_view text;
};

// The files in rules/.
const std::vector<ShippedRule>& ShippedRules();

}  // namespace nearnash
