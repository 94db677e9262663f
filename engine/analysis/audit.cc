#include "engine/analysis/audit.h"

#include <algorithm>

#include "engine/analysis/statistics.h"

namespace nearnash::reports {

void Audit::Add(const Readings& readings, Indices solvers) {
  for (const size_t solver : solvers) {
    for (Point point{solver, 0}; point.checkpoint < readings.run(solver).checkpoints;
         ++point.checkpoint) {
      const double gap = readings.Gap(point);
      bool audited = false;
      bool violated = false;
      for (size_t c = 0; c < kCertificates.size(); ++c) {
        const Certificate& certificate = kCertificates[c];
        const bool bound = readings.Bounds(certificate, solver);
        if (!bound && std::isnan(readings.At(certificate.column, point))) continue;
        const auto shortfall = readings.Audit(certificate, point);
        if (!shortfall) continue;
        if (readings.HasCertificates(solver)) {
          AuditCounts& own = by_solver_[solver][c][bound];
          ++own.audited;
          own.violations += shortfall->violation;
          own.worst_shortfall =
              std::max(own.worst_shortfall, gap - readings.At(certificate.column, point));
        }
        audited = audited || bound;
        if (!bound || !shortfall->violation) continue;
        violated = true;
        if (++failed_bounds_ > kMostListed) continue;
        listed_.push_back({readings.instance(), point, certificate.column, *shortfall});
      }
      total_.audited += audited;
      total_.violations += violated;
    }
  }
}

AuditCounts Audit::Of(const Certificate& certificate, bool bound, Indices pool) const {
  AuditCounts sum;
  for (const size_t solver : pool) {
    const AuditCounts& own = by_solver_[solver][&certificate - kCertificates.data()][bound];
    sum.audited += own.audited;
    sum.violations += own.violations;
    sum.worst_shortfall = std::max(sum.worst_shortfall, own.worst_shortfall);
  }
  return sum;
}

std::vector<double> CertificateRatios(const Sample& sample, Indices pool,
                                      const Certificate& certificate, bool bound) {
  std::vector<double> ratios;
  ForEachCertifiedPoint(sample, pool, [&](const Readings& readings, Point point) {
    if (readings.Bounds(certificate, point.solver) != bound) return;
    const double ratio = readings.At(certificate.column, point) / readings.Gap(point);
    if (readings.AboveRounding(point) && !std::isnan(ratio)) ratios.push_back(ratio);
  });
  return ratios;
}

std::optional<Looseness> LoosenessOf(const Sample& sample, Indices pool,
                                     const Certificate& certificate) {
  std::vector<double> ratio, regret, correction, term, term_share;
  ForEachCertifiedPoint(sample, pool, [&](const Readings& readings, Point point) {
    const double value = readings.At(certificate.column, point);
    if (!std::isfinite(value) || !readings.AboveRounding(point)) return;
    const size_t player = readings.BindingPlayer(certificate, point);
    const double gap = readings.Gap(point);
    const double own_term = readings.At(certificate.players, point, player);
    ratio.push_back(value / gap);
    regret.push_back(readings.At(Column::kPlayerRegret, point, player) / gap);
    correction.push_back(readings.At(Column::kPlayerCorrection, point, player) / gap);
    term.push_back(own_term / gap);
    if (value > gap) term_share.push_back(std::clamp(own_term / (value - gap), 0.0, 1.0));
  });
  if (ratio.empty()) return std::nullopt;
  return Looseness{Median(ratio), Median(regret), Median(correction), Median(term),
                   Median(term_share)};
}

}  // namespace nearnash::reports
