// How sound and how tight the certificates are, and which term loosens them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/analysis/readings.h"

namespace nearnash::reports {

struct AuditCounts {
  size_t audited = 0;  // Checkpoints.
  size_t violations = 0;
  double worst_shortfall = 0;  // The most that a certificate lay below the gap.
};

struct Violation {
  size_t instance;
  Point point;
  Column certificate;
  Shortfall shortfall;
};

// Sets every certificate against every gain that is known.
class Audit {
 public:
  static constexpr size_t kMostListed = 1000;  // More than anyone reads.

  explicit Audit(size_t solvers) : by_solver_(solvers) {}
  void Add(const Readings& readings, Indices solvers);

  // A checkpoint counts once, however many of its bounds fail.
  const AuditCounts& total() const { return total_; }
  // Of the runs with certificates: where this one is a bound, or else where it is not.
  AuditCounts Of(const Certificate& certificate, bool bound, Indices pool) const;
  size_t failed_bounds() const { return failed_bounds_; }
  const std::vector<Violation>& listed() const { return listed_; }

 private:
  AuditCounts total_;
  std::vector<std::array<std::array<AuditCounts, 2>, kCertificates.size()>> by_solver_;
  size_t failed_bounds_ = 0;
  std::vector<Violation> listed_;
};

// Certificate over gap, where the gap is above rounding error. `bound` is as in Audit::Of.
std::vector<double> CertificateRatios(const Sample& sample, Indices pool,
                                      const Certificate& certificate, bool bound);

// Medians, in multiples of the gap, for the player whose bound is the certificate.
struct Looseness {
  double ratio;
  double regret;
  double correction;
  double term;
  // The correction is exact, so a certificate exceeds the gap only through its regret bound or its
  // last term. This is how much of the excess dropping the last term would remove.
  double term_share;
};

std::optional<Looseness> LoosenessOf(const Sample& sample, Indices pool,
                                     const Certificate& certificate);

}  // namespace nearnash::reports
