#include "engine/learn/trajectory.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace nearnash {
namespace {

// Beyond this, the sums would push the iterates out of the cache, and threads would go idle.
constexpr size_t kMostMembers = 4;

bool Steers(const Solver& solver) { return solver.dynamics.rule == Rule::kDprmPlus; }

}  // namespace

std::vector<Trajectory> Trajectories(const std::vector<Solver>& solvers) {
  std::vector<Trajectory> trajectories;
  std::map<std::tuple<Dynamics, std::optional<DirichletStart>>, size_t> open;
  for (size_t s = 0; s < solvers.size(); ++s) {
    const Solver& solver = solvers[s];
    size_t at = trajectories.size();
    // DPRM+ steers by its weighted averages, so its weights change its iterates.
    if (!solver.path && !Steers(solver)) {
      size_t& latest = open.try_emplace({solver.dynamics, solver.start}, at).first->second;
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
  const RuleTraits traits = Traits(solver.dynamics.rule);
  const double pass = 1 + 0.5 * (traits.states - 1);
  return (Steers(solver)       ? 4
          : traits.looks_ahead ? 1.8 * pass
                               : pass) +
         0.25 * static_cast<double>(members - 1);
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
  return {.term_places = steering || measures.Has(Measure::kPinsker) ||
                         NeedsSeenProducts(measures, players, false),
          .steering = steering};
}

}  // namespace nearnash
