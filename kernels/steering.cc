// The steering term of DPRM+ (Li and Huang, 2026): the gradient of the KL divergence between the
// average joint play p and the product q of the average plans. With the profile y that player i
// sees added once more to the sums J and m, terminal z weighs
//
//   c prod_{j != i} y_j (log((p + e) / (q + e)) + 1) - p (W + w) / (m_i + e).
//
// The last divisor is the same along a row, so it is applied once, to the row's sum. Both p and q
// hold the chance reach, so e is divided by that instead. The logarithms are taken afterwards, in a
// loop of their own, and only where the opponents' probability is not 0.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/steering.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include <algorithm>
#include <iterator>
#include <numbers>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// log2(a / b), to about 1e-15, in two steps. It is k + 2 atanh(s) / log 2, with
// s = (a - 2^k b) / (a + 2^k b), so one division serves both the ratio and its logarithm.
template <class D>
struct LogRatio {
  // Of positive normal numbers. The difference of their bit patterns gives the k for which
  // a / (2^k b) is within 2^±0.59.
  HWY_INLINE void Begin(hn::Vec<D> a, hn::Vec<D> b) {
    constexpr uint64_t kExponentBit = uint64_t{1} << 52;
    constexpr uint64_t kBias = 2048;  // It makes k positive, and lands on the sign bit.
    const D d;
    const hn::RebindToUnsigned<D> bits;
    const auto distance = hn::BitCast(bits, a) - hn::BitCast(bits, b) +
                          hn::Set(bits, kBias * kExponentBit + kExponentBit / 2);
    const auto minus_near =
        hn::BitCast(d, hn::BitCast(bits, b) + hn::And(distance, hn::Set(bits, 0 - kExponentBit)));
    // Before AVX-512, this is much the quickest way from an integer to a double.
    k = hn::Or(hn::BitCast(d, hn::ShiftRight<52>(distance)), hn::Set(d, 0x1p52)) -
        hn::Set(d, 0x1p52 + kBias);
    s = (a + minus_near) / (a - minus_near);
  }

  HWY_INLINE hn::Vec<D> End() const {
    // A Chebyshev fit of 2 atanh(s) / s in powers of s^2, highest first, for s^2 <= 0.0402.
    constexpr double kSeries[] = {0.1741102095614973,  0.18067015227352112, 0.22225406138440015,
                                  0.28571383481017104, 0.4000000030322681,  0.666666666659034,
                                  2.000000000000003};
    const auto square = s * s;
    auto series = hn::Set(D(), kSeries[0] / std::numbers::ln2);
    for (size_t i = 1; i < std::size(kSeries); ++i)
      series = hn::MulAdd(series, square, hn::Set(D(), kSeries[i] / std::numbers::ln2));
    return hn::MulAdd(series, s, k);
  }

  hn::Vec<D> s;
  hn::Vec<D> k;
};

// A line whose logarithms are yet to be added to its sum.
template <class D>
struct OpenLine {
  hn::Vec<D> own;  // w y_i; the player has not moved yet, so this is w x_i too.
  hn::Vec<D> mean;
  hn::Vec<D> sum;
};

// One step of a few such lines.
template <class D>
struct OpenStep {
  hn::Vec<D> seen;  // These two are products over the opponents.
  hn::Vec<D> mean;
  OpenLine<D>* lines;
  const double* joint;
  size_t entry;
};

// Lines or steps, but for the steps of the last lines. So many stay in the nearest cache.
constexpr size_t kMostOpen = 48;

// From loads to sum, a logarithm is so long a chain that a processor can hold few at once. So each
// is begun well before it ends, which also keeps the divider busy beside the series.
template <size_t kLines, class D>
HWY_NOINLINE void TakeLogs(const TermLayout& layout, double inverse_total, const OpenStep<D>* steps,
                           size_t count) {
  constexpr size_t kLead = 6 / kLines;  // In steps. Six logarithms outlast a division.
  constexpr size_t kRing = 8;           // A power of 2 above that.
  const D d;
  const double* const weights = layout.weights.data();
  const double* const floors = layout.floors.data();
  LogRatio<D> ring[kRing][kLines];
  const auto begin = [&](size_t s) HWY_ATTR {
    const OpenStep<D> step = steps[s];
    for (size_t k = 0; k < kLines; ++k) {
      const auto floor = hn::Load(d, floors + step.entry + k * kWidth<D>);
      const auto joint =
          hn::MulAdd(step.lines[k].own, step.seen, hn::Load(d, step.joint + k * kWidth<D>));
      ring[s % kRing][k].Begin(hn::MulAdd(joint, hn::Set(d, inverse_total), floor),
                               hn::MulAdd(step.lines[k].mean, step.mean, floor));
    }
  };
  for (size_t s = 0; s < std::min(kLead, count); ++s) begin(s);
  for (size_t s = 0; s < count; ++s) {
    if (HWY_LIKELY(s + kLead < count)) begin(s + kLead);
    const OpenStep<D> step = steps[s];
    const auto seen = step.seen * hn::Set(d, std::numbers::ln2);
    for (size_t k = 0; k < kLines; ++k) {
      const auto factor = hn::Load(d, weights + step.entry + k * kWidth<D>) * seen;
      step.lines[k].sum = hn::MulAdd(factor, ring[s % kRing][k].End(), step.lines[k].sum);
    }
  }
}

// The product of the opponents' m / (W + w). Until a player has moved, its plan counts twice: once
// as played in this round, and once as seen.
template <class D, class Step>
HWY_INLINE hn::Vec<D> OpponentsMean(D d, const Steering& in, const Step& step) {
  const auto mean = [&](size_t j) HWY_ATTR {
    const auto weight = hn::Set(d, in.weight * (j < in.moved ? 1 : 2));
    return hn::MulAdd(weight, step.Column(in.plans, j), step.Column(in.plan_sums, j)) *
           hn::Set(d, in.inverse_total);
  };
  auto product = mean(0);
  for (size_t j = 1; Step::kMultiplies && j < step.opponents; ++j) product = product * mean(j);
  return product;
}

