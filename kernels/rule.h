// What a learning rule is told, as plain data.
#pragma once

#include <compare>
#include <cstdint>

namespace nearnash {

enum class Rule : uint8_t {
  kRm,
  kRmPlus,
  kPcfrPlus,
  kDprmPlus,
  kDcfr,
  kDcfrPlus,
  kPdcfrPlus,
  kSmoothPrmPlus,
  kStablePrmPlus,
  kExRmPlus,
  kIrPrmPlus,
  kIregPrmPlus,
};

// What the first of a rule's state vectors holds before the first iteration.
enum class FirstState { kZero, kStrategy, kOnes };

struct RuleTraits {
  int states = 1;  // Vectors by sequence that the rule keeps. The first holds its regrets.
  FirstState first_state = FirstState::kZero;
  bool looks_ahead = false;  // An extra-gradient rule evaluates twice a round.
  bool discounts = false;
};

constexpr RuleTraits Traits(Rule rule) {
  switch (rule) {
    case Rule::kDcfr:
    case Rule::kDcfrPlus:
    case Rule::kPdcfrPlus:
      return {.discounts = true};
    case Rule::kSmoothPrmPlus:
      return {.first_state = FirstState::kStrategy};
    case Rule::kStablePrmPlus:
      return {.first_state = FirstState::kOnes};
    case Rule::kExRmPlus:
      return {.first_state = FirstState::kStrategy, .looks_ahead = true};
    case Rule::kIrPrmPlus:
      return {.states = 2};
    case Rule::kIregPrmPlus:
      return {.states = 2, .looks_ahead = true};
    default:
      return {};
  }
}

// A parameter that moves in a straight line over the horizon T: start + change * t / T.
struct Schedule {
  double start = 0;
  double change = 0;

  double At(uint64_t t, uint64_t horizon) const {
    return start + change * static_cast<double>(t) / static_cast<double>(horizon);
  }
  auto operator<=>(const Schedule&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Everything that decides the iterates, apart from the game and the first strategies.
struct Dynamics {
  Rule rule = Rule::kRmPlus;
  bool alternating = true;
  Schedule alpha;           // Discounts positive regret.
  Schedule beta;            // Discounts negative regret.
  double eta = 0;           // Step size.
  double lambda = 0;        // DPRM+'s steering.
  bool unit_start = false;  // IR-PRM+ starts from a vector of norm 1, not from 0.

  auto operator<=>(const Dynamics&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace nearnash
