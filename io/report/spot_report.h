// What check, solve and verify say of a hold'em spot, as text and as one JSON object.
#pragma once

#include <string>

#include "io/experiment/spot_solver.h"

namespace nearnash {

std::string SpotText(const holdem::Spot& spot);
std::string SpotJson(const holdem::Spot& spot);

// One sentence: whether the target was reached and, if not, why the solver stopped.
std::string SolutionVerdict(const SpotSolution& solution);
std::string SolutionText(const SpotSolution& solution);
std::string SolutionJson(const SpotSolution& solution);

std::string VerdictText(const SpotVerdict& verdict);
std::string VerdictJson(const SpotVerdict& verdict);

}  // namespace nearnash
