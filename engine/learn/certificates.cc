// A run does not sum its regrets. Since r(I,a) is linear in the gradient and the infoset values,
//
//   Rcum(I,a) = G[Ia] + sum over children I' of S(I') - S(I),   V = G[empty] + sum over top I of
//   S(I),
//
// where S(I) is the weighted sum of v(I). Besides saving memory traffic, this makes the bound
// BR(G) - V <= Rhat hold for any numbers S at all. Whatever rounding has gathered in the sums over
// a long run, it can loosen a certificate but not break it.
#include "engine/learn/certificates.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

using Side = SequenceForm::Side;

// Part of every regret bound, for the rounding of this one evaluation. It grows with the whole
// length of the longest sum, since the errors of nearly equal terms do not cancel.
double RoundingAllowance(const Side& side, const Ledger& ledger, size_t player) {
  constexpr double kRoundingsInBound = 4;  // Of adding up its terms.
  double largest = std::max(-side.lowest, side.highest);
  // Sampled gradients are not bounded by the payoffs.
  if (ledger.sampled) {
    for (const double entry : ledger.gradients[player]) largest += std::abs(entry);
  }
  return (kRoundingsInBound + side.roundings) * std::numeric_limits<double>::epsilon() * largest;
}

double LargestPayoff(const SequenceForm& form) {
  double largest = 0;
  for (const Side& side : form.sides) {
    largest = std::max(
        {largest, std::abs(side.lowest + side.offset), std::abs(side.highest + side.offset)});
  }
  return largest;
}

// One player's ledger, set against the average plans.
class Account {
 public:
  Account(const SequenceForm& form, size_t player, const Profile& plans,
          const std::vector<double>& gradient, const Ledger& ledger)
      : form_(form), side_(form.sides[player]), player_(player), plans_(plans), ledger_(ledger) {
    if (form.players() > 2 || ledger.sampled) {
      mean_gradient_ = ledger.gradients[player];
    } else if (form.players() == 2 && !ledger.plans[1 - player].empty()) {
      mean_gradient_ = Gradient(form, player, ledger.plans);
    } else {
      mean_gradient_ = gradient;
      balanced_ = true;
    }

    std::vector<double> values = mean_gradient_;
    const std::vector<double>& means = ledger.values[player];
    for (size_t i = 0; i < means.size(); ++i)
      values[side_.infosets[i].parent] += side_.copies[i] * means[i];
    long double total = RoundingAllowance(side_, ledger, player);
    for (size_t i = 0; i < means.size(); ++i) {
      const auto own = values.begin() + side_.infosets[i].first;
      const double regret = *std::max_element(own, own + side_.infosets[i].actions) - means[i];
      total += side_.counts[side_.infosets[i].first] * std::max(regret, 0.0);
    }
    regret_ = static_cast<double>(total);
    value_ = values[0];
    correction_ = value_ - Expectation(side_, plans[player], gradient);

    comparator_weights_ = gradient;
    for (size_t s = 0; s < gradient.size(); ++s) comparator_weights_[s] -= mean_gradient_[s];
    comparator_ = balanced_ ? 0 : Best(comparator_weights_);
  }

  double regret() const { return regret_; }
  double correction() const { return correction_; }
  double comparator() const { return comparator_; }
  double ExternalRegret() const { return Best(mean_gradient_) - value_; }

  double RecoveredGain() const {
    std::vector<double> gradient = mean_gradient_;
    for (size_t s = 0; s < gradient.size(); ++s) gradient[s] += comparator_weights_[s];
    return BestGain(side_, plans_[player_], std::move(gradient));
  }

  // The three terms below are at least the comparator term in exact arithmetic. Loosened keeps them
  // so where the sums by terminal and by sequence have rounded apart.
  double C0Term() const {
    double sum = 0;
    ForEachImbalance(
        [&](double payoff, double d) { sum += std::abs((payoff + side_.offset) * d); });
    return Loosened(sum);
  }

