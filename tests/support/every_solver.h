#pragma once

#include <string>
#include <vector>

#include "engine/learn/solver.h"

namespace nearnash::testing {

// Each registered rule in each order that it has, and from each kind of start.
inline std::vector<Solver> EverySolver() {
  std::string names =
      "irprm+_alt_w0_unit,iregprm+_unit_seed2,pcfr+_seed1,dprm+_w40,sprm+_eta3_seed4_dir0.3";
  for (const SolverFamily& family : SolverFamilies()) {
    if (!family.rule) continue;
    names.append(",").append(family.name).append(",").append(family.name).append("_sim");
  }
  return ParseSolvers(names);
}

}  // namespace nearnash::testing
