#include "engine/analysis/readings.h"

#include <algorithm>
#include <limits>

#include "engine/grid/selection_score.h"

namespace nearnash::reports {

template <class Value>
double Readings::Scaled(Units units, Value value) const {
  if (InPayoffUnits(facts_, units)) return MaxOverPlayers(players(), value);
  return MaxInStakes(facts_, value);
}

Readings::Readings(const Grid& grid, size_t instance, const InstanceFacts& facts, Records records)
    : grid_(grid),
      instance_(instance),
      facts_(facts),
      records_(std::move(records)),
      width_(records_.columns[Column::kPlayerRegret].size() / records_.columns[Column::kC1].size()),
      best_average_(grid.solvers.size()) {
  for (const auto& [column, values] : records_.columns) {
    columns_[static_cast<size_t>(column)] = values.data();
  }
  for (size_t i = 0; i < players(); ++i) {
    // A penalty far beyond the stakes is a term of the sums too, and they keep no digit below its
    // last.
    const double last_digit = std::numeric_limits<double>::epsilon() * facts.payoff_ranges[i];
    tolerances_.push_back(std::max(kRoundingTolerance * UnitOfStakes(facts, i), last_digit));
  }
  for (size_t solver = 0; solver < grid.solvers.size(); ++solver) {
    has_certificates_.push_back(!std::isnan(At(Column::kPlayerRegret, {solver, 0}, 0)));
    size_t& best = best_average_[solver];
    best = run(solver).best_checkpoint.value_or(0);
    if (run(solver).best_checkpoint || !HasCertificates(solver)) continue;
    // The file was being written, and the run had already replaced its best average.
    const auto score = [&](size_t k) {
      return ScaledBound(kC1Certificate, {solver, k}, Units::kByFamily);
    };
    for (size_t k = 1; k < run(solver).checkpoints; ++k) {
      if (score(k) < score(best)) best = k;
    }
  }
}

bool Readings::Finished(Indices pool) const {
  return std::ranges::all_of(pool, [&](size_t solver) { return run(solver).finished; });
}

double Readings::Largest(Column column, Point point) const {
  if (!Info(column).per_player) return At(column, point);
  return MaxOverPlayers(players(), [&](size_t i) { return At(column, point, i); });
}

// Every iteration takes the same number.
double Readings::Gradients(Point point) const {
  const RunRecord& own = run(point.solver);
  const double share = static_cast<double>(grid_.checkpoints[point.checkpoint]) /
                       static_cast<double>(grid_.checkpoints[own.checkpoints - 1]);
  return static_cast<double>(own.cost.gradients) * share;
}

double Readings::Seconds(Point point) const {
  return records_.seconds.empty() ? NAN : records_.seconds[row(point)];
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
  const double regret = certificate.has_term ? At(Column::kPlayerRegret, point, player) +
                                                   At(Column::kPlayerCorrection, point, player)
                                             : 0;
  return BoundOfPlayer({At(certificate.column, point), At(certificate.players, point, player),
                        regret, Gain(point, player)},
                       HasCertificates(point.solver));
}

size_t Readings::BindingPlayer(const Certificate& certificate, Point point) const {
  size_t binding = 0;
  for (size_t i = 1; i < players(); ++i) {
    if (PlayerBound(certificate, point, i) > PlayerBound(certificate, point, binding)) binding = i;
  }
  return binding;
}

double Readings::ScaledGap(Point point, Units units) const {
  return Scaled(units, [&](size_t i) { return Gain(point, i); });
}

double Readings::ScaledBound(const Certificate& certificate, Point point, Units units) const {
  if (InPayoffUnits(facts_, units)) return At(certificate.column, point);
  return Scaled(units, [&](size_t i) { return PlayerBound(certificate, point, i); });
}

double Readings::ScaledRegret(Point point, Units units, bool corrected) const {
  return Scaled(units, [&](size_t i) {
    return At(Column::kPlayerRegret, point, i) +
           (corrected ? At(Column::kPlayerCorrection, point, i) : 0);
  });
}

bool Readings::AboveRounding(Point point) const {
  if (facts_.in_payoff_units) return Gap(point) > kRoundingTolerance;
  return MaxOverPlayers(players(), [&](size_t i) { return Gain(point, i) / tolerances_[i]; }) > 1;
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
    const double share = excess / tolerances_[i];
    if (std::isnan(share) || (worst && share <= worst_share)) continue;
    worst = {i, bound, gain, share > 1};
    worst_share = share;
  }
  return worst;
}

}  // namespace nearnash::reports
