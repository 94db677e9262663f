// Solvers by name: RULE_ORDER[_PARAMETER...], such as dprm+_alt_w2_lam0.3, or `path`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/rule.h"

namespace nearnash {

// First strategies drawn from a symmetric Dirichlet distribution at every infoset.
struct DirichletStart {
  uint64_t seed = 0;
  double concentration = 1;

  auto operator<=>(const DirichletStart&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Solver {
  std::string name;    // In one spelling, so that equal solvers have equal names.
  std::string family;  // The RULE part of the name.
  // The barrier path has no iterations. A run of it has one checkpoint, whose bound is its verified
  // gap, and the fields below mean nothing.
  bool path = false;
  Dynamics dynamics;
  Schedule weights;  // The exponent p in w(t+1) = w(t) ((t+1)/t)^p.
  std::optional<DirichletStart> start;
};

// Both throw InputError with the valid choices.
Solver ParseSolver(std::string_view name);
// Solvers' and pools' names, separated by commas. A solver that is named twice appears once.
std::vector<Solver> ParseSolvers(std::string_view list);

struct SolverParameter {
  std::string_view key;  // Followed by its value in a name: w2, lam0.3.
  std::string_view meaning;
  double lowest;  // A flag, which takes no value, has lowest == highest.
  double highest;
};

struct SolverFamily {
  std::string_view name;
  std::string_view description;
  std::string_view defaults;  // As in a name, after the rule: "alt_w2_lam0.3".
  std::string_view keys;      // The parameters that it takes, separated by spaces.
};

struct Pool {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> solvers;
};

const std::vector<SolverParameter>& SolverParameters();
const std::vector<SolverFamily>& SolverFamilies();
const std::vector<Pool>& Pools();

}  // namespace nearnash
