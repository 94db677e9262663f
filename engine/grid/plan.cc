#include "engine/grid/plan.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "engine/base/error.h"
#include "engine/base/threads.h"
#include "engine/grid/compiled_game.h"
#include "engine/learn/trajectory.h"

namespace nearnash {
namespace {

// Shards are cut for the widest vectors, so that every machine cuts them alike.
constexpr size_t kWidestVector = 8;
// Past this much work, a vector of runs falls out of the cache, and one game fills the lanes
// better.
constexpr double kMostWorkInLanes = 25'000;
// The path takes about as long as this many iterations.
constexpr double kPathIterations = 20'000;
constexpr size_t kKeptInstances = 64;
constexpr size_t kKeptTerminals = 20'000;

InstanceFacts Facts(const CompiledGame& compiled) {
  const auto& [game, form] = compiled;
  InstanceFacts facts{.fingerprint = Fingerprint(game),
                      .terminals = game.terminals(),
                      .packed_size = PackedSize(game),
                      .shape = Shape(form)};
  const auto opponents = static_cast<double>(std::max<size_t>(form.players() - 1, 1));
  for (size_t i = 0; i < form.players(); ++i) {
    facts.payoff_ranges.push_back(game.players[i].payoff_range());
    // In units of a sequence, with the fixed cost of the passes.
    facts.work += 16 + static_cast<double>(form.sides[i].sequences()) +
                  0.15 * opponents * static_cast<double>(form.terminals());
  }
  return facts;
}

}  // namespace

size_t Plan::players() const {
  size_t most = 0;
  for (const InstanceFacts& instance : facts) most = std::max(most, instance.players());
  return most;
}

std::optional<Plan> MakePlan(Grid grid, GameLoader load, size_t threads,
                             const std::atomic<bool>* stop) {
  Plan plan{.grid = std::move(grid), .load = std::move(load)};
  std::vector<Instance>& instances = plan.grid.instances;
  plan.facts.resize(instances.size());
  plan.compiled.resize(std::min(instances.size(), kKeptInstances));
  std::map<size_t, std::string> refusals;
  std::mutex refusals_mutex;
  const auto stopped = [&] { return stop != nullptr && *stop; };
  WithThreads(threads, [&] {
    tbb::parallel_for(size_t{0}, instances.size(), [&](size_t i) {
      if (stopped()) return;
      try {
        const auto compiled = std::make_shared<const CompiledGame>(plan.load(instances[i]));
        plan.facts[i] = Facts(*compiled);
        const bool small = i < kKeptInstances && plan.facts[i].terminals < kKeptTerminals;
        if (small || instances.size() == 1) plan.compiled[i] = compiled;
      } catch (const InputError& error) {
        const std::lock_guard lock(refusals_mutex);
        refusals.emplace(i, error.what());
      }
    });
  });
  if (stopped()) return std::nullopt;

  const auto drop_refused = [&](auto& by_instance) {
    std::erase_if(by_instance,
                  [&](const auto& item) { return refusals.contains(&item - by_instance.data()); });
  };
  drop_refused(instances);
  drop_refused(plan.facts);
  drop_refused(plan.compiled);
  for (auto& [instance, message] : refusals) plan.refusals.push_back(std::move(message));
  return plan;
}

std::shared_ptr<const CompiledGame> Compiled(const Plan& plan, size_t instance) {
  if (instance < plan.compiled.size() && plan.compiled[instance]) return plan.compiled[instance];
  Game game = plan.load(plan.grid.instances[instance]);
  if (Fingerprint(game) != plan.facts[instance].fingerprint) {
    throw InputError(
        fmt::format("{}: the game changed during the run", plan.grid.instances[instance].game));
  }
  return std::make_shared<const CompiledGame>(std::move(game));
}

std::vector<std::vector<size_t>> Cohorts(const Plan& plan, const std::vector<size_t>& instances,
                                         size_t width) {
  std::map<std::pair<double, uint64_t>, std::vector<size_t>, std::greater<>> by_shape;
  for (const size_t i : instances) by_shape[{plan.facts[i].work, plan.facts[i].shape}].push_back(i);
  std::vector<std::vector<size_t>> cohorts;
  for (const auto& [key, alike] : by_shape) {
    for (auto next = alike.begin(); next != alike.end();) {
      const size_t left = std::min<size_t>(width, alike.end() - next);
      // A vector that is a quarter full is slower than its games one by one.
      const size_t size = key.first > kMostWorkInLanes || 4 * left <= width ? 1 : left;
      cohorts.emplace_back(next, next + static_cast<ptrdiff_t>(size));
      next += static_cast<ptrdiff_t>(size);
    }
  }
  return cohorts;
}

double Work(const Plan& plan, size_t instance, const Trajectory& trajectory) {
  const Solver& solver = plan.grid.solvers[trajectory[0]];
  const double iterations =
      solver.path ? kPathIterations : static_cast<double>(plan.grid.iterations());
  return plan.facts[instance].work * iterations * RelativeCost(solver, trajectory.size());
}

// Cuts the list of (cohort, trajectory) units where its running cost passes each shard's share.
std::vector<uint32_t> AssignShards(const Plan& plan, uint32_t shards) {
  std::vector<size_t> instances(plan.facts.size());
  std::iota(instances.begin(), instances.end(), 0);
  const auto cohorts = Cohorts(plan, instances, kWidestVector);
  const std::vector<Trajectory> trajectories = Trajectories(plan.grid.solvers);
  // A partly filled vector costs what a full one does, and a game alone about three lanes' worth.
  const auto cost = [&](const std::vector<size_t>& cohort, const Trajectory& trajectory) {
    return Work(plan, cohort[0], trajectory) * (cohort.size() == 1 ? 3 : kWidestVector);
  };
  const auto whole_cost = [&](const std::vector<size_t>& cohort) {
    double sum = 0;
    for (const Trajectory& trajectory : trajectories) sum += cost(cohort, trajectory);
    return sum;
  };
  double total = 0;
  for (const auto& cohort : cohorts) total += whole_cost(cohort);

  std::vector<uint32_t> assigned(plan.pairs());
  double before = 0;
  for (const auto& cohort : cohorts) {
    const double cohort_middle = before + whole_cost(cohort) / 2;
    for (const Trajectory& trajectory : trajectories) {
      // An instance's solvers must be together to stop together.
      const double middle =
          plan.grid.stop_at ? cohort_middle : before + cost(cohort, trajectory) / 2;
      const uint32_t shard = std::min(static_cast<uint32_t>(middle / total * shards), shards - 1);
      for (const size_t i : cohort) {
        for (const size_t s : trajectory) assigned[i * plan.grid.solvers.size() + s] = shard;
      }
      before += cost(cohort, trajectory);
    }
  }
  return assigned;
}

}  // namespace nearnash
