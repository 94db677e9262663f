// What reports need of a grid, gathered in one pass over its instances. That is a few hundred bytes
// for each run, however many checkpoints it has, and a sample of whole instances.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/analysis/audit.h"
#include "engine/analysis/groups.h"
#include "engine/analysis/selection.h"

namespace nearnash::reports {

// The part of a grid that is looked at, and how it is judged.
struct View {
  std::vector<size_t> instances;
  std::vector<size_t> solvers;
  Criterion criterion;
  double threshold;
  Units units;
};

// How much of some runs is done.
struct Completion {
  size_t runs = 0;
  size_t finished = 0;
  size_t elsewhere = 0;  // In other shards.
  double done = 0;       // In runs, counting parts of runs by their iterations.
  double cpu_seconds = 0;

  void Add(const Readings& readings, Indices solvers);
};

// One checkpoint, in payoff units.
struct Snapshot {
  double gap = NAN;
  double nashconv = NAN;
  double c1 = NAN;
  double c0 = NAN;
  bool above_rounding = false;
};

struct RunDigest {
  bool finished = false;
  uint32_t checkpoints = 0;
  Cost cost;
  Snapshot selected;  // By the view's criterion.
  Snapshot last;
  double relative_gap = NAN;  // Of the selected one: the largest gain over its player's stakes.
  double last_c_md = NAN;
  double oracle_gap = NAN;
  double solved_share = 0;  // Of its checkpoints.
};

class Digest {
 public:
  // All that it is given must outlive it. `games` divide the view's instances.
  Digest(const Grid& grid, std::span<const InstanceFacts> facts, size_t players, const View& view,
         std::span<const Group> games);
  // Takes the view's instances in order.
  void Add(Readings readings);

  const Selector& selector() const { return selector_; }
  const Audit& audit() const { return audit_; }
  const Completion& completion() const { return completion_; }
  const RunDigest& run(size_t instance, size_t solver) const {
    return runs_[instance * grid_.solvers.size() + solver];
  }
  // By player, and NaN for those that the instance lacks: at the profile that C1 selects.
  std::span<const double> values(size_t instance) const {
    return std::span(values_).subspan(instance * players_, players_);
  }
  // The instances on which the solvers in view can be compared: those that all have finished, but
  // for a solver that has finished none, as when its rule fails.
  std::vector<size_t> Comparable(Indices instances) const;
  // Of the last checkpoints or, without the measure `gap`, of the best averages.
  double MedianExploitability(Indices instances, size_t solver) const;
  // The expected number solved by a random solver at a random one of its checkpoints.
  double ExpectedSolved(Indices instances, Indices pool) const;

  // Those of the instances that were kept whole: all, unless the grid is very large.
  Sample SampleOf(Indices instances) const;

 private:
  RunDigest DigestRun(const Readings& readings, size_t solver) const;

  const Grid& grid_;
  std::span<const InstanceFacts> facts_;
  const View& view_;
  Selector selector_;
  Audit audit_;
  Completion completion_;
  std::vector<RunDigest> runs_;  // [instance][solver]
  size_t players_;               // The most in any instance.
  std::vector<double> values_;
  std::vector<bool> sampled_;  // By instance.
  std::vector<Readings> sample_;
};

// Roughly what one instance's Readings take.
size_t BytesOfInstance(const Grid& grid, size_t players);

}  // namespace nearnash::reports
