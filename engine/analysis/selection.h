// Choosing one average profile from a pool's runs on an instance, and counting how that went.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/analysis/readings.h"

namespace nearnash::reports {

// What selection minimises. Users know it as a selection rule, which is no learning rule.
enum class Criterion {
  kC1,
  kC0,
  kC0Shifted,
  kCMd,
  kAligned,
  kPinsker,
  kRegret,
  kCorrectedRegret,
  kFinal,
  kOracle,
};
inline constexpr size_t kCriterionCount = 10;

struct CriterionInfo {
  Criterion criterion;
  std::string_view name;
  std::string_view description;
  Column needs;
  const Certificate* certificate;  // What it can certify with; null if nothing.
};

const std::array<CriterionInfo, kCriterionCount>& Criteria();
const CriterionInfo& Info(Criterion criterion);
// Throws InputError with the valid choices.
Criterion ParseCriterion(std::string_view name);

struct Outcome {
  bool finished = false;  // Every run of the pool is. Until then the point is the best so far.
  std::optional<Point> point;
  // In the threshold's units. NaN if the gap is not known, or if the criterion gives no bound.
  double gap = NAN;
  double bound = NAN;
  bool above_rounding = false;

  bool Solves(double threshold) const { return gap <= threshold; }
  bool Certifies(double threshold) const { return bound <= threshold; }
};

// Of the instances that the pool has finished. A count that the file cannot give is left out.
struct Counts {
  size_t instances = 0;
  std::optional<size_t> solved;
  std::optional<size_t> certified;
};

// The smallest score wins; ties go to the earliest checkpoint, then to the first solver by name.
// Only the oracle's score reads the gap. A run without certificates always scores its bound.
//
// Scores are in the threshold's units, so that a pool certifies whatever one of its members does.
// By C1 a run offers the one average that it keeps, which is its best in the default units.
//
// It keeps one checkpoint of each run for each criterion, and so needs no instance twice.
class Selector {
 public:
  Selector(const Grid& grid, std::span<const InstanceFacts> facts, Units units);
  void Add(const Readings& readings);

  Outcome Select(Criterion criterion, size_t instance, Indices pool) const;
  // By checkpoint: what would have been selected had every run ended there.
  std::vector<Outcome> Trace(Criterion criterion, const Readings& readings, Indices pool) const;

  Counts Count(Criterion criterion, Indices instances, Indices pool, double threshold) const;
  // The selected gap over the oracle's, for each finished instance that is above rounding error.
  std::vector<double> Losses(Criterion criterion, Indices instances, Indices pool) const;

  // Whether the criterion can be applied, whether its outcomes have a gap, and can have a bound.
  bool Has(Criterion criterion) const {
    return grid_.measures.Has(Info(Info(criterion).needs).measure);
  }
  bool KnowsGap(Criterion criterion) const;
  bool CanCertify(Criterion criterion, Indices instances, Indices pool) const;

 private:
  // A run's offer, packed since there are several for each of millions of runs.
  struct Pick {
    double score = INFINITY;
    double gap = NAN;
    double bound = NAN;
    uint32_t checkpoint = 0;
    bool above_rounding = false;
    bool finished = false;
  };

  Pick PickAt(Criterion criterion, const Readings& readings, Point point) const;
  Pick BestOfRun(Criterion criterion, const Readings& readings, size_t solver) const;
  // `picks` are by solver.
  Outcome Best(const Pick* picks, Indices pool) const;
  const Certificate* CertificateOf(Criterion criterion, size_t instance, size_t solver) const;

  const Grid& grid_;
  std::span<const InstanceFacts> facts_;
  Units units_;
  std::array<std::vector<Pick>, kCriterionCount> picks_;  // [criterion][instance][solver]
};

// How two ways of selecting fared on the instances that both have finished.
struct PairedCounts {
  size_t instances = 0;
  size_t both = 0;
  size_t only_first = 0;
  size_t only_second = 0;

  void Add(bool first, bool second) {
    ++instances;
    both += first && second;
    only_first += first && !second;
    only_second += second && !first;
  }
};

}  // namespace nearnash::reports