  double CoalitionTerm() const {
    double sum = 0;
    ForEachImbalance([&](double /*payoff*/, double d) { sum += std::abs(d); });
    return Loosened(LargestPayoff(form_) * sum);
  }

  // The sum of [(u - b) d]+ is convex in b. Its slope starts at minus the sum of the positive d and
  // rises by |d| at each payoff, so the minimum is where the slope turns nonnegative.
  double ShiftedTerm() const {
    std::vector<std::pair<double, double>> terms;
    double slope = 0;
    ForEachImbalance([&](double payoff, double d) {
      if (d != 0) terms.emplace_back(payoff, d);
      slope -= std::max(d, 0.0);
    });
    std::ranges::sort(terms);
    double shift = 0;
    for (const auto& [payoff, d] : terms) {
      shift = payoff;
      slope += std::abs(d);
      if (slope >= 0) break;
    }
    double sum = 0;
    for (const auto& [payoff, d] : terms) sum += std::max((payoff - shift) * d, 0.0);
    return Loosened(sum);
  }

 private:
  double Best(std::vector<double> gradient) const {
    return BestResponse(side_.infosets, gradient, side_.copies);
  }
  double Loosened(double term) const { return std::max(term, comparator_); }

  // Calls visit(centred payoff, d) for each terminal, with d summed over its members.
  template <class Visit>
  void ForEachImbalance(Visit&& visit) const {
    if (balanced_) return;
    const bool by_plan = form_.players() == 2;
    const double* seen = (by_plan ? ledger_.plans[1 - player_] : ledger_.products[player_]).data();
    const Index* last = by_plan ? form_.sides[1 - player_].last.data() : nullptr;
    ForEachProduct(form_, player_, plans_, [&](size_t z, double product) {
      visit(side_.payoffs[z],
            form_.reach[z] * form_.members[z] * (product - seen[by_plan ? last[z] : z]));
    });
  }

  const SequenceForm& form_;
  const Side& side_;
  size_t player_;
  const Profile& plans_;
  const Ledger& ledger_;
  bool balanced_ = false;  // The player met the average plans, so every imbalance is 0.
  std::vector<double> mean_gradient_;
  std::vector<double> comparator_weights_;
  double regret_ = 0;
  double value_ = 0;
  double correction_ = 0;
  double comparator_ = 0;
};

// p log(p / q) - p + q. The last two parts sum to 0 over all terminals, and with them each term is
// nonnegative and of second order, so rounding in p and q does not bias the total.
double DivergenceTerm(double p, double q) {
  if (p <= 0) return q;
  q = std::max(q, std::numeric_limits<double>::min());
  const double x = p / q - 1;
  constexpr double kSeriesBelow =
      1e-4;  // Nearer to p = q, the formula would cancel half its digits.
  if (std::abs(x) < kSeriesBelow) return q * x * x * (1.0 / 2 - x * (1.0 / 6 - x / 12));
  return std::max(0.0, p * std::log(p / q) - (p - q));
}

double PinskerTerm(const SequenceForm& form, const Profile& plans,
                   const std::vector<double>& joint) {
  double divergence = 0;
  ForEachProduct(form, form.players(), plans, [&](size_t z, double product) {
    divergence += form.reach[z] * form.members[z] * DivergenceTerm(joint[z], product);
  });
  return LargestPayoff(form) * std::sqrt(2 * divergence);
}

// In units of the largest entry, whose square might underflow.
double PositiveNorm(const Side& side, const std::vector<double>& regrets) {
  double largest = 0;
  for (size_t s = 1; s < regrets.size(); ++s) largest = std::max(largest, regrets[s]);
  double squares = 0;
  for (size_t s = 1; s < regrets.size(); ++s) {
    if (regrets[s] > 0) squares += side.counts[s] * (regrets[s] / largest) * (regrets[s] / largest);
  }
  return largest * std::sqrt(squares);
}

class RowWriter {
 public:
  RowWriter(const RowLayout& layout, std::span<double> row) : layout_(layout), row_(row) {
    std::ranges::fill(row, std::numeric_limits<double>::quiet_NaN());
  }

