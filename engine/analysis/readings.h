// What a grid has recorded of one instance, read as bounds and gains of single players.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/grid/facts.h"
#include "engine/grid/grid.h"
#include "engine/grid/records.h"

namespace nearnash::reports {

// As a share of a player's stakes: how far a bound may lie below that player's gain before it is a
// violation. A gap this small is rounding error, so no ratio is taken to it.
inline constexpr double kRoundingTolerance = 1e-12;

// A certificate's column, and the per-player column that goes with it.
struct Certificate {
  Column column;
  Column players;
  bool has_term;  // `players` is a term to add to regret and correction, not the whole bound.
};

inline constexpr std::array<Certificate, 6> kCertificates = {{
    {Column::kC1, Column::kPlayerC1Term, true},
    {Column::kC0, Column::kPlayerC0Term, true},
    {Column::kC0Shifted, Column::kPlayerC0ShiftedTerm, true},
    {Column::kCMd, Column::kPlayerCMdTerm, true},
    {Column::kAligned, Column::kPlayerAligned, false},
    {Column::kPinsker, Column::kPlayerPinsker, false},
}};
inline constexpr const Certificate& kC1Certificate = kCertificates[0];

// What a threshold is a multiple of.
enum class Units {
  kPayoff,
  kStakes,    // Each player's own.
  kByFamily,  // Payoff units for the papers' families, as published; otherwise the stakes.
};

inline bool InPayoffUnits(const InstanceFacts& facts, Units units) {
  return units == Units::kPayoff || (units == Units::kByFamily && facts.in_payoff_units);
}

// Instances or solvers, by their place in the grid and in its order.
using Indices = std::span<const size_t>;

// One checkpoint of one of an instance's runs.
struct Point {
  size_t solver;
  size_t checkpoint;
};

// Where a bound comes closest to failing.
struct Shortfall {
  size_t player;
  double bound;
  double gain;
  bool violation;
};

// The grid and the facts must outlive it. What is not known reads as NaN.
class Readings {
 public:
  // `records` are those of this instance alone.
  Readings(const Grid& grid, size_t instance, const InstanceFacts& facts, Records records);
  Readings(Readings&&) = default;

  const Grid& grid() const { return grid_; }
  size_t instance() const { return instance_; }
  const InstanceFacts& facts() const { return facts_; }
  size_t players() const { return facts_.players(); }
  const RunRecord& run(size_t solver) const { return records_.runs[solver]; }
  bool Finished(Indices pool) const;

  bool Has(Column column) const { return data(column) != nullptr; }
  double At(Column column, Point point) const {
    return Has(column) ? data(column)[row(point)] : NAN;
  }
  double At(Column column, Point point, size_t player) const {
    return Has(column) ? data(column)[row(point) * width_ + player] : NAN;
  }
  // Any column as one number: a per-player one gives its largest.
  double Largest(Column column, Point point) const;
  // What the run had used by then.
  double Gradients(Point point) const;
  double Seconds(Point point) const;

  // From the verification on the game as given where there is one, else as recorded.
  double Gain(Point point, size_t player) const;
  double Gap(Point point) const;
  double NashConv(Point point) const;

  // A method without regrets has no certificates: in the place of C1 it bounds its exact gap.
  bool HasCertificates(size_t solver) const { return has_certificates_[solver]; }
  bool Bounds(const Certificate& certificate, size_t solver) const;
  double PlayerBound(const Certificate& certificate, Point point, size_t player) const;
  // The player whose bound is the certificate.
  size_t BindingPlayer(const Certificate& certificate, Point point) const;

  // The largest over the players, each in that player's unit.
  double ScaledGap(Point point, Units units) const;
  double ScaledBound(const Certificate& certificate, Point point, Units units) const;
  double ScaledRegret(Point point, Units units, bool corrected) const;
  bool AboveRounding(Point point) const;

  // The checkpoint whose average the run keeps and verifies, once it has recorded any.
  size_t BestAverage(size_t solver) const { return best_average_[solver]; }

  // Nothing if no gain is known there. It does not ask whether the certificate is a bound.
  std::optional<Shortfall> Audit(const Certificate& certificate, Point point) const;

 private:
  const double* data(Column column) const { return columns_[static_cast<size_t>(column)]; }
  size_t row(Point point) const {
    return point.solver * grid_.checkpoints.size() + point.checkpoint;
  }
  bool Verified(Point point) const {
    return best_average_[point.solver] == point.checkpoint &&
           !run(point.solver).verified.gains.empty();
  }
  // The largest over the players of value(player), each in that player's unit.
  template <class Value>
  double Scaled(Units units, Value value) const;

  const Grid& grid_;
  size_t instance_;
  const InstanceFacts& facts_;
  Records records_;
  size_t width_;  // Of a per-player column: the most players in the grid.
  std::array<const double*, kColumnCount> columns_{};
  std::vector<double> tolerances_;  // By player.
  // By solver.
  std::vector<size_t> best_average_;
  std::vector<bool> has_certificates_;
};

// Some instances whose every checkpoint is at hand.
using Sample = std::vector<const Readings*>;

// Calls visit(readings, point) for every checkpoint of the pool's runs that have certificates.
template <class Visit>
void ForEachCertifiedPoint(const Sample& sample, Indices pool, Visit visit) {
  for (const Readings* readings : sample) {
    for (const size_t solver : pool) {
      if (!readings->HasCertificates(solver)) continue;
      const size_t recorded = readings->run(solver).checkpoints;
      for (size_t k = 0; k < recorded; ++k) visit(*readings, Point{solver, k});
    }
  }
}

}  // namespace nearnash::reports
