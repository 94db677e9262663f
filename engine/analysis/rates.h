// Fitted rates of convergence, and the claims that Sullins and Kash (2026) prove of IR-PRM+.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "engine/analysis/curves.h"

namespace nearnash::reports {

// A finite run cannot pin an exponent down more closely.
inline constexpr double kRateTolerance = 0.1;

struct Claim {
  Quantity quantity;
  std::string_view text;
  double slowest_rate;
};

inline constexpr std::array<Claim, 5> kClaims = {{
    {{"regret_norm", Column::kPlayerRegretNorm}, "the regret norm is bounded", kRateTolerance},
    {{"peak_external_regret", Column::kPlayerExternalRegret, Quantity::Derived::kLargestSoFar},
     "external regret is bounded",
     kRateTolerance},
    {{"nashconv", Column::kNashConv}, "the average's gap is O(1/T)", -1 + kRateTolerance},
    {kBestCurrentNashConv, "the best iterate's gap is O(1/sqrt T)", -0.5 + kRateTolerance},
    {{"current_nashconv", Column::kCurrentNashConv}, "the current gap tends to 0", -kRateTolerance},
}};

// IR-PRM+ with uniform weights, of which the claims are made.
bool HasClaims(const Solver& solver);

// Of one solver's finished runs.
struct Fits {
  size_t runs = 0;
  std::vector<double> rates;
  std::vector<double> last;
  // At the last checkpoint that used no more gradients than the cheapest of the rivals' whole runs.
  std::vector<double> at_equal_gradients;
  size_t vanished = 0;  // Runs that fell to rounding error before a rate could be fitted.
};

Fits FitRates(const Sample& sample, size_t solver, const Quantity& quantity, Indices rivals = {});

bool NormNeverFalls(const Readings& readings, size_t solver);

}  // namespace nearnash::reports
