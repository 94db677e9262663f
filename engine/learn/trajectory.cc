#include "engine/learn/trajectory.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "kernels/program.h"

namespace nearnash {
namespace {

// Beyond this, the sums would push the iterates out of the cache, and threads would go idle.
constexpr size_t kMostMembers = 4;

bool Steers(const Solver& solver) { return solver.dynamics.rule && solver.dynamics.rule->steers; }

// Equal for solvers with the same iterates, though their rules may have two names.
auto Iterates(const Solver& solver) {
  const auto& [rule, alternating, arguments] = solver.dynamics;
  return std::tuple(rule->kernel, reinterpret_cast<uintptr_t>(rule->coefficients),
                    rule->program.get(), alternating, arguments, solver.start);
}

}  // namespace

std::vector<Trajectory> Trajectories(const std::vector<Solver>& solvers) {
  std::vector<Trajectory> trajectories;
  std::map<decltype(Iterates(solvers[0])), size_t> open;
  for (size_t s = 0; s < solvers.size(); ++s) {
    const Solver& solver = solvers[s];
    size_t at = trajectories.size();
    // A rule steers by its weighted averages, so then its weights change its iterates.
    if (solver.dynamics.rule && !Steers(solver)) {
      size_t& latest = open.try_emplace(Iterates(solver), at).first->second;
      if (latest < at && trajectories[latest].size() == kMostMembers) latest = at;
      at = latest;
    }
    if (at == trajectories.size()) trajectories.emplace_back();
    trajectories[at].push_back(s);
  }
  std::ranges::stable_sort(trajectories, std::greater<>(), [&](const Trajectory& t) {
    return RelativeCost(solvers[t[0]], t.size());
  });
  return trajectories;
}

double RelativeCost(const Solver& solver, size_t members) {
  // Measured on Leduc.
  constexpr double kSecondState = 0.5, kLookAhead = 1.8, kSteering = 4, kFurtherMember = 0.25;
  constexpr double kOperation = 0.1;  // Of a rule from text.
  constexpr double kSample = 0.2;     // And less in a larger game.
  if (solver.sampling) return kSample;
  if (!solver.dynamics.rule) return 1;
  const Rule& rule = *solver.dynamics.rule;
  double cost = rule.steers ? kSteering : 1 + kSecondState * static_cast<double>(rule.states - 1);
  if (rule.program) cost += kOperation * static_cast<double>(rule.program->each_infoset.size());
  if (rule.looks_ahead) cost *= kLookAhead;
  return cost + kFurtherMember * static_cast<double>(members - 1);
}

bool NeedsAlignedProducts(const Measures& measures, size_t players) {
  return players > 2 && measures.Has(Measure::kAligned);
}

bool NeedsSeenProducts(const Measures& measures, size_t players, bool alternating) {
  const bool own = measures.Has(Measure::kC0) || measures.Has(Measure::kC0Shifted) ||
                   measures.Has(Measure::kCMd);
  return (players > 2 && own) || (!alternating && NeedsAlignedProducts(measures, players));
}

Extras ExtrasFor(const std::vector<Solver>& solvers, const Measures& measures, size_t players) {
  const bool steering = std::ranges::any_of(solvers, Steers);
  return {.products = NeedsSeenProducts(measures, players, false),
          .joint = steering || measures.Has(Measure::kPinsker),
          .steering = steering};
}

}  // namespace nearnash
