#include "engine/grid/shards.h"

#include <algorithm>
#include <functional>

namespace nearnash {
namespace {

// Shards are cut for the widest vectors, so that every machine cuts them alike.
constexpr size_t kWidestVector = 8;
// A partly filled vector costs what a full one does, and a game alone this many lanes' worth.
constexpr size_t kLanesAlone = 3;

// Cuts the list of (cohort, trajectory) units where its running cost passes each shard's share.
void SplitEvenly(const PreparedGrid& prepared, uint32_t shards,
                 const std::function<bool(Pair)>& included, std::vector<uint32_t>& assigned) {
  const Grid& grid = prepared.grid;
  std::vector<size_t> instances = InstancesWith(grid, included);
  const auto cohorts = Cohorts(prepared, instances, kWidestVector);
  const std::vector<Trajectory> trajectories = Trajectories(grid.solvers);
  const auto pairs_of = [&](std::span<const size_t> cohort, const Trajectory& trajectory) {
    std::vector<size_t> pairs;
    for (const size_t i : cohort) {
      for (const size_t s : trajectory) {
        if (included({i, s})) pairs.push_back(grid.index({i, s}));
      }
    }
    return pairs;
  };
  const auto cost = [&](std::span<const size_t> cohort, const Trajectory& trajectory) {
    if (pairs_of(cohort, trajectory).empty()) return 0.0;
    return Work(prepared, cohort[0], trajectory) *
           (cohort.size() == 1 ? kLanesAlone : kWidestVector);
  };
  const auto whole_cost = [&](std::span<const size_t> cohort) {
    double sum = 0;
    for (const Trajectory& trajectory : trajectories) sum += cost(cohort, trajectory);
    return sum;
  };
  double total = 0;
  for (const auto& cohort : cohorts) total += whole_cost(cohort);

  double before = 0;
  for (const auto& cohort : cohorts) {
    const double cohort_middle = before + whole_cost(cohort) / 2;
    for (const Trajectory& trajectory : trajectories) {
      // An instance's solvers must be together to stop together.
      const double middle = grid.stop_at ? cohort_middle : before + cost(cohort, trajectory) / 2;
      const uint32_t shard = std::min(static_cast<uint32_t>(middle / total * shards), shards - 1);
      for (const size_t pair : pairs_of(cohort, trajectory)) assigned[pair] = shard;
      before += cost(cohort, trajectory);
    }
  }
}

}  // namespace

std::vector<uint32_t> AssignShards(const PreparedGrid& prepared, uint32_t shards,
                                   const std::vector<bool>& reused) {
  std::vector<uint32_t> assigned(prepared.pairs());
  if (shards == 1) return assigned;
  const auto is_reused = [&](Pair pair) {
    return !reused.empty() && reused[prepared.grid.index(pair)];
  };
  SplitEvenly(prepared, shards, is_reused, assigned);
  SplitEvenly(prepared, shards, std::not_fn(is_reused), assigned);
  return assigned;
}

}  // namespace nearnash
