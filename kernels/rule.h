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

// A parameter that moves in a straight line over the horizon T: start + change * t / T.
struct Schedule {
  double start = 0;
  double change = 0;

  auto operator<=>(const Schedule&) const = default;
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

  auto operator<=>(const Dynamics&) const = default;
};

}  // namespace nearnash
