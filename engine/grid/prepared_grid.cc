#include "engine/grid/prepared_grid.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <new>
#include <set>

#include "engine/base/threads.h"
#include "engine/families/builtin.h"
#include "engine/grid/job.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Past this much work, a vector of runs falls out of the cache, and one game fills the lanes
// better.
constexpr double kMostWorkInLanes = 25'000;
// A method without iterations, such as the path, takes about as long as this many.
constexpr double kEquivalentIterations = 20'000;
// How many games stay built, and how large they may be: a few megabytes in all.
constexpr size_t kKeptInstances = 64;
constexpr size_t kKeptTerminals = 20'000;
// Instances are built so many at a time, and their facts then listed in order.
constexpr size_t kInstancesAtOnce = 2048;

// Builds an instance, and fills in its other entries.
InstanceFacts Examine(PreparedGrid& prepared, size_t instance, uint64_t available_memory) {
  const Grid& grid = prepared.grid;
  const Instance named = grid.instances[instance];
  const std::shared_ptr<const GridGame> game = prepared.load(named);
  InstanceFacts facts = game->Facts(grid);
  facts.in_payoff_units = InPayoffUnits(named);
  if (facts.memory > available_memory) {
    throw InputError(
        fmt::format("{}: {}", Describe(named), NoRoom(facts.memory, available_memory)));
  }
  for (size_t s = 0; s < grid.solvers.size(); ++s) {
    if (grid.solvers[s].DependsOnHorizon()) continue;
    const size_t size = game->StateSize(grid.solvers[s], grid.measures);
    prepared.state_sizes[grid.index({instance, s})] = size > 0 ? kStateFields + size : 0;
  }
  const bool small = instance < kKeptInstances && facts.terminals < kKeptTerminals;
  if (small || grid.instances.size() == 1) prepared.kept[instance] = game;
  return facts;
}

}  // namespace

bool InPayoffUnits(const Instance& instance) {
  const Family* family = FindFamily(instance.game);
  return family != nullptr && family->from_papers;
}

size_t PreparedGrid::players() const {
  size_t most = 0;
  for (size_t i = 0; i < facts.size(); ++i) most = std::max(most, facts.shared(i).players());
  return most;
}

std::string NoRoom(uint64_t needed, uint64_t available) {
  return fmt::format("does not fit in memory: it needs {} MB, and {} MB are free",
                     needed / 1'000'000, available / 1'000'000);
}

std::string CauseOf(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

std::optional<PreparedGrid> PrepareGrid(Grid grid, GameLoader load, size_t threads,
                                        const std::atomic<bool>* stop, uint64_t memory) {
  PreparedGrid prepared{.grid = std::move(grid), .load = std::move(load)};
  InstanceList& instances = prepared.grid.instances;
  prepared.state_sizes.resize(prepared.pairs());
  prepared.kept.resize(std::min(instances.size(), kKeptInstances));

  std::map<size_t, std::string> refusals;
  std::set<size_t> crowded_out;
  std::mutex mutex;
  std::vector<InstanceFacts> found(std::min(instances.size(), kInstancesAtOnce));
  const auto stopped = [&] { return stop != nullptr && *stop; };
  const auto build = [&](size_t i) {
    if (stopped()) return;
    try {
      found[i % kInstancesAtOnce] = Examine(prepared, i, memory);
    } catch (const InputError& error) {
      const std::scoped_lock lock(mutex);
      refusals.emplace(i, error.what());
    } catch (const std::bad_alloc&) {
      const std::scoped_lock lock(mutex);
      if (crowded_out.insert(i).second) return;
      refusals.emplace(i, Describe(instances[i]) + ": does not fit in memory");
    }
  };
  WithThreads(threads, [&] {
    for (size_t first = 0; first < instances.size() && !stopped(); first += kInstancesAtOnce) {
      const size_t end = std::min(first + kInstancesAtOnce, instances.size());
      tbb::parallel_for(first, end, build);
      // The other threads' games may have taken the room, so each gets a second try alone.
      for (const size_t i : crowded_out) build(i);
      crowded_out.clear();
      for (size_t i = first; i < end; ++i) {
        if (!refusals.contains(i)) prepared.facts.Add(found[i - first]);
      }
    }
  });
  if (stopped()) return std::nullopt;
  if (refusals.empty()) return prepared;

  const auto drop_refused = [&](auto& items, size_t each) {
    std::erase_if(
        items, [&](const auto& item) { return refusals.contains((&item - items.data()) / each); });
  };
  InstanceList accepted;
  for (size_t i = 0; i < instances.size(); ++i) {
    if (!refusals.contains(i)) accepted.push_back(instances[i]);
  }
  instances = std::move(accepted);
  drop_refused(prepared.kept, 1);
  drop_refused(prepared.state_sizes, prepared.grid.solvers.size());
  for (auto& [instance, message] : refusals) prepared.refusals.push_back(std::move(message));
  return prepared;
}

std::shared_ptr<const GridGame> PreparedGrid::GameOf(size_t instance) const {
  return instance < kept.size() && kept[instance] ? kept[instance] : load(grid.instances[instance]);
}

std::vector<std::span<const size_t>> Cohorts(const PreparedGrid& prepared,
                                             std::span<size_t> instances, size_t width) {
  const auto kind = [&](size_t i) {
    const InstanceFacts& facts = prepared.facts.shared(i);
    return std::pair(facts.work, facts.shape);
  };
  std::ranges::stable_sort(instances, std::greater(), kind);
  std::vector<std::span<const size_t>> cohorts;
  for (; !instances.empty(); instances = instances.subspan(cohorts.back().size())) {
    const size_t most = std::min(width, instances.size());
    size_t alike = 1;
    while (alike < most && kind(instances[alike]) == kind(instances[0])) ++alike;
    // A vector that is a quarter full is slower than its games one by one.
    const bool alone = kind(instances[0]).first > kMostWorkInLanes || 4 * alike <= width;
    cohorts.emplace_back(instances.first(alone ? 1 : alike));
  }
  return cohorts;
}

double Work(const PreparedGrid& prepared, size_t instance, const Trajectory& trajectory) {
  const Solver& solver = prepared.grid.solvers[trajectory[0]];
  const double iterations =
      solver.iterates ? static_cast<double>(prepared.grid.iterations()) : kEquivalentIterations;
  return prepared.facts.shared(instance).work * iterations *
         RelativeCost(solver, trajectory.size());
}

double ShareAlone(const Solver& solver, size_t members) {
  return RelativeCost(solver, 1) / RelativeCost(solver, members);
}

}  // namespace nearnash