  bool Has(Column column) const { return layout_.Has(column); }
  void Set(Column column, size_t player, double value) { layout_.Of(row_, column)[player] = value; }
  // Called for the players in order.
  void Raise(Column column, size_t player, double value) {
    double& largest = layout_.Of(row_, column)[0];
    if (player == 0 || std::isnan(value) || value > largest) largest = value;
  }

 private:
  const RowLayout& layout_;
  std::span<double> row_;
};

}  // namespace

void Certify(const SequenceForm& form, const RunMeans& means, const RowLayout& layout,
             std::span<double> row) {
  using C = Column;
  RowWriter out(layout, row);
  const Profile plans = PlansOf(form.sides, means.average);
  // A sampled run keeps none of the sums that these need, so they stay NaN.
  const auto summed = [&](Column column) { return out.Has(column) && !means.seen.sampled; };
  const double pinsker = summed(C::kPinsker) ? PinskerTerm(form, plans, means.joint) : 0;
  double nashconv = 0;
  for (size_t i = 0; i < form.players(); ++i) {
    const Side& side = form.sides[i];
    const std::vector<double> gradient = Gradient(form, i, plans);
    const Account seen(form, i, plans, gradient, means.seen);

    const auto bound = [](const Account& account, double term) {
      return account.regret() + account.correction() + term;
    };
    const auto certify = [&](Column certificate, Column term_column, double term) {
      out.Set(term_column, i, term);
      out.Raise(certificate, i, bound(seen, term));
    };
    const auto record = [&](Column largest, Column own, double value) {
      out.Set(own, i, value);
      out.Raise(largest, i, value);
    };

    record(C::kRegretBound, C::kPlayerRegret, seen.regret());
    out.Set(C::kPlayerCorrection, i, seen.correction());
    certify(C::kC1, C::kPlayerC1Term, seen.comparator());
    if (summed(C::kC0)) certify(C::kC0, C::kPlayerC0Term, seen.C0Term());
    if (summed(C::kC0Shifted)) certify(C::kC0Shifted, C::kPlayerC0ShiftedTerm, seen.ShiftedTerm());
    if (summed(C::kCMd)) certify(C::kCMd, C::kPlayerCMdTerm, seen.CoalitionTerm());
    if (out.Has(C::kRecoveredGap)) out.Raise(C::kRecoveredGap, i, seen.RecoveredGain());
    if (summed(C::kPinsker)) {
      // Where Pinsker's is a bound its term is at least the correction, but for rounding in the
      // sums.
      const bool is_bound = form.players() == 2 && means.seen.plans[0].empty();
      const double term = is_bound ? std::max(pinsker, seen.correction()) : pinsker;
      record(C::kPinsker, C::kPlayerPinsker, seen.regret() + term);
    }
    if (out.Has(C::kGap)) {
      const double gain = BestGain(side, plans[i], gradient);
      record(C::kGap, C::kPlayerGain, gain);
      out.Set(C::kNashConv, 0, nashconv += gain);
    }
    if (summed(C::kAligned) || summed(C::kPlayerExternalRegret)) {
      const Account aligned =
          means.aligned.values.empty() ? seen : Account(form, i, plans, gradient, means.aligned);
      if (summed(C::kAligned))
        record(C::kAligned, C::kPlayerAligned, bound(aligned, aligned.CoalitionTerm()));
      if (summed(C::kPlayerExternalRegret)) {
        out.Set(C::kPlayerExternalRegret, i,
                aligned.ExternalRegret() * static_cast<double>(means.iteration));
      }
    }
    if (out.Has(C::kPlayerRegretNorm))
      out.Set(C::kPlayerRegretNorm, i, PositiveNorm(side, means.regrets[i]));
  }
  if (out.Has(C::kCurrentGap)) {
    const Score current = ScorePlans(form, PlansOf(form.sides, means.current));
    out.Set(C::kCurrentGap, 0, current.gap());
    out.Set(C::kCurrentNashConv, 0, current.nashconv());
  }
}

}  // namespace nearnash
