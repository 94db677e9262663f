// What every table of a report starts from: the part of the file in view, and selection over it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/selection.h"
#include "io/report/report.h"

namespace nearnash {

// Instances or solvers, by their place in the grid and in its order.
struct Group {
  std::string name;
  std::vector<size_t> members;
};

struct AuditCounts {
  size_t audited = 0;  // Checkpoints.
  size_t violations = 0;
};

class Analysis {
 public:
  // Throws InputError for options that the file cannot meet.
  Analysis(const Results& file, const ReportOptions& options);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const Solver& solver(size_t index) const { return results.grid.solvers[index]; }
  const Instance& instance(size_t index) const { return results.grid.instances[index]; }
  // As it would be typed: "biased_leduc:seed=5".
  std::string Label(size_t instance) const;
  // The path has none.
  std::optional<uint64_t> Iteration(Point point) const;
  // What the run had used at a checkpoint, taking its cost as even over its iterations.
  double ShareOfCost(Pair pair, size_t checkpoint) const;
  // The solvers in view but for the path.
  std::vector<size_t> Learners() const;
  // Instances by family; games from files count as one family.
  std::vector<Group> ByFamily() const;
  // Instances that differ only in their seed; each file stands alone.
  std::vector<Group> BySetting() const;

  // Calls visit(point) for every checkpoint that these solvers have recorded.
  template <class Visit>
  void ForEachPoint(Indices pool, Visit visit) const {
    for (const size_t i : instances) {
      for (const size_t s : pool) {
        const size_t recorded = readings.run({i, s}).checkpoints;
        for (size_t k = 0; k < recorded; ++k) visit(Point{{i, s}, k});
      }
    }
  }

  // Calls found(point, certificate, shortfall) for each bound that fails.
  template <class Found>
  AuditCounts Audit(Found found) const {
    AuditCounts counts;
    ForEachPoint(solvers, [&](Point point) {
      bool audited = false;
      bool violated = false;
      for (const Certificate& certificate : kCertificates) {
        if (!readings.Bounds(certificate, point.pair)) continue;
        const auto shortfall = readings.Audit(certificate, point);
        audited = audited || shortfall;
        if (!shortfall || !shortfall->violation) continue;
        violated = true;
        found(point, certificate, *shortfall);
      }
      counts.audited += audited;
      counts.violations += violated;
    });
    return counts;
  }

  const Results& results;
  const double threshold;
  const Units units;
  const SelectionRule rule;
  const Readings readings;
  const Selector selector;
  const std::vector<size_t> instances;  // In view.
  const std::vector<size_t> solvers;    // In view.
  // All the solvers in view, then those but for the path, then each published pool among them.
  const std::vector<Group> pools;
  // The one that the papers' tables are about, so that further solvers do not change them.
  const Group main_pool;
  const std::vector<Group> versus;
  const std::vector<Group> sets;  // Of instances.
  const AuditCounts audit;
};

}  // namespace nearnash