// Where some lines of a panel are.
struct LinePlaces {
  const Offset* owners;
  double* joint;  // Of the panel's first line.
  size_t stride;  // From one step to the next in `joint`.
  size_t offset;  // From the panel's first line, in `joint` and in a step's coefficients.
};

// Adds the round to J, and opens the lines and those of their steps that need logarithms.
// Returns the end of the open steps.
template <class Lanes, size_t kLines, class Step, class D = typename Lanes::D>
HWY_INLINE OpenStep<D>* OpenLines(const Steering& in, const double* weights, LinePlaces at,
                                  Step step, Step end, OpenLine<D>* lines, OpenStep<D>* open) {
  using V = hn::Vec<D>;
  const D d;
  const V inverse_total = hn::Set(d, in.inverse_total);
  V own[kLines];
  V joints[kLines];  // These two are sums over the row, weighted by chance: of J and of y.
  V reaches[kLines];
  for (size_t k = 0; k < kLines; ++k) {
    const Offset* list = at.owners + k * Lanes::kSpan;
    lines[k].own = own[k] = hn::Set(d, in.weight) * Lanes::Fetch(in.plans, list);
    lines[k].mean = (own[k] + own[k] + Lanes::Fetch(in.plan_sums, list)) * inverse_total;
    joints[k] = reaches[k] = hn::Zero(d);
  }
  for (; step.at != end.at; step = step.After(1), at.joint += at.stride) {
    const V seen = step.Opponents(in.plans);
    const V played = step.Opponents(in.played);
    const size_t entry = step.entry() + at.offset;
    double* const terms = at.joint + at.offset;
    V weight[kLines];
    for (size_t k = 0; k < kLines; ++k) {
      const V joint = hn::MulAdd(own[k], played, hn::Load(d, terms + k * kWidth<D>));
      hn::Store(joint, d, terms + k * kWidth<D>);
      weight[k] = hn::Load(d, weights + entry + k * kWidth<D>);
      joints[k] = hn::MulAdd(weight[k], joint, joints[k]);
    }
    // Opponents give many sequences no probability at all, and the same ones round after round.
    if (hn::AllTrue(d, seen == hn::Zero(d))) continue;
    for (size_t k = 0; k < kLines; ++k) reaches[k] = hn::MulAdd(weight[k], seen, reaches[k]);
    *open++ = {seen, OpponentsMean(d, in, step), lines, terms, entry};
  }
  for (size_t k = 0; k < kLines; ++k) {
    const V factor = inverse_total / (hn::Set(d, -in.floor) - lines[k].mean);
    lines[k].sum = hn::MulAdd(hn::MulAdd(own[k], reaches[k], joints[k]), factor, reaches[k]);
  }
  return open;
}

// Works on kLines lines of a panel at a time.
template <class Lanes, size_t kLines, class Step>
HWY_NOINLINE void SteerTile(const TermLayout& layout, const Tile& tile, Step first,
                            const Steering& shared, double* rows) {
  using D = typename Lanes::D;
  const Steering in = shared;  // A local copy, which no store through a pointer can change.
  const size_t length = tile.steps;
  thread_local std::vector<OpenStep<D>, CacheLineAllocator<OpenStep<D>>> room;
  room.resize(std::max(room.size(), kMostOpen + length));
  OpenStep<D>* const steps = room.data();
  OpenLine<D> lines[kMostOpen + kLines];
  const Offset* list = layout.rows.data() + tile.line * Lanes::kSpan;
  const double* const weights = layout.weights.data();
  LinePlaces at{.owners = layout.owners.data() + tile.line * Lanes::kSpan,
                .joint = in.joint + tile.term,
                .stride = tile.lines * kWidth<D>};
  for (size_t left = size_t{tile.panels} * tile.lines; left > 0;) {
    OpenStep<D>* open = steps;
    size_t opened = 0;
    for (const size_t most = std::min(left, kMostOpen); opened < most && open < steps + kMostOpen;
         opened += kLines) {
      const Step end = first.After(length);
      open = OpenLines<Lanes, kLines>(in, weights, at, first, end, lines + opened, open);
      at.owners += kLines * Lanes::kSpan;
      at.offset += kLines * kWidth<D>;
      if (at.offset < at.stride) continue;
      at.joint += at.stride * length;
      at.offset = 0;
      first = end;
    }
    TakeLogs<kLines>(layout, in.inverse_total, steps, open - steps);
    for (size_t k = 0; k < opened; ++k, list += Lanes::kSpan) Lanes::Put(lines[k].sum, rows, list);
    left -= opened;
  }
}

void SteeringPass(const Part& part, const Steering& in, double* rows) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    ForEachTile<Lanes>(part, [&](const Tile& tile, auto first) HWY_ATTR {
      const TermLayout& layout = part.layout->terms[part.player];
      if constexpr (decltype(first)::kReading != Reading::kGathered) {
        if (tile.lines % 3 == 0) return SteerTile<Lanes, 3>(layout, tile, first, in, rows);
        if (tile.lines % 2 == 0) return SteerTile<Lanes, 2>(layout, tile, first, in, rows);
      }
      SteerTile<Lanes, 1>(layout, tile, first, in, rows);
    });
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(SteeringPass);

void SumSteering(const Part& part, const Steering& steering, double* rows) {
  HWY_DYNAMIC_DISPATCH(SteeringPass)(part, steering, rows);
}

}  // namespace nearnash
#endif
