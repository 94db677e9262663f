// What every table of a report starts from: the part of the file in view, and its digest.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/digest.h"
#include "io/experiment/presentation.h"
#include "io/report/labels.h"
#include "io/report/report.h"

namespace nearnash::reports {

// A report's options, found among the file's instances and solvers.
class Scope : public View {
 public:
  // Throws InputError for options that the file cannot meet.
  Scope(const Results& file, const ReportOptions& options);

  const Solver& solver(size_t index) const { return grid.solvers[index]; }
  Instance instance(size_t index) const { return grid.instances[index]; }
  bool Has(Measure measure) const { return grid.measures.Has(measure); }
  // Nothing for a method that has no iterations.
  std::optional<uint64_t> Iteration(Point point) const;
  // Reads the instances in view from the file, a few at a time.
  void ForEachInstance(const std::function<void(Readings)>& visit) const;
  // How much is done, unless all of it is.
  std::optional<std::string> Unfinished(const Completion& completion) const;

  const Results& results;
  const Grid& grid;
  const Presentation presentation;
  const std::vector<size_t> learners;  // The solvers in view that iterate.
  // All the solvers in view, then the learners, then each published pool among them.
  const std::vector<Group> pools;
  // The one that the papers' tables are about, so that further solvers do not change them.
  const Group main_pool;
  const std::vector<Group> versus;
  const std::vector<Group> sets;  // Of instances.
};

struct Probability {
  std::string action;  // "PLAYER:INFOSET:ACTION".
  std::vector<double> by_instance;
};

// A table that makes its rows late shares the ownership.
class Analysis : public Scope, public std::enable_shared_from_this<Analysis> {
 public:
  Analysis(const Results& file, const ReportOptions& options);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  // By the criterion and the threshold in view.
  Outcome Select(size_t instance, Indices pool) const {
    return selector.Select(criterion, instance, pool);
  }
  Counts Count(Criterion by, Indices among, Indices pool) const {
    return selector.Count(by, among, pool, threshold);
  }
  // In payoff units.
  double OracleGap(size_t instance, Indices pool) const;

  const std::vector<Group> games;
  const Labels labels;
  Digest digest;
  const Selector& selector = digest.selector();
  Sample sample;
  std::vector<Probability> probabilities;  // Of the selected profiles, as asked for.
};

std::vector<Probability> ReadProbabilities(const Analysis& analysis,
                                           const std::vector<std::string>& actions);

}  // namespace nearnash::reports
