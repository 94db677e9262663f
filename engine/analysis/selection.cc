#include "engine/analysis/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "nearnash/error.h"

namespace nearnash::reports {
namespace {

double ScoreAt(Criterion criterion, const Readings& readings, Point point, Units units) {
  if (criterion == Criterion::kOracle) return readings.ScaledGap(point, units);
  if (!readings.HasCertificates(point.solver))
    return readings.ScaledBound(kC1Certificate, point, units);
  if (const Certificate* own = Info(criterion).certificate)
    return readings.ScaledBound(*own, point, units);
  return readings.ScaledRegret(point, units, criterion == Criterion::kCorrectedRegret);
}

}  // namespace

const std::array<CriterionInfo, kCriterionCount>& Criteria() {
  using C = Criterion;
  const auto by_certificate = [](C criterion, std::string_view description) -> CriterionInfo {
    const Certificate& certificate = kCertificates[static_cast<size_t>(criterion)];
    return {criterion, Info(certificate.column).name, description, certificate.column,
            &certificate};
  };
  static const std::array<CriterionInfo, kCriterionCount> criteria = {{
      by_certificate(C::kC1, "the smallest C1"),
      by_certificate(C::kC0, "the smallest C0"),
      by_certificate(C::kC0Shifted, "the smallest shifted C0"),
      by_certificate(C::kCMd, "the smallest C_MD"),
      by_certificate(C::kAligned, "the smallest aligned certificate"),
      by_certificate(C::kPinsker,
                     "the smallest Pinsker score, which certifies only where it is a bound"),
      {C::kRegret, "regret", "the smallest regret bound; it certifies nothing",
       Column::kRegretBound, nullptr},
      {C::kCorrectedRegret, "corrected_regret",
       "the smallest regret bound plus value correction; it certifies nothing",
       Column::kPlayerCorrection, nullptr},
      {C::kFinal, "final", "the last average of the solver whose last C1 is smallest", Column::kC1,
       &kC1Certificate},
      {C::kOracle, "oracle", "the smallest exact gap", Column::kGap, nullptr},
  }};
  return criteria;
}

const CriterionInfo& Info(Criterion criterion) {
  return Criteria()[static_cast<size_t>(criterion)];
}

Criterion ParseCriterion(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CriterionInfo& info : Criteria()) {
    if (info.name == name) return info.criterion;
    names.push_back(info.name);
  }
  throw InputError(
      fmt::format("unknown selection rule '{}'; the choices are {}", name, fmt::join(names, ", ")));
}

Selector::Selector(const Grid& grid, std::span<const InstanceFacts> facts, Units units)
    : grid_(grid), facts_(facts), units_(units) {
  for (size_t c = 0; c < kCriterionCount; ++c) {
    if (Has(static_cast<Criterion>(c))) picks_[c].resize(facts.size() * grid.solvers.size());
  }
}

void Selector::Add(const Readings& readings) {
  const size_t solvers = grid_.solvers.size();
  for (size_t c = 0; c < kCriterionCount; ++c) {
    for (size_t solver = 0; !picks_[c].empty() && solver < solvers; ++solver) {
      picks_[c][readings.instance() * solvers + solver] =
          BestOfRun(static_cast<Criterion>(c), readings, solver);
    }
  }
}

const Certificate* Selector::CertificateOf(Criterion criterion, size_t instance,
                                           size_t solver) const {
  const Certificate* certificate = Info(criterion).certificate;
  if (certificate == nullptr || !Has(criterion)) return nullptr;
  const auto is_bound = [&](Column column) {
    return IsBound(column, grid_.solvers[solver], facts_[instance].players());
  };
  if (!is_bound(Column::kC0)) return &kC1Certificate;  // A method without certificates.
  return is_bound(certificate->column) ? certificate : nullptr;
}

Selector::Pick Selector::PickAt(Criterion criterion, const Readings& readings, Point point) const {
  const Certificate* certificate = CertificateOf(criterion, readings.instance(), point.solver);
  return {.score = ScoreAt(criterion, readings, point, units_),
          .gap = readings.ScaledGap(point, units_),
          .bound = certificate == nullptr ? NAN : readings.ScaledBound(*certificate, point, units_),
          .checkpoint = static_cast<uint32_t>(point.checkpoint),
          .above_rounding = readings.AboveRounding(point),
          .finished = readings.run(point.solver).finished};
}

