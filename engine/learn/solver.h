// Solvers by name: RULE_ORDER[_PARAMETER...], such as dcfr+_alt_a1.5_w4, or `path`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/learn/weights.h"
#include "kernels/rule.h"

namespace nearnash {

// First strategies drawn from a symmetric Dirichlet distribution at every infoset.
struct DirichletStart {
  uint64_t seed = 0;
  double concentration = 1;

  auto operator<=>(const DirichletStart&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Solver {
  std::string name;                     // In one spelling, so that equal solvers have equal names.
  std::string family;                   // The RULE part of the name.
  std::string_view method = "learner";  // Its key among the methods of engine/grid.
  // False for a method that goes to its answer in one step, as the barrier path does. A run of it
  // has one checkpoint, whose bound is its verified gap, and the fields below mean nothing.
  bool iterates = true;
  Dynamics dynamics;
  Schedule weights;  // The exponent p in w(t+1) = w(t) ((t+1)/t)^p.
  std::optional<DirichletStart> start;

  // Whether a run to a later horizon would differ in its first iterations too.
  bool DependsOnHorizon() const {
    return weights.change != 0 || (dynamics.rule && dynamics.rule->reads_horizon);
  }
};

// Both throw InputError with the valid choices.
Solver ParseSolver(std::string_view name);
// Solvers' and pools' names, separated by commas. A solver that is named twice appears once.
std::vector<Solver> ParseSolvers(std::string_view list);

struct SolverFamily {
  std::string name;
  std::string description;
  std::string defaults;                     // As in a name, after the rule: "alt_w2_lam0.3".
  std::vector<SolverParameter> parameters;  // In the order of a name.
  std::shared_ptr<const Rule> rule;

  std::vector<std::string_view> keys() const;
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
