// How sound and how tight the certificates are, and which term loosens them.
#include <fmt/format.h>

#include <algorithm>

#include "engine/analysis/statistics.h"
#include "io/report/tables.h"

namespace nearnash::reports::tables {
namespace {

constexpr int kRatioSteps = 200;
// A median ratio below this shows as 1 in three digits, so nothing is blamed for it.
constexpr double kTightRatio = 1.001;

// Calls visit(name, bound, counts, ratios) for each certificate that was audited: where it is a
// bound, and where it is not.
template <class Visit>
void ForEachCertificate(const Analysis& analysis, const Sample& sample, Indices pool, Visit visit) {
  for (const Certificate& certificate : kCertificates) {
    for (const bool bound : {true, false}) {
      const AuditCounts counts = analysis.digest.audit().Of(certificate, bound, pool);
      if (counts.audited == 0) continue;
      std::vector<double> ratios = CertificateRatios(sample, pool, certificate, bound);
      visit(Info(certificate.column).name, bound, counts, ratios);
    }
  }
}

void AddLooseness(const Analysis& analysis, const std::string& name, Indices pool, Table& table) {
  for (const Certificate& certificate : kCertificates) {
    if (!certificate.has_term || !analysis.Has(Info(certificate.column).measure)) continue;
    const auto found = LoosenessOf(analysis.sample, pool, certificate);
    if (!found) continue;
    const char* cause = certificate.column == Column::kCMd ? "coalition term" : "comparator term";
    if (!(found->term_share > 0.5)) cause = "regret bound";
    if (found->ratio < kTightRatio) cause = "nothing";
    table.Add({name, Info(certificate.column).name, found->ratio, found->regret, found->correction,
               found->term, found->term_share, cause});
  }
}

void RatioRows(const Analysis& analysis, const RowSink& visit) {
  for (const Group& game : analysis.games) {
    const auto add = [&](std::string_view name, bool bound, const AuditCounts& /*counts*/,
                         std::vector<double>& ratios) {
      std::ranges::sort(ratios);
      for (int step = 0; !ratios.empty() && step <= kRatioSteps; ++step) {
        const double level = static_cast<double>(step) / kRatioSteps;
        visit({game.name, name, bound, level, SortedQuantile(ratios, level)});
      }
    };
    ForEachCertificate(analysis, analysis.digest.SampleOf(game.members), analysis.main_pool.members,
                       add);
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
    const auto add = [&](std::string_view name, bool bound, const AuditCounts& counts,
                         std::vector<double>& ratios) {
      diagnostics = diagnostics || !bound;
      table.Add({pool.name, name, bound, counts.audited, bound ? counts.violations : Cell(),
                 bound ? counts.worst_shortfall : Cell(), Quantile(ratios, 0.1), Median(ratios),
                 Quantile(ratios, 0.9), Quantile(ratios, 1)});
    };
    ForEachCertificate(analysis, analysis.sample, pool.members, add);
  }
  if (diagnostics) {
    table.notes.emplace_back(
        "Pinsker is a bound only for two players with simultaneous updates; elsewhere it is a "
        "diagnostic.");
  }
  return table;
}

Table LoosenessOfPool(const Analysis& analysis) {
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
  return WithLateRows(
      {.title = fmt::format("Distribution of certificate over gap ({})", analysis.main_pool.name),
       .columns = {"game", "certificate", "bound", "quantile", "ratio"}},
      analysis, RatioRows);
}

}  // namespace nearnash::reports::tables
