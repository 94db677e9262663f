// What a grid has recorded so far, read as bounds and gains of single players.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/grid/grid.h"
#include "engine/grid/plan.h"
#include "engine/grid/sink.h"

namespace nearnash {

// As a share of a player's payoff range: how far a bound may lie below that player's gain before it
// is a violation. A gap this small is rounding error, so no ratio is taken to it.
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
inline constexpr Certificate kC1Certificate = kCertificates[0];

// What a threshold is a multiple of.
enum class Units {
  kPayoff,
  kRange,     // Each player's own payoff range.
  kByFamily,  // Payoff units for the papers' families, as published; otherwise the range.
};

// One checkpoint of one run.
struct Point {
  Pair pair;
  size_t checkpoint;
};

struct RunState {
  bool finished = false;
  size_t checkpoints = 0;
  std::span<const double> verified;  // Each player's gain at the best average, once finished.
};

// Where a bound comes closest to failing.
struct Shortfall {
  size_t player;
  double bound;
  double gain;
  bool violation;
};

// A view: everything that it is given must outlive it. What is not known reads as NaN.
class Readings {
 public:
  // `columns` are laid out [instance][solver][checkpoint], then [player] for a per-player column.
  Readings(const Grid& grid, std::span<const InstanceFacts> facts, size_t players,
           const std::map<Column, std::vector<double>>& columns, std::vector<RunState> runs);

  const Grid& grid() const { return grid_; }
  const Solver& solver(Pair pair) const { return grid_.solvers[pair.solver]; }
  size_t players(size_t instance) const { return facts_[instance].players(); }
  size_t index(Pair pair) const { return pair.instance * grid_.solvers.size() + pair.solver; }
  const RunState& run(Pair pair) const { return runs_[index(pair)]; }

  bool Has(Column column) const { return data(column) != nullptr; }
  double At(Column column, Point point) const {
    return Has(column) ? data(column)[row(point)] : NAN;
  }
  double At(Column column, Point point, size_t player) const {
    return Has(column) ? data(column)[row(point) * players_ + player] : NAN;
  }
  // Any column as one number: a per-player one gives its largest.
  double Largest(Column column, Point point) const;

  // From the verification on the game as given where there is one, else from the audit.
  double Gain(Point point, size_t player) const;
  double Gap(Point point) const;
  double NashConv(Point point) const;

  bool Bounds(const Certificate& certificate, Pair pair) const;
  double PlayerBound(const Certificate& certificate, Point point, size_t player) const;
  // The player whose bound is the certificate.
  size_t BindingPlayer(const Certificate& certificate, Point point) const;

  // The largest over the players, each in that player's unit.
  double ScaledGap(Point point, Units units) const;
  double ScaledBound(const Certificate& certificate, Point point, Units units) const;
  bool AboveRounding(Point point) const {
    return ScaledGap(point, Units::kByFamily) > kRoundingTolerance;
  }
  bool InPayoffUnits(size_t instance, Units units) const {
    return units == Units::kPayoff || (units == Units::kByFamily && from_papers_[instance]);
  }

  // Nothing if no gain is known there. It does not ask whether the certificate is a bound.
  std::optional<Shortfall> Audit(const Certificate& certificate, Point point) const;

 private:
  const double* data(Column column) const { return columns_[static_cast<size_t>(column)]; }
  size_t row(Point point) const {
    return index(point.pair) * grid_.checkpoints.size() + point.checkpoint;
  }
  bool Verified(Point point) const { return verified_at_[index(point.pair)] == point.checkpoint; }
  double Range(size_t instance, size_t player) const;

  const Grid& grid_;
  std::span<const InstanceFacts> facts_;
  size_t players_;
  std::array<const double*, kColumnCount> columns_{};
  std::vector<RunState> runs_;
  std::vector<size_t> verified_at_;  // By pair: the checkpoint that was verified, if any.
  std::vector<bool> from_papers_;    // By instance.
};

}  // namespace nearnash
