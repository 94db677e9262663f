// Choosing one average profile from a pool's runs on an instance, and counting how that went.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/analysis/readings.h"

namespace nearnash {

enum class SelectionRule {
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
inline constexpr size_t kSelectionRuleCount = 10;

struct SelectionRuleInfo {
  SelectionRule rule;
  std::string_view name;
  std::string_view description;
  Column needs;
  const Certificate* certificate;  // What it can certify with; null if nothing.
};

const std::array<SelectionRuleInfo, kSelectionRuleCount>& SelectionRules();
const SelectionRuleInfo& Info(SelectionRule rule);
// Throws InputError with the valid choices.
SelectionRule ParseSelectionRule(std::string_view name);

using Indices = std::span<const size_t>;

struct Outcome {
  bool finished = false;  // Every run of the pool is. Until then the point is the best so far.
  std::optional<Point> point;
  // In the threshold's units. NaN if the gap is not known, or if the rule gives no bound there.
  double gap = NAN;
  double bound = NAN;

  bool Solves(double threshold) const { return gap <= threshold; }
  bool Certifies(double threshold) const { return bound <= threshold; }
};

// Of the instances that the pool has finished. A count that the file cannot give is left out.
struct Tally {
  size_t instances = 0;
  std::optional<size_t> solved;
  std::optional<size_t> certified;
};

// The smallest score wins; ties go to the earliest checkpoint, then to the first solver by name.
// Only the oracle's score reads the gap. The path scores its bound under every rule.
class Selector {
 public:
  Selector(const Readings& readings, Units units);

  bool Finished(size_t instance, Indices pool) const;
  Outcome Select(SelectionRule rule, size_t instance, Indices pool) const;
  // By checkpoint: what would have been selected had every run ended there.
  std::vector<Outcome> Trace(SelectionRule rule, size_t instance, Indices pool) const;

  Tally Count(SelectionRule rule, Indices instances, Indices pool, double threshold) const;
  // The expected number solved by a random solver at a random one of its checkpoints. Needs the
  // gap.
  double ExpectedSolved(Indices instances, Indices pool, double threshold) const;

  // Whether outcomes of this rule have a gap, and whether they can have a bound.
  bool KnowsGap(SelectionRule rule) const;
  bool CanCertify(SelectionRule rule, Indices instances, Indices pool) const;

 private:
  struct Candidate {
    double score = INFINITY;
    size_t checkpoint = 0;
    size_t solver = 0;
  };

  double Score(SelectionRule rule, Point point) const;
  Candidate BestOfRun(SelectionRule rule, Pair pair) const;
  void Consider(Candidate& best, const Candidate& next) const;
  const Certificate* CertificateOf(SelectionRule rule, Pair pair) const;
  Outcome Judge(SelectionRule rule, size_t instance, const Candidate& best, bool finished) const;

  const Readings& readings_;
  Units units_;
  std::array<std::vector<Candidate>, kSelectionRuleCount> best_;  // [rule][pair]
};

}  // namespace nearnash
