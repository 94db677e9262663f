// How sound and how tight the certificates are, and which term loosens them.
#include <fmt/format.h>

#include <algorithm>

#include "engine/analysis/statistics.h"
#include "io/report/tables.h"

namespace nearnash::tables {
namespace {

constexpr int kRatioSteps = 200;

// A certificate at the checkpoints where it is a bound, or at those where it is not.
struct Sample {
  size_t audited = 0;
  size_t violations = 0;
  double worst_shortfall = 0;
  std::vector<double> ratios;  // To the gap, where that is above rounding error.
};

Sample SampleOf(const Analysis& analysis, Indices pool, const Certificate& certificate,
                bool bound) {
  const Readings& readings = analysis.readings;
  Sample sample;
  if (!readings.Has(certificate.column)) return sample;
  if (!bound && certificate.column != Column::kPinsker) return sample;
  analysis.ForEachPoint(pool, [&](Point point) {
    if (readings.solver(point.pair).path || readings.Bounds(certificate, point.pair) != bound)
      return;
    const auto shortfall = readings.Audit(certificate, point);
    if (!shortfall) return;
    ++sample.audited;
    sample.violations += shortfall->violation;
    const double value = readings.At(certificate.column, point);
    const double gap = readings.Gap(point);
    sample.worst_shortfall = std::max(sample.worst_shortfall, gap - value);
    if (readings.AboveRounding(point)) sample.ratios.push_back(value / gap);
  });
  return sample;
}

// Calls visit(certificate's name, bound, sample) for each sample that holds anything.
template <class Visit>
void ForEachSample(const Analysis& analysis, Indices pool, Visit visit) {
  for (const Certificate& certificate : kCertificates) {
    for (const bool bound : {true, false}) {
      Sample sample = SampleOf(analysis, pool, certificate, bound);
      if (sample.audited > 0) visit(Info(certificate.column).name, bound, sample);
    }
  }
}

// The value correction is exact, so a certificate exceeds the gap only through its regret bound or
// its last term. The last term is blamed for as much of the excess as dropping it would remove.
void AddLooseness(const Analysis& analysis, const std::string& name, Indices pool, Table& table) {
  const Readings& readings = analysis.readings;
  for (const Certificate& certificate : kCertificates) {
    if (!certificate.has_term || !readings.Has(certificate.column)) continue;
    std::vector<double> ratio, regret, correction, term, term_share;
    analysis.ForEachPoint(pool, [&](Point point) {
      if (readings.solver(point.pair).path || !readings.AboveRounding(point)) return;
      const size_t player = readings.BindingPlayer(certificate, point);
      const double gap = readings.Gap(point);
      const double value = readings.At(certificate.column, point);
      const double own_term = readings.At(certificate.players, point, player);
      if (!std::isfinite(value)) return;
      ratio.push_back(value / gap);
      regret.push_back(readings.At(Column::kPlayerRegret, point, player) / gap);
      correction.push_back(readings.At(Column::kPlayerCorrection, point, player) / gap);
      term.push_back(own_term / gap);
      if (value > gap) term_share.push_back(std::clamp(own_term / (value - gap), 0.0, 1.0));
    });
    if (ratio.empty()) continue;
    const double share = Quantile(term_share, 0.5);
    const char* last_term =
        certificate.column == Column::kCMd ? "coalition term" : "comparator term";
    const double median = Quantile(ratio, 0.5);
    constexpr double kTight = 1.001;
    const char* cause = median < kTight ? "nothing" : share > 0.5 ? last_term : "regret bound";
    table.Add({name, Info(certificate.column).name, median, Quantile(regret, 0.5),
               Quantile(correction, 0.5), Quantile(term, 0.5), share, cause});
  }
}

Table LoosenessTable(const char* key) {
  return {.title = "What makes each certificate loose",
          .notes = {"Medians, in multiples of the gap, for the player whose bound is largest.",
                    "term_share is how much of the excess over the gap goes with the last term."},
          .columns = {key, "certificate", Short("ratio"), Short("regret"), Short("correction"),
                      Short("term"), Percent("term_share"), "loosened_by"}};
}

}  // namespace

Table Certificates(const Analysis& analysis) {
  Table table{
      .title = "Certificates against the exact gap",
      .notes = {"The quantiles are of certificate over gap, where the gap is above rounding "
                "error."},
      .columns = {"pool", "certificate", "bound", "checkpoints", "violations",
                  Short("worst_shortfall"), Short("p10"), Short("median"), Short("p90"),
                  Short("max")}};
  bool diagnostics = false;
  for (const Group& pool : analysis.pools) {
    ForEachSample(analysis, pool.members, [&](std::string_view name, bool bound, Sample& sample) {
      diagnostics = diagnostics || !bound;
      table.Add({pool.name, name, bound, sample.audited, bound ? sample.violations : Cell(),
                 bound ? sample.worst_shortfall : Cell(), Quantile(sample.ratios, 0.1),
                 Quantile(sample.ratios, 0.5), Quantile(sample.ratios, 0.9),
                 Quantile(sample.ratios, 1)});
    });
  }
  if (diagnostics) {
    table.notes.emplace_back(
        "Pinsker is a bound only for two players with simultaneous updates; elsewhere it is a "
        "diagnostic.");
  }
  return table;
}

Table Looseness(const Analysis& analysis) {
  Table table = LoosenessTable("pool");
  AddLooseness(analysis, analysis.main_pool.name, analysis.main_pool.members, table);
  return table;
}

Table LoosenessBySolver(const Analysis& analysis) {
  Table table = LoosenessTable("solver");
  for (const size_t& solver : analysis.solvers) {
    AddLooseness(analysis, analysis.solver(solver).name, {&solver, 1}, table);
  }
  return table;
}

Table Ratios(const Analysis& analysis) {
  Table table{
      .title = fmt::format("Distribution of certificate over gap ({})", analysis.main_pool.name),
      .columns = {"certificate", "bound", "quantile", "ratio"}};
  const auto add = [&](std::string_view name, bool bound, Sample& sample) {
    if (sample.ratios.empty()) return;
    std::ranges::sort(sample.ratios);
    for (int step = 0; step <= kRatioSteps; ++step) {
      const double level = static_cast<double>(step) / kRatioSteps;
      table.Add({name, bound, level, SortedQuantile(sample.ratios, level)});
    }
  };
  ForEachSample(analysis, analysis.main_pool.members, add);
  return table;
}

}  // namespace nearnash::tables
