// Solvers by name: RULE_ORDER[_PARAMETER...], such as dcfr+_alt_a1.5_w4, or `path`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/learn/solver_families.h"
#include "engine/learn/weights.h"
#include "kernels/rule.h"

namespace nearnash {

// First strategies drawn from a symmetric Dirichlet distribution at every infoset.
struct DirichletStart {
  uint64_t seed = 0;
  double concentration = 1;

  auto operator<=>(const DirichletStart&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Sampling {
  bool outcome = false;  // One play at a time; otherwise external sampling.
  double exploration = 0;
  uint64_t seed = 0;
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
  std::optional<Sampling> sampling;  // In place of the three above.

  // The text of its rule, if that is written in the rule language.
  std::string_view source() const {
    return dynamics.rule ? std::string_view(dynamics.rule->source) : "";
  }

  // Whether a run to a later horizon would differ in its first iterations too.
  bool DependsOnHorizon() const {
    return weights.change != 0 || (dynamics.rule && dynamics.rule->reads_horizon);
  }
};

// Rules from the user's text.
using UserRules = std::vector<std::shared_ptr<const Rule>>;

// These three throw InputError with the cause, or the valid choices. `origin` names the text.
void AddRule(UserRules& rules, std::string_view name, std::string_view text,
             std::string_view origin);
Solver ParseSolver(std::string_view name, const UserRules& rules = {});
// Solvers' and pools' names, separated by commas. A solver that is named twice appears once.
std::vector<Solver> ParseSolvers(std::string_view list, const UserRules& rules = {});

// The rules with which those solvers' names parse again.
UserRules RulesOf(const std::vector<Solver>& solvers);

}  // namespace nearnash
