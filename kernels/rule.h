// A learning rule as plain data: its name, its parameters and what it needs from a solver.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace nearnash {

struct SolverParameter {
  std::string key;  // Followed by its value in a name: w2, lam0.3.
  std::string meaning;
  double lowest;  // A flag, which takes no value and is 1 or 0, has lowest == highest.
  double highest;
  std::optional<double> implied;  // A value that the solver's name leaves out.
};

// By a rule's `parameters`.
using RuleArguments = std::span<const double>;
// The numbers that are the same at every infoset, worked out once an iteration.
using Coefficients = std::array<double, 4>;

struct Program;

struct Rule {
  std::string name;
  std::string description;
  std::string defaults;  // As in a solver's name, after the rule: "alt_w2_lam0.3".
  std::vector<SolverParameter> parameters;
  Coefficients (*coefficients)(RuleArguments arguments, double t, double horizon) = nullptr;
  // Turns one infoset's first strategy into its first regrets, which are otherwise 0.
  void (*start)(RuleArguments arguments, std::span<double> strategy) = nullptr;
  std::string seed_needs;      // A flag without which the rule would forget its first strategy.
  size_t states = 1;           // It keeps the block's `regrets`, and at 2 its `predictions`.
  bool plays_regrets = false;  // The strategy is always ~ [regrets]+, so it need not be stored.
  bool reads_horizon = false;  // Without this, `coefficients` is given NaN for it.

  // Registration fills in these.
  bool looks_ahead = false;  // An extra-gradient rule evaluates twice a round.
  bool steers = false;       // It reads the block's `steering`, which takes a sum by terminal.
  size_t kernel = 0;         // See WithRule.

  // A rule from text has these in place of a kernel, `coefficients` and `start`, and any `states`.
  std::shared_ptr<const Program> program;
  std::string source;
};

const std::vector<Rule>& CompiledRules();

// Everything that decides the iterates, apart from the game and the first strategies.
struct Dynamics {
  std::shared_ptr<const Rule> rule;
  bool alternating = true;
  std::vector<double> arguments;

  void SetCoefficients(uint64_t t, uint64_t horizon, std::vector<double>& coefficients) const;
  // Turns one infoset's first strategy into the first value of that state.
  void Start(size_t state, uint64_t horizon, std::span<double> strategy) const;
};

// x^p. The usual exponents avoid std::pow, which costs as much as an iteration of a small game.
inline double Power(double x, double p) {
  constexpr double kMostHalves = 16;
  const double halves = 2 * p;
  if (!(halves >= 0 && halves <= kMostHalves) || halves != static_cast<int>(halves))
    return std::pow(x, p);
  double power = static_cast<int>(halves) % 2 == 0 ? 1 : std::sqrt(x);
  for (int k = static_cast<int>(p); k > 0; --k) power *= x;
  return power;
}

// What several rules share.
inline double Discount(double t, double exponent) {
  const double power = Power(t, exponent);
  return power / (power + 1);
}
inline SolverParameter Alpha(std::optional<double> implied = {}) {
  return {"a", "alpha: positive regret is discounted by t^a / (t^a + 1)", -20, 20, implied};
}
inline SolverParameter Eta() { return {"eta", "the step size, per unit of payoff", 1e-30, 1e30}; }
inline Coefficients FirstArgument(RuleArguments arguments, double /*t*/, double /*horizon*/) {
  return {arguments[0]};
}

}  // namespace nearnash