Selector::Pick Selector::BestOfRun(Criterion criterion, const Readings& readings,
                                   size_t solver) const {
  const size_t recorded = readings.run(solver).checkpoints;
  if (recorded == 0) return {.finished = readings.run(solver).finished};
  if (criterion == Criterion::kC1)
    return PickAt(criterion, readings, {solver, readings.BestAverage(solver)});
  size_t best = recorded - 1;
  double smallest = INFINITY;
  for (size_t k = 0; criterion != Criterion::kFinal && k < recorded; ++k) {
    const double score = ScoreAt(criterion, readings, {solver, k}, units_);
    if (score < smallest) std::tie(best, smallest) = std::pair(k, score);
  }
  return PickAt(criterion, readings, {solver, best});
}

Outcome Selector::Best(const Pick* picks, Indices pool) const {
  const auto rank = [&](size_t solver) {
    return std::tie(picks[solver].score, picks[solver].checkpoint, grid_.solvers[solver].name);
  };
  bool finished = true;
  std::optional<size_t> best;
  for (const size_t solver : pool) {
    finished = finished && picks[solver].finished;
    if (picks[solver].score < INFINITY && (!best || rank(solver) < rank(*best))) best = solver;
  }
  if (!best) return {.finished = finished};
  const Pick& pick = picks[*best];
  return {finished, Point{*best, pick.checkpoint}, pick.gap, pick.bound, pick.above_rounding};
}

Outcome Selector::Select(Criterion criterion, size_t instance, Indices pool) const {
  const size_t first = instance * grid_.solvers.size();
  if (Has(criterion)) return Best(&picks_[static_cast<size_t>(criterion)][first], pool);
  return {.finished = Select(Criterion::kC1, instance, pool).finished};
}

std::vector<Outcome> Selector::Trace(Criterion criterion, const Readings& readings,
                                     Indices pool) const {
  std::vector<Outcome> trace;
  std::vector<Pick> picks(grid_.solvers.size());
  std::vector<double> smallest(picks.size(), INFINITY);
  const Units within_run = criterion == Criterion::kC1 ? Units::kByFamily : units_;
  for (size_t k = 0; k < grid_.checkpoints.size(); ++k) {
    for (const size_t solver : pool) {
      if (k >= readings.run(solver).checkpoints) continue;
      const double score = ScoreAt(criterion, readings, {solver, k}, within_run);
      if (criterion != Criterion::kFinal && !(score < smallest[solver])) continue;
      smallest[solver] = score;
      picks[solver] = PickAt(criterion, readings, {solver, k});
    }
    trace.push_back(Best(picks.data(), pool));
  }
  return trace;
}

bool Selector::KnowsGap(Criterion criterion) const {
  return Has(criterion) && (criterion == Criterion::kC1 || grid_.measures.Has(Measure::kGap));
}

bool Selector::CanCertify(Criterion criterion, Indices instances, Indices pool) const {
  if (Info(criterion).certificate == nullptr) return false;
  return std::ranges::any_of(instances, [&](size_t instance) {
    return std::ranges::any_of(
        pool, [&](size_t solver) { return CertificateOf(criterion, instance, solver) != nullptr; });
  });
}

Counts Selector::Count(Criterion criterion, Indices instances, Indices pool,
                       double threshold) const {
  Counts counts;
  size_t solved = 0;
  size_t certified = 0;
  for (const size_t instance : instances) {
    const Outcome outcome = Select(criterion, instance, pool);
    if (!outcome.finished) continue;
    ++counts.instances;
    solved += outcome.Solves(threshold);
    certified += outcome.Certifies(threshold);
  }
  if (KnowsGap(criterion)) counts.solved = solved;
  if (CanCertify(criterion, instances, pool)) counts.certified = certified;
  return counts;
}

std::vector<double> Selector::Losses(Criterion criterion, Indices instances, Indices pool) const {
  std::vector<double> losses;
  for (const size_t instance : instances) {
    const Outcome own = Select(criterion, instance, pool);
    if (!own.finished || !own.above_rounding) continue;
    losses.push_back(own.gap / std::max(Select(Criterion::kOracle, instance, pool).gap, 0.0));
  }
  return losses;
}

}  // namespace nearnash::reports
