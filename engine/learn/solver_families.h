// The names that a solver's can start with, and the pools.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/rule.h"

namespace nearnash {

struct SolverFamily {
  std::string name;
  std::string description;
  std::string defaults;                     // As in a name, after the rule: "alt_w2_lam0.3".
  std::vector<SolverParameter> parameters;  // In the order of a name.
  std::shared_ptr<const Rule> rule;         // Only for a learner.
  std::string_view method = "learner";      // As in Solver.
  std::string_view alias;

  std::vector<std::string_view> keys() const;
};

// A learner takes its rule's parameters, and those of the average and of the first strategies.
SolverFamily FamilyOf(const std::shared_ptr<const Rule>& rule);
// The key with which a part of a name starts.
std::string_view KeyOf(std::string_view part);

struct Pool {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> solvers;
};

const std::vector<SolverFamily>& SolverFamilies();
// Of all but the rules from text, which explain their own.
const std::vector<SolverParameter>& SolverParameters();
const std::vector<Pool>& Pools();

}  // namespace nearnash
