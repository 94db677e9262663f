#include "engine/analysis/readings.h"

#include <algorithm>
#include <cstdint>

#include "engine/families/builtin.h"

namespace nearnash::reports {
namespace {

// NaN if any player's value is.
template <class Value>
double MaxOverPlayers(size_t players, Value value) {
  double largest = -INFINITY;
  for (size_t i = 0; i < players; ++i) {
    const double own = value(i);
    if (std::isnan(own)) return NAN;
    largest = std::max(largest, own);
  }
  return largest;
}

}  // namespace

bool InPayoffUnits(const Instance& instance, Units units) {
  if (units != Units::kByFamily) return units == Units::kPayoff;
  const Family* family = FindFamily(instance.game);
  return family != nullptr && family->from_papers;
}

Readings::Readings(const Grid& grid, size_t instance, const InstanceFacts& facts, Records records)
    : grid_(grid),
      instance_(instance),
      facts_(facts),
      from_papers_(InPayoffUnits(grid.instances[instance], Units::kByFamily)),
      records_(std::move(records)),
      width_(records_.columns[Column::kPlayerRegret].size() / records_.columns[Column::kC1].size()),
      verified_at_(grid.solvers.size(), SIZE_MAX) {
  for (const auto& [column, values] : records_.columns) {
    columns_[static_cast<size_t>(column)] = values.data();
  }
  for (size_t solver = 0; solver < grid.solvers.size(); ++solver) {
    has_certificates_.push_back(!std::isnan(At(Column::kPlayerRegret, {solver, 0}, 0)));
    if (!run(solver).finished || run(solver).verified.gains.size() < players()) continue;
    double smallest = INFINITY;
    for (size_t k = 0; k < run(solver).checkpoints; ++k) {
      if (const double c1 = At(Column::kC1, {solver, k}); c1 < smallest) {
        smallest = c1;
        verified_at_[solver] = k;
      }
    }
  }
}

bool Readings::Finished(Indices pool) const {
  return std::ranges::all_of(pool, [&](size_t solver) { return run(solver).finished; });
}

// A player whose payoffs are all equal gains nothing, so any threshold or tolerance is met.
double Readings::Range(size_t player) const {
  const double range = facts_.payoff_ranges[player];
  return range > 0 ? range : INFINITY;
}

double Readings::Largest(Column column, Point point) const {
  if (!Info(column).per_player) return At(column, point);
  return MaxOverPlayers(players(), [&](size_t i) { return At(column, point, i); });
}

double Readings::ShareOfIterations(Point point) const {
  const size_t recorded = run(point.solver).checkpoints;
  if (point.checkpoint + 1 >= recorded) return 1;
  return static_cast<double>(grid_.checkpoints[point.checkpoint]) /
         static_cast<double>(grid_.checkpoints[recorded - 1]);
}

double Readings::Gradients(Point point) const {
  return static_cast<double>(run(point.solver).cost.gradients) * ShareOfIterations(point);
}

double Readings::Seconds(Point point) const {
  if (!records_.seconds.empty()) return records_.seconds[row(point)];
  return run(point.solver).cost.cpu_seconds * ShareOfIterations(point);
}

double Readings::Gain(Point point, size_t player) const {
  return Verified(point) ? run(point.solver).verified.gains[player]
                         : At(Column::kPlayerGain, point, player);
}

double Readings::Gap(Point point) const {
  return MaxOverPlayers(players(), [&](size_t i) { return Gain(point, i); });
}

double Readings::NashConv(Point point) const {
  double sum = 0;
  for (size_t i = 0; i < players(); ++i) sum += Gain(point, i);
  return sum;
}

bool Readings::Bounds(const Certificate& certificate, size_t solver) const {
  return Has(certificate.column) && IsBound(certificate.column, grid_.solvers[solver], players());
}

double Readings::PlayerBound(const Certificate& certificate, Point point, size_t player) const {
  double own = At(certificate.players, point, player);
  if (!HasCertificates(point.solver)) {
    own = Gain(point, player);
  } else if (certificate.has_term) {
    own += At(Column::kPlayerRegret, point, player) + At(Column::kPlayerCorrection, point, player);
  }
  // The certificate bounds every player's gain, so it stands in where the parts are missing.
  const double whole = At(certificate.column, point);
  return own < whole ? own : whole;
}

size_t Readings::BindingPlayer(const Certificate& certificate, Point point) const {
  size_t binding = 0;
  for (size_t i = 1; i < players(); ++i) {
    if (PlayerBound(certificate, point, i) > PlayerBound(certificate, point, binding)) binding = i;
  }
  return binding;
}

double Readings::ScaledGap(Point point, Units units) const {
  if (Unscaled(units)) return Gap(point);
  return MaxOverPlayers(players(), [&](size_t i) { return Gain(point, i) / Range(i); });
}

double Readings::ScaledBound(const Certificate& certificate, Point point, Units units) const {
  if (Unscaled(units)) return At(certificate.column, point);
  return MaxOverPlayers(players(),
                        [&](size_t i) { return PlayerBound(certificate, point, i) / Range(i); });
}

std::optional<Shortfall> Readings::Audit(const Certificate& certificate, Point point) const {
  std::optional<Shortfall> worst;
  double worst_share = 0;
  for (size_t i = 0; i < players(); ++i) {
    const double bound = PlayerBound(certificate, point, i);
    // Where a profile was both audited and verified, the bound has to hold against both.
    double gain = At(Column::kPlayerGain, point, i);
    if (Verified(point)) gain = std::fmax(gain, Gain(point, i));
    // A gain beside a bound that is no number counts as the worst of violations.
    const double excess = std::isnan(bound) && !std::isnan(gain) ? INFINITY : gain - bound;
    const double share = excess / Range(i);
    if (std::isnan(share) || (worst && share <= worst_share)) continue;
    worst = {i, bound, gain, share > kRoundingTolerance};
    worst_share = share;
  }
  return worst;
}

}  // namespace nearnash::reports
