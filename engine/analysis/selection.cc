#include "engine/analysis/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "engine/base/error.h"

namespace nearnash {

const std::array<SelectionRuleInfo, kSelectionRuleCount>& SelectionRules() {
  using R = SelectionRule;
  const auto by_certificate = [](R rule, std::string_view description) -> SelectionRuleInfo {
    const Certificate& certificate = kCertificates[static_cast<size_t>(rule)];
    return {rule, Info(certificate.column).name, description, certificate.column, &certificate};
  };
  static const std::array<SelectionRuleInfo, kSelectionRuleCount> rules = {{
      by_certificate(R::kC1, "the smallest C1"),
      by_certificate(R::kC0, "the smallest C0"),
      by_certificate(R::kC0Shifted, "the smallest shifted C0"),
      by_certificate(R::kCMd, "the smallest C_MD"),
      by_certificate(R::kAligned, "the smallest aligned certificate"),
      by_certificate(R::kPinsker,
                     "the smallest Pinsker score, which certifies only where it is a bound"),
      {R::kRegret, "regret", "the smallest regret bound; it certifies nothing",
       Column::kRegretBound, nullptr},
      {R::kCorrectedRegret, "corrected_regret",
       "the smallest regret bound plus value correction; it certifies nothing",
       Column::kPlayerCorrection, nullptr},
      {R::kFinal, "final", "the last average of the solver whose last C1 is smallest", Column::kC1,
       &kC1Certificate},
      {R::kOracle, "oracle", "the smallest exact gap", Column::kGap, nullptr},
  }};
  return rules;
}

const SelectionRuleInfo& Info(SelectionRule rule) {
  return SelectionRules()[static_cast<size_t>(rule)];
}

SelectionRule ParseSelectionRule(std::string_view name) {
  std::vector<std::string_view> names;
  for (const SelectionRuleInfo& info : SelectionRules()) {
    if (info.name == name) return info.rule;
    names.push_back(info.name);
  }
  throw InputError(
      fmt::format("unknown selection rule '{}'; the choices are {}", name, fmt::join(names, ", ")));
}

Selector::Selector(const Readings& readings, Units units) : readings_(readings), units_(units) {
  const Grid& grid = readings.grid();
  for (const SelectionRuleInfo& info : SelectionRules()) {
    if (!readings.Has(info.needs)) continue;
    std::vector<Candidate>& best = best_[static_cast<size_t>(info.rule)];
    best.reserve(grid.instances.size() * grid.solvers.size());
    for (size_t instance = 0; instance < grid.instances.size(); ++instance) {
      for (size_t solver = 0; solver < grid.solvers.size(); ++solver) {
        best.push_back(BestOfRun(info.rule, {instance, solver}));
      }
    }
  }
}

double Selector::Score(SelectionRule rule, Point point) const {
  if (rule == SelectionRule::kOracle) return readings_.ScaledGap(point, units_);
  if (readings_.solver(point.pair).path) return readings_.At(Column::kC1, point);
  if (rule != SelectionRule::kCorrectedRegret) return readings_.At(Info(rule).needs, point);
  double largest = NAN;
  for (size_t i = 0; i < readings_.players(point.pair.instance); ++i) {
    const double own = readings_.At(Column::kPlayerRegret, point, i) +
                       readings_.At(Column::kPlayerCorrection, point, i);
    if (i == 0 || own > largest) largest = own;
  }
  return largest;
}

Selector::Candidate Selector::BestOfRun(SelectionRule rule, Pair pair) const {
  const size_t recorded = readings_.run(pair).checkpoints;
  Candidate best;
  const size_t first = rule == SelectionRule::kFinal && recorded > 0 ? recorded - 1 : 0;
  for (size_t k = first; k < recorded; ++k)
    Consider(best, {Score(rule, {pair, k}), k, pair.solver});
  return best;
}

void Selector::Consider(Candidate& best, const Candidate& next) const {
  const auto rank = [&](const Candidate& candidate) {
    return std::tie(candidate.checkpoint, readings_.grid().solvers[candidate.solver].name);
  };
  if (next.score < best.score || (next.score == best.score && rank(next) < rank(best))) best = next;
}

const Certificate* Selector::CertificateOf(SelectionRule rule, Pair pair) const {
  const Certificate* certificate = Info(rule).certificate;
  if (certificate == nullptr || !readings_.Has(certificate->column)) return nullptr;
  if (readings_.solver(pair).path) return &kC1Certificate;
  return readings_.Bounds(*certificate, pair) ? certificate : nullptr;
}

Outcome Selector::Judge(SelectionRule rule, size_t instance, const Candidate& best,
                        bool finished) const {
  if (best.score == INFINITY) return {.finished = finished};
  const Point point{{instance, best.solver}, best.checkpoint};
  const Certificate* certificate = CertificateOf(rule, point.pair);
  return {finished, point, readings_.ScaledGap(point, units_),
          certificate == nullptr ? NAN : readings_.ScaledBound(*certificate, point, units_)};
}

bool Selector::Finished(size_t instance, Indices pool) const {
  return std::ranges::all_of(pool, [&](size_t s) { return readings_.run({instance, s}).finished; });
}

Outcome Selector::Select(SelectionRule rule, size_t instance, Indices pool) const {
  Candidate best;
  if (const auto& by_pair = best_[static_cast<size_t>(rule)]; !by_pair.empty()) {
    for (const size_t solver : pool) Consider(best, by_pair[readings_.index({instance, solver})]);
  }
  return Judge(rule, instance, best, Finished(instance, pool));
}

std::vector<Outcome> Selector::Trace(SelectionRule rule, size_t instance, Indices pool) const {
  const bool finished = Finished(instance, pool);
  std::vector<Outcome> trace;
  Candidate best;
  for (size_t k = 0; k < readings_.grid().checkpoints.size(); ++k) {
    if (rule == SelectionRule::kFinal) best = {};
    for (const size_t solver : pool) {
      const Pair pair{instance, solver};
      const size_t recorded = readings_.run(pair).checkpoints;
      if (recorded == 0) continue;
      const size_t latest = std::min(k, recorded - 1);
      Consider(best, {Score(rule, {pair, latest}), latest, solver});
    }
    trace.push_back(Judge(rule, instance, best, finished));
  }
  return trace;
}

bool Selector::KnowsGap(SelectionRule rule) const {
  return readings_.Has(Info(rule).needs) &&
         (rule == SelectionRule::kC1 || readings_.Has(Column::kGap));
}

bool Selector::CanCertify(SelectionRule rule, Indices instances, Indices pool) const {
  if (Info(rule).certificate == nullptr) return false;
  return std::ranges::any_of(instances, [&](size_t instance) {
    return std::ranges::any_of(pool, [&](size_t solver) {
      return CertificateOf(rule, {instance, solver}) != nullptr;
    });
  });
}

Tally Selector::Count(SelectionRule rule, Indices instances, Indices pool, double threshold) const {
  Tally tally;
  size_t solved = 0;
  size_t certified = 0;
  for (const size_t instance : instances) {
    const Outcome outcome = Select(rule, instance, pool);
    if (!outcome.finished) continue;
    ++tally.instances;
    solved += outcome.Solves(threshold);
    certified += outcome.Certifies(threshold);
  }
  if (KnowsGap(rule)) tally.solved = solved;
  if (CanCertify(rule, instances, pool)) tally.certified = certified;
  return tally;
}

double Selector::ExpectedSolved(Indices instances, Indices pool, double threshold) const {
  if (!readings_.Has(Column::kGap)) return NAN;
  double expected = 0;
  for (const size_t instance : instances) {
    if (!Finished(instance, pool)) continue;
    double shares = 0;
    for (const size_t solver : pool) {
      const Pair pair{instance, solver};
      const size_t recorded = readings_.run(pair).checkpoints;
      double solved = 0;
      for (size_t k = 0; k < recorded; ++k) {
        solved += readings_.ScaledGap({pair, k}, units_) <= threshold;
      }
      if (recorded > 0) shares += solved / static_cast<double>(recorded);
    }
    expected += shares / static_cast<double>(pool.size());
  }
  return expected;
}

}  // namespace nearnash
