// The steering term of DPRM+ (Li and Huang, 2026): the gradient of the KL divergence between the
// average joint play p and the product q of the average plans. With the profile y that player i
// sees added once more to the sums J and m, terminal z weighs
//
//   c prod_{j != i} y_j (log((p + e) / (q + e)) + 1) - p (W + w) / (m_i + e).
//
// The last divisor is the same along a row, so it is applied once, to the row's sum. Both p and q
// hold the chance reach, so e is divided by that instead.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/steering.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include <algorithm>
#include <iterator>
#include <numbers>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// log(a / b) = k log 2 + 2 atanh(s), with s = (a - 2^k b) / (a + 2^k b). So one division serves
// both the ratio and its logarithm.
template <class D>
struct LogRatio {
  // Of positive normal numbers. The difference of their bit patterns gives the k for which
  // a / (2^k b) is within 2^±0.59.
  HWY_INLINE LogRatio(hn::Vec<D> a, hn::Vec<D> b) {
    constexpr uint64_t kExponentBit = uint64_t{1} << 52;
    constexpr uint64_t kBias = 2048;  // It makes k positive, and lands on the sign bit.
    const D d;
    const hn::RebindToUnsigned<D> bits;
    const auto distance = hn::BitCast(bits, a) - hn::BitCast(bits, b) +
                          hn::Set(bits, kBias * kExponentBit + kExponentBit / 2);
    const auto minus_near =
        hn::BitCast(d, hn::BitCast(bits, b) + hn::And(distance, hn::Set(bits, 0 - kExponentBit)));
    s = (a + minus_near) / (a - minus_near);
    // Before AVX-512, this is much the quickest way from an integer to a double.
    k = hn::Or(hn::BitCast(d, hn::ShiftRight<52>(distance)), hn::Set(d, 0x1p52)) -
        hn::Set(d, 0x1p52 + kBias);
  }

  hn::Vec<D> k;
  hn::Vec<D> s;
};

// 2 atanh(s) + 1, to about 1e-15.
template <class D>
HWY_INLINE hn::Vec<D> SeriesPlusOne(D d, hn::Vec<D> s) {
  // A Chebyshev fit of 2 atanh(s) / s in powers of s^2, highest first, for s^2 <= 0.0402.
  constexpr double kSeries[] = {0.1741102095614973,  0.18067015227352112, 0.22225406138440015,
                                0.28571383481017104, 0.4000000030322681,  0.666666666659034,
                                2.000000000000003};
  const auto square = s * s;
  auto series = hn::Set(d, kSeries[0]);
  for (size_t i = 1; i < std::size(kSeries); ++i)
    series = hn::MulAdd(series, square, hn::Set(d, kSeries[i]));
  return hn::MulAdd(series, s, hn::Set(d, 1.0));
}

// Lines whose sums lack only their logarithms' series. From loads to sum, a term is so long a chain
// that a processor can hold few at once; in two loops it works on many.
template <class Lanes>
struct UnfinishedLines {
  using V = typename Lanes::V;
  static constexpr size_t kEnough = 64;  // Of lines or of terms.

  // `list` is that of the first line.
  HWY_NOINLINE void Finish(size_t lines, size_t terms, double* rows, const Offset* list) {
    for (size_t t = 0; t < terms; ++t) {
      V& sum = sums[line_of[t]];
      sum = hn::MulAdd(factors[t], SeriesPlusOne(typename Lanes::D(), arguments[t]), sum);
    }
    for (size_t line = 0; line < lines; ++line)
      Lanes::Put(sums[line], rows, list + line * Lanes::kSpan);
  }

  V sums[kEnough];
  V arguments[kEnough + kMostSteps];
  V factors[kEnough + kMostSteps];
  uint32_t line_of[kEnough + kMostSteps];
};

template <class Lanes, class Step>
HWY_NOINLINE void SteerTile(const TermLayout& layout, const Tile tile, Step first,
                            const Steering in, double* rows) {
  using D = typename Lanes::D;
  using V = typename Lanes::V;
  const D d;
  const Offset* owners = layout.owners.data() + tile.line * Lanes::kSpan;
  const Offset* lists = layout.rows.data() + tile.line * Lanes::kSpan;
  const V inverse_total = hn::Set(d, in.inverse_total);
  double* joint = in.joint + tile.term;
  UnfinishedLines<Lanes> unfinished;
  size_t lines = 0;
  size_t terms = 0;
  for (size_t panel = 0; panel < tile.panels; ++panel, first = first.After(tile.steps)) {
    const Offset* const end = first.After(tile.steps).at;
    for (size_t line = 0; line < tile.lines; ++line, owners += Lanes::kSpan) {
      const double* weights = layout.weights.data() + line * kWidth<D>;
      const double* floors = layout.floors.data() + line * kWidth<D>;
      // w y_i; the player has not moved yet, so this is w x_i too.
      const V own = hn::Set(d, in.weight) * Lanes::Fetch(in.plans, owners);
      const V mean = Lanes::Fetch(in.means, owners);
      V joints = hn::Zero(d);
      V powers = hn::Zero(d);
      for (Step step = first; step.at != end; step = step.After(1), joint += kWidth<D>) {
        const V seen = step.Opponents(in.plans);
        const V weight = hn::Load(d, weights + step.entry());
        const V sum = hn::MulAdd(own, step.Opponents(in.played), hn::Load(d, joint));
        const V with_seen = hn::MulAdd(own, seen, sum);
        joints = hn::MulAdd(weight, with_seen, joints);
        // Opponents give many sequences no probability at all, and the same ones round after round.
        if (const V factor = weight * seen; !hn::AllTrue(d, factor == hn::Zero(d))) {
          const V floor = hn::Load(d, floors + step.entry());
          const LogRatio<D> log(hn::MulAdd(with_seen, inverse_total, floor),
                                hn::MulAdd(mean, step.Opponents(in.means), floor));
          powers = hn::MulAdd(factor, log.k, powers);
          unfinished.arguments[terms] = log.s;
          unfinished.factors[terms] = factor;
          unfinished.line_of[terms++] = lines;
        }
        hn::Store(sum, d, joint);
      }
      const V pull = joints * inverse_total / (mean + hn::Set(d, in.floor));
      unfinished.sums[lines++] = hn::MulSub(powers, hn::Set(d, std::numbers::ln2), pull);
      if (std::max(lines, terms) >= unfinished.kEnough) {
        unfinished.Finish(lines, terms, rows, lists);
        lists += lines * Lanes::kSpan;
        lines = terms = 0;
      }
    }
  }
  unfinished.Finish(lines, terms, rows, lists);
}

void SteeringPass(const Part& part, const Steering& in, double* rows) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    ForEachTile<Lanes>(part, [&](const Tile& tile, auto first) HWY_ATTR {
      SteerTile<Lanes>(part.layout->terms[part.player], tile, first, in, rows);
    });
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(SteeringPass);

void SumSteering(Part part, const Steering& steering, double* rows) {
  HWY_DYNAMIC_DISPATCH(SteeringPass)(part, steering, rows);
}

}  // namespace nearnash
#endif
