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
#include <utility>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// log(a / b) + 1, to about 1e-15, in two steps. It is k log 2 + 1 + 2 atanh(s), with
// s = (a - 2^k b) / (a + 2^k b), so one division serves both the ratio and its logarithm.
template <class D>
struct LogRatioPlusOne {
  // Of positive normal numbers. The difference of their bit patterns gives the k for which
  // a / (2^k b) is within 2^±0.59.
  HWY_INLINE void Begin() {
    constexpr uint64_t kExponentBit = uint64_t{1} << 52;
    constexpr uint64_t kBias = 2048;  // It makes k positive, and lands on the sign bit.
    const D d;
    const hn::RebindToUnsigned<D> bits;
    const auto a = a_then_s;
    const auto b = hn::BitCast(bits, b_then_whole);
    const auto distance =
        hn::BitCast(bits, a) - b + hn::Set(bits, kBias * kExponentBit + kExponentBit / 2);
    const auto minus_near = hn::BitCast(d, b + hn::And(distance, hn::Set(bits, 0 - kExponentBit)));
    // Before AVX-512, this is much the quickest way from an integer to a double.
    const auto k = hn::Or(hn::BitCast(d, hn::ShiftRight<52>(distance)), hn::Set(d, 0x1p52)) -
                   hn::Set(d, 0x1p52 + kBias);
    a_then_s = (a + minus_near) / (a - minus_near);
    b_then_whole = hn::MulAdd(k, hn::Set(d, std::numbers::ln2), hn::Set(d, 1.0));
  }

  HWY_INLINE hn::Vec<D> End() const {
    // A Chebyshev fit of 2 atanh(s) / s in powers of s^2, highest first, for s^2 <= 0.0402.
    constexpr double kSeries[] = {0.1741102095614973,  0.18067015227352112, 0.22225406138440015,
                                  0.28571383481017104, 0.4000000030322681,  0.666666666659034,
                                  2.000000000000003};
    const auto square = a_then_s * a_then_s;
    auto series = hn::Set(D(), kSeries[0]);
    for (size_t i = 1; i < std::size(kSeries); ++i)
      series = hn::MulAdd(series, square, hn::Set(D(), kSeries[i]));
    return hn::MulAdd(series, a_then_s, b_then_whole);
  }

  hn::Vec<D> a_then_s;
  hn::Vec<D> b_then_whole;
};

// A logarithm that is yet to be taken, and added to a sum times a factor. From loads to sum, a term
// is so long a chain that a processor can hold few at once; in short steps it works on many.
template <class D>
struct Pending {
  LogRatioPlusOne<D> log;
  hn::Vec<D> factor;
  hn::Vec<D>* sum;
};

// Beginning this many terms ahead keeps the divider busy beside the series.
constexpr ptrdiff_t kLead = 6;
constexpr size_t kMostPending = 48;  // Lines or terms, but for those of the last panel.
constexpr size_t kLinesAtOnce = 3;   // More would not fit in the registers.

template <class D>
HWY_NOINLINE void TakeLogs(Pending<D>* term, Pending<D>* end) {
  for (Pending<D>* early = term; early != term + std::min(kLead, end - term); ++early)
    early->log.Begin();
  for (; term != end; ++term) {
    if (HWY_LIKELY(end - term > kLead)) term[kLead].log.Begin();
    *term->sum = hn::MulAdd(term->factor, term->log.End(), *term->sum);
  }
}

// Some lines of a panel.
struct SteeredLines {
  const Offset* owners;
  const double* weights;
  const double* floors;
  double* joint;
  size_t steps;
  size_t stride;  // From one step to the next in `joint`.
};

