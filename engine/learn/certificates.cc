#include "engine/learn/certificates.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/limits.h"
#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

using Side = SequenceForm::Side;

// Part of every regret bound, for the rounding of this one evaluation. It grows with the whole
// length of the longest sum, since the errors of nearly equal terms do not cancel.
double RoundingAllowance(const Side& side, const Ledger& ledger, size_t player) {
  constexpr double kRoundingsInBound = 7;  // Of the compensated sums, and of adding up its terms.
  // What all of a game's terms together can lose where denormal numbers are flushed.
  constexpr double kFlushed = 4 * kMaxNodes * std::numeric_limits<double>::min();
  double largest = std::max(-side.lowest, side.highest);
  // Sampled gradients are not bounded by the payoffs.
  if (ledger.sampled) {
    for (const double entry : ledger.gradients[player]) largest += std::abs(entry);
  }
  return (kRoundingsInBound + side.roundings) * std::numeric_limits<double>::epsilon() * largest +
         (largest > 0 ? kFlushed : 0);
}

double LargestPayoff(const SequenceForm& form) {
  double largest = 0;
  for (const Side& side : form.sides) {
    largest = std::max(
        {largest, std::abs(side.lowest + side.offset), std::abs(side.highest + side.offset)});
  }
  return largest;
}

// The sum of [(u - b) d]+ is convex in b. Its slope starts at minus the sum of the positive d and
// rises by |d| at each payoff, so the minimum is where the slope turns nonnegative.
double ShiftedTerm(const SequenceForm& form, size_t player, const Profile& plans,
                   const Ledger& ledger) {
  const bool by_plan = form.players() == 2;
  const double* seen = (by_plan ? ledger.plans[1 - player] : ledger.products[player]).data();
  const Index* last = by_plan ? form.sides[1 - player].last.data() : nullptr;
  std::vector<std::pair<double, double>> terms;
  double slope = 0;
  ForEachProduct(form, player, plans, [&](size_t z, double product) {
    const double d = form.reach[z] * form.members[z] * (product - seen[by_plan ? last[z] : z]);
    if (d != 0) terms.emplace_back(form.sides[player].payoffs[z], d);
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
  return sum;
}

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
  // A sampled run keeps none of the sums that these need, so they stay NaN.
  const auto summed = [&](Column column) { return out.Has(column) && !means.seen.sampled; };
  const Profile plans =
      summed(C::kPinsker) || summed(C::kC0Shifted) ? PlansOf(form.sides, means.average) : Profile();
  const double pinsker = summed(C::kPinsker) ? PinskerTerm(form, plans, means.joint) : 0;
  double nashconv = 0;
  for (size_t i = 0; i < form.players(); ++i) {
    const Side& side = form.sides[i];
    const Balance& seen = means.balances[i];
    const double allowance = RoundingAllowance(side, means.seen, i);
    const double regret = seen.regret + allowance;

    // Every last term is at least the comparator term in exact arithmetic. Taking the larger keeps
    // it so where the sums by terminal and by sequence have rounded apart.
    const auto bound = [&](const Balance& balance, double term) {
      return balance.regret + allowance + balance.correction + std::max(term, balance.comparator);
    };
    const auto certify = [&](Column certificate, Column term_column, double term) {
      out.Set(term_column, i, std::max(term, seen.comparator));
      out.Raise(certificate, i, bound(seen, term));
    };
    const auto record = [&](Column largest, Column own, double value) {
      out.Set(own, i, value);
      out.Raise(largest, i, value);
    };

    record(C::kRegretBound, C::kPlayerRegret, regret);
    out.Set(C::kPlayerCorrection, i, seen.correction);
    certify(C::kC1, C::kPlayerC1Term, seen.comparator);
    if (summed(C::kC0)) certify(C::kC0, C::kPlayerC0Term, seen.payoff_imbalance);
    if (summed(C::kC0Shifted)) {
      certify(C::kC0Shifted, C::kPlayerC0ShiftedTerm,
              seen.met_average ? 0 : ShiftedTerm(form, i, plans, means.seen));
    }
    if (summed(C::kCMd)) certify(C::kCMd, C::kPlayerCMdTerm, LargestPayoff(form) * seen.imbalance);
    if (out.Has(C::kRecoveredGap)) out.Raise(C::kRecoveredGap, i, seen.recovered_gain);
    if (summed(C::kPinsker)) {
      // Where Pinsker's is a bound its term is at least the correction, but for rounding in the
      // sums.
      const bool is_bound = form.players() == 2 && means.balances[1].met_average;
      const double term = is_bound ? std::max(pinsker, seen.correction) : pinsker;
      record(C::kPinsker, C::kPlayerPinsker, regret + term);
    }
    if (out.Has(C::kGap)) {
      record(C::kGap, C::kPlayerGain, means.gains[i]);
      out.Set(C::kNashConv, 0, nashconv += means.gains[i]);
    }
    const Balance& aligned = means.aligned.empty() ? seen : means.aligned[i];
    if (summed(C::kAligned))
      record(C::kAligned, C::kPlayerAligned,
             bound(aligned, LargestPayoff(form) * aligned.imbalance));
    if (summed(C::kPlayerExternalRegret)) {
      out.Set(C::kPlayerExternalRegret, i,
              aligned.external_regret * static_cast<double>(means.iteration));
    }
    if (out.Has(C::kPlayerRegretNorm))
      out.Set(C::kPlayerRegretNorm, i, PositiveNorm(side, means.regrets[i]));
  }
  if (out.Has(C::kCurrentGap)) {
    Score current;
    current.gains = means.current_gains;
    if (current.gains.empty()) current = ScorePlans(form, PlansOf(form.sides, means.current));
    out.Set(C::kCurrentGap, 0, current.gap());
    out.Set(C::kCurrentNashConv, 0, current.nashconv());
  }
}

}  // namespace nearnash
