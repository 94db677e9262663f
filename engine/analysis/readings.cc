#include "engine/analysis/readings.h"

#include <algorithm>
#include <cstdint>

#include "engine/families/builtin.h"

namespace nearnash {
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

Readings::Readings(const Grid& grid, std::span<const InstanceFacts> facts, size_t players,
                   const std::map<Column, std::vector<double>>& columns, std::vector<RunState> runs)
    : grid_(grid),
      facts_(facts),
      players_(players),
      runs_(std::move(runs)),
      verified_at_(runs_.size(), SIZE_MAX) {
  for (const auto& [column, values] : columns) {
    columns_[static_cast<size_t>(column)] = values.data();
  }
  for (size_t instance = 0; instance < grid.instances.size(); ++instance) {
    const Family* family = FindFamily(grid.instances[instance].game);
    from_papers_.push_back(family != nullptr && family->from_papers);
    for (Pair pair{instance, 0}; pair.solver < grid.solvers.size(); ++pair.solver) {
      if (!run(pair).finished || run(pair).verified.size() < this->players(instance)) continue;
      double smallest = INFINITY;
      for (size_t k = 0; k < run(pair).checkpoints; ++k) {
        if (const double c1 = At(Column::kC1, {pair, k}); c1 < smallest) {
          smallest = c1;
          verified_at_[index(pair)] = k;
        }
      }
    }
  }
}

// A player whose payoffs are all equal gains nothing, so any threshold or tolerance is met.
double Readings::Range(size_t instance, size_t player) const {
  const double range = facts_[instance].payoff_ranges[player];
  return range > 0 ? range : INFINITY;
}

double Readings::Largest(Column column, Point point) const {
  if (!Info(column).per_player) return At(column, point);
  return MaxOverPlayers(players(point.pair.instance),
                        [&](size_t i) { return At(column, point, i); });
}

double Readings::Gain(Point point, size_t player) const {
  return Verified(point) ? run(point.pair).verified[player]
                         : At(Column::kPlayerGain, point, player);
}

double Readings::Gap(Point point) const {
  return MaxOverPlayers(players(point.pair.instance), [&](size_t i) { return Gain(point, i); });
}

double Readings::NashConv(Point point) const {
  double sum = 0;
  for (size_t i = 0; i < players(point.pair.instance); ++i) sum += Gain(point, i);
  return sum;
}

bool Readings::Bounds(const Certificate& certificate, Pair pair) const {
  return Has(certificate.column) &&
         IsBound(certificate.column, solver(pair), players(pair.instance));
}

double Readings::PlayerBound(const Certificate& certificate, Point point, size_t player) const {
  double own = At(certificate.players, point, player);
  if (solver(point.pair).path) {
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
  for (size_t i = 1; i < players(point.pair.instance); ++i) {
    if (PlayerBound(certificate, point, i) > PlayerBound(certificate, point, binding)) binding = i;
  }
  return binding;
}

double Readings::ScaledGap(Point point, Units units) const {
  const size_t instance = point.pair.instance;
  if (InPayoffUnits(instance, units)) return Gap(point);
  return MaxOverPlayers(players(instance),
                        [&](size_t i) { return Gain(point, i) / Range(instance, i); });
}

double Readings::ScaledBound(const Certificate& certificate, Point point, Units units) const {
  const size_t instance = point.pair.instance;
  if (InPayoffUnits(instance, units)) return At(certificate.column, point);
  return MaxOverPlayers(players(instance), [&](size_t i) {
    return PlayerBound(certificate, point, i) / Range(instance, i);
  });
}

std::optional<Shortfall> Readings::Audit(const Certificate& certificate, Point point) const {
  std::optional<Shortfall> worst;
  double worst_share = 0;
  for (size_t i = 0; i < players(point.pair.instance); ++i) {
    const double bound = PlayerBound(certificate, point, i);
    // Where a profile was both audited and verified, the bound has to hold against both.
    double gain = At(Column::kPlayerGain, point, i);
    if (Verified(point)) gain = std::fmax(gain, Gain(point, i));
    // A gain beside a bound that is no number counts as the worst of violations.
    const double excess = std::isnan(bound) && !std::isnan(gain) ? INFINITY : gain - bound;
    const double share = excess / Range(point.pair.instance, i);
    if (std::isnan(share) || (worst && share <= worst_share)) continue;
    worst = {i, bound, gain, share > kRoundingTolerance};
    worst_share = share;
  }
  return worst;
}

}  // namespace nearnash