// Adds the round to J, and sets `sums` but for the logarithms, which it appends at `pending`.
template <class Lanes, size_t kLines, class Step, class D = typename Lanes::D>
HWY_INLINE Pending<D>* SteerLines(const Steering& in, SteeredLines lines, Step step,
                                  hn::Vec<D>* sums, Pending<D>* pending) {
  using V = hn::Vec<D>;
  const D d;
  const V inverse_total = hn::Set(d, in.inverse_total);
  V own[kLines];  // w y_i; the player has not moved yet, so this is w x_i too.
  V means[kLines];
  V joints[kLines];
  for (size_t k = 0; k < kLines; ++k) {
    own[k] = hn::Set(d, in.weight) * Lanes::Fetch(in.plans, lines.owners + k * Lanes::kSpan);
    means[k] = Lanes::Fetch(in.means, lines.owners + k * Lanes::kSpan);
    joints[k] = hn::Zero(d);
  }
  for (size_t s = 0; s < lines.steps; ++s, step = step.After(1), lines.joint += lines.stride) {
    const V seen = step.Opponents(in.plans);
    const V played = step.Opponents(in.played);
    const V mean = step.Opponents(in.means);
    const size_t entry = step.entry();
    V with_seen[kLines];
    V weights[kLines];
    for (size_t k = 0; k < kLines; ++k) {
      const V joint = hn::MulAdd(own[k], played, hn::Load(d, lines.joint + k * kWidth<D>));
      hn::Store(joint, d, lines.joint + k * kWidth<D>);
      with_seen[k] = hn::MulAdd(own[k], seen, joint);
      weights[k] = hn::Load(d, lines.weights + entry + k * kWidth<D>);
      joints[k] = hn::MulAdd(weights[k], with_seen[k], joints[k]);
    }
    // Opponents give many sequences no probability at all, and the same ones round after round.
    if (hn::AllTrue(d, seen == hn::Zero(d))) continue;
    for (size_t k = 0; k < kLines; ++k) {
      const V floor = hn::Load(d, lines.floors + entry + k * kWidth<D>);
      *pending++ = {
          {hn::MulAdd(with_seen[k], inverse_total, floor), hn::MulAdd(means[k], mean, floor)},
          weights[k] * seen,
          sums + k};
    }
  }
  for (size_t k = 0; k < kLines; ++k)
    sums[k] = joints[k] * inverse_total / (hn::Set(d, -in.floor) - means[k]);
  return pending;
}

template <class Lanes, class Step>
HWY_NOINLINE void SteerTile(const TermLayout& layout, const Tile tile, Step first,
                            const Steering in, double* rows) {
  using D = typename Lanes::D;
  thread_local std::vector<Pending<D>, CacheLineAllocator<Pending<D>>> room;
  room.resize(std::max(room.size(), kMostPending + size_t{tile.lines} * tile.steps));
  Pending<D>* const begin = room.data();
  Pending<D>* pending = begin;
  hn::Vec<D> sums[kMostPending + kMostLines];
  size_t open = 0;
  const Offset* owners = layout.owners.data() + tile.line * Lanes::kSpan;
  const Offset* list = layout.rows.data() + tile.line * Lanes::kSpan;
  double* joint = in.joint + tile.term;
  for (size_t left = tile.panels; left-- > 0; first = first.After(tile.steps)) {
    for (size_t line = 0; line < tile.lines;) {
      const SteeredLines lines{owners,
                               layout.weights.data() + line * kWidth<D>,
                               layout.floors.data() + line * kWidth<D>,
                               joint + line * kWidth<D>,
                               tile.steps,
                               tile.lines * kWidth<D>};
      const size_t count = !Step::kGathers && tile.lines - line >= kLinesAtOnce ? kLinesAtOnce : 1;
      pending = Step::kGathers || count == 1
                    ? SteerLines<Lanes, 1>(in, lines, first, sums + open, pending)
                    : SteerLines<Lanes, kLinesAtOnce>(in, lines, first, sums + open, pending);
      line += count;
      open += count;
      owners += count * Lanes::kSpan;
    }
    joint += size_t{tile.lines} * tile.steps * kWidth<D>;
    if (left > 0 && open < kMostPending && pending < begin + kMostPending) continue;
    TakeLogs(begin, std::exchange(pending, begin));
    for (size_t k = 0; k < open; ++k, list += Lanes::kSpan) Lanes::Put(sums[k], rows, list);
    open = 0;
  }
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
