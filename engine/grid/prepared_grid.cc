#include "engine/grid/prepared_grid.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "engine/base/error.h"
#include "engine/base/threads.h"
#include "engine/families/builtin.h"

namespace nearnash {
namespace {

// Shards are cut for the widest vectors, so that every machine cuts them alike.
constexpr size_t kWidestVector = 8;
// Past this much work, a vector of runs falls out of the cache, and one game fills the lanes
// better.
constexpr double kMostWorkInLanes = 25'000;
// A method without iterations, such as the path, takes about as long as this many.
constexpr double kEquivalentIterations = 20'000;
// How many games stay built, and how large they may be: a few megabytes in all.
constexpr size_t kKeptInstances = 64;
constexpr size_t kKeptTerminals = 20'000;

}  // namespace

bool InPayoffUnits(const Instance& instance) {
  const Family* family = FindFamily(instance.game);
  return family != nullptr && family->from_papers;
}

size_t PreparedGrid::players() const {
  size_t most = 0;
  for (const InstanceFacts& instance : facts) most = std::max(most, instance.players());
  return most;
}

std::optional<PreparedGrid> PrepareGrid(Grid grid, GameLoader load, size_t threads,
                                        const std::atomic<bool>* stop) {
  PreparedGrid prepared{.grid = std::move(grid), .load = std::move(load)};
  std::vector<Instance>& instances = prepared.grid.instances;
  prepared.facts.resize(instances.size());
  prepared.kept.resize(std::min(instances.size(), kKeptInstances));
  std::map<size_t, std::string> refusals;
  std::mutex refusals_mutex;
  const auto stopped = [&] { return stop != nullptr && *stop; };
  WithThreads(threads, [&] {
    tbb::parallel_for(size_t{0}, instances.size(), [&](size_t i) {
      if (stopped()) return;
      try {
        const std::shared_ptr<const GridGame> game = prepared.load(instances[i]);
        prepared.facts[i] = game->Facts(prepared.grid);
        prepared.facts[i].in_payoff_units = InPayoffUnits(instances[i]);
        const bool small = i < kKeptInstances && prepared.facts[i].terminals < kKeptTerminals;
        if (small || instances.size() == 1) prepared.kept[i] = game;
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
  drop_refused(prepared.facts);
  drop_refused(prepared.kept);
  for (auto& [instance, message] : refusals) prepared.refusals.push_back(std::move(message));
  return prepared;
}

std::shared_ptr<const GridGame> PreparedGrid::GameOf(size_t instance) const {
  return instance < kept.size() && kept[instance] ? kept[instance] : load(grid.instances[instance]);
}

std::vector<std::vector<size_t>> Cohorts(const PreparedGrid& prepared,
                                         const std::vector<size_t>& instances, size_t width) {
  std::map<std::pair<double, uint64_t>, std::vector<size_t>, std::greater<>> by_shape;
  for (const size_t i : instances)
    by_shape[{prepared.facts[i].work, prepared.facts[i].shape}].push_back(i);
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

double Work(const PreparedGrid& prepared, size_t instance, const Trajectory& trajectory) {
  const Solver& solver = prepared.grid.solvers[trajectory[0]];
  const double iterations =
      solver.iterates ? static_cast<double>(prepared.grid.iterations()) : kEquivalentIterations;
  return prepared.facts[instance].work * iterations * RelativeCost(solver, trajectory.size());
}

// Cuts the list of (cohort, trajectory) units where its running cost passes each shard's share.
std::vector<uint32_t> AssignShards(const PreparedGrid& prepared, uint32_t shards) {
  std::vector<size_t> instances(prepared.facts.size());
  std::iota(instances.begin(), instances.end(), 0);
  const auto cohorts = Cohorts(prepared, instances, kWidestVector);
  const std::vector<Trajectory> trajectories = Trajectories(prepared.grid.solvers);
  // A partly filled vector costs what a full one does, and a game alone about three lanes' worth.
  const auto cost = [&](const std::vector<size_t>& cohort, const Trajectory& trajectory) {
    return Work(prepared, cohort[0], trajectory) * (cohort.size() == 1 ? 3 : kWidestVector);
  };
  const auto whole_cost = [&](const std::vector<size_t>& cohort) {
    double sum = 0;
    for (const Trajectory& trajectory : trajectories) sum += cost(cohort, trajectory);
    return sum;
  };
  double total = 0;
  for (const auto& cohort : cohorts) total += whole_cost(cohort);

  std::vector<uint32_t> assigned(prepared.pairs());
  double before = 0;
  for (const auto& cohort : cohorts) {
    const double cohort_middle = before + whole_cost(cohort) / 2;
    for (const Trajectory& trajectory : trajectories) {
      // An instance's solvers must be together to stop together.
      const double middle =
          prepared.grid.stop_at ? cohort_middle : before + cost(cohort, trajectory) / 2;
      const uint32_t shard = std::min(static_cast<uint32_t>(middle / total * shards), shards - 1);
      for (const size_t i : cohort) {
        for (const size_t s : trajectory) assigned[i * prepared.grid.solvers.size() + s] = shard;
      }
      before += cost(cohort, trajectory);
    }
  }
  return assigned;
}

}  // namespace nearnash
