// The steering term of DPRM+ (Li and Huang, 2026): the gradient of the KL divergence between the
// average joint play p and the product q of the average plans. With the profile y that player i
// sees added once more to the sums J and m, terminal z weighs
//
//   c prod_{j != i} y_j (log((p + e) / (q + e)) + 1) - p (W + w) / (m_i + e).
//
// The last divisor is the same along a row, so it is applied once, to the row's sum. Both p and q
// hold the chance reach, so e is divided by that instead. The logarithms are taken only where the
// opponents' probability is not 0.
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

// A line whose logarithms are being summed.
template <class D>
struct OpenLine {
  hn::Vec<D> own;  // w y_i; the player has not moved yet, so this is w x_i too.
  hn::Vec<D> mean;
  hn::Vec<D> logs;  // To base 2.
  hn::Vec<D> rest;  // Of its sum.
};

// What the logarithms need besides their step.
struct LogTables {
  const double* weights;
  const double* floors;
  double inverse_total;
};

// One step of a few such lines.
template <class D>
struct OpenStep {
  HWY_INLINE LogRatio<D> Begin(const LogTables& in, size_t k) const {
    const D d;
    const auto floor = hn::Load(d, in.floors + entry + k * kWidth<D>);
    const auto more = hn::MulAdd(lines[k].own, seen, hn::Load(d, joint + k * kWidth<D>));
    LogRatio<D> log;
    log.Begin(hn::MulAdd(more, hn::Set(d, in.inverse_total), floor),
              hn::MulAdd(lines[k].mean, mean, floor));
    return log;
  }
  HWY_INLINE void End(const LogTables& in, size_t k, LogRatio<D> log) const {
    const auto factor = hn::Load(D(), in.weights + entry + k * kWidth<D>) * seen;
    lines[k].logs = hn::MulAdd(factor, log.End(), lines[k].logs);
  }

  hn::Vec<D> seen;  // These two are products over the opponents.
  hn::Vec<D> mean;
  OpenLine<D>* lines;
  const double* joint;
  size_t entry;
};

// With 16 registers, the steps wait for a loop that does nothing but logarithms. AVX-512 has room
// for both jobs at once, and storing its vectors costs twice as much.
constexpr bool kLogsWait = kWidth<Wide> < 8;
// Lines or steps, but for the steps of the last lines. So many stay in the nearest cache.
constexpr size_t kMostOpen = 48;

// From loads to sum, a logarithm is so long a chain that a processor can hold few at once. So each
// is begun well before it ends, which also keeps the divider busy beside the series.
template <size_t kLines, class D>
HWY_NOINLINE void TakeLogs(const LogTables in, const OpenStep<D>* steps, size_t count) {
  constexpr size_t kLead = 6 / kLines;  // In steps. Six logarithms outlast a division.
  constexpr size_t kRing = 8;           // A power of 2 above that.
  LogRatio<D> ring[kRing][kLines];
  const auto begin = [&](size_t s) HWY_ATTR {
    const OpenStep<D> step = steps[s];
    for (size_t k = 0; k < kLines; ++k) ring[s % kRing][k] = step.Begin(in, k);
  };
  for (size_t s = 0; s < std::min(kLead, count); ++s) begin(s);
  for (size_t s = 0; s < count; ++s) {
    if (HWY_LIKELY(s + kLead < count)) begin(s + kLead);
    const OpenStep<D> step = steps[s];
    for (size_t k = 0; k < kLines; ++k) step.End(in, k, ring[s % kRing][k]);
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

// Adds the round to J, opens the lines, and calls visit(step) for each step that needs logarithms.
template <class Lanes, size_t kLines, class Step, class Visit, class D = typename Lanes::D>
HWY_INLINE void OpenLines(const Steering& in, const double* weights, LinePlaces at, Step step,
                          Step end, OpenLine<D>* lines, const Visit& visit) {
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
    lines[k].logs = joints[k] = reaches[k] = hn::Zero(d);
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
    visit(OpenStep<D>{seen, OpponentsMean(d, in, step), lines, terms, entry});
  }
  for (size_t k = 0; k < kLines; ++k) {
    const V factor = inverse_total / (hn::Set(d, -in.floor) - lines[k].mean);
    lines[k].rest = hn::MulAdd(hn::MulAdd(own[k], reaches[k], joints[k]), factor, reaches[k]);
  }
}

// Works on kLines lines of a panel at a time.
template <class Lanes, size_t kLines, class Step>
HWY_NOINLINE void SteerTile(const TermLayout& layout, const Tile& tile, Step first,
                            const Steering& shared, double* rows) {
  using D = typename Lanes::D;
  const Steering in = shared;  // A local copy, which no store through a pointer can change.
  const LogTables tables{layout.weights.data(), layout.floors.data(), in.inverse_total};
  const size_t length = tile.steps;
  thread_local std::vector<OpenStep<D>, CacheLineAllocator<OpenStep<D>>> room;
  if (kLogsWait) room.resize(std::max(room.size(), kMostOpen + length));
  OpenStep<D>* const steps = room.data();
  OpenLine<D> lines[kLogsWait ? kMostOpen + kLines : kLines];
  const Offset* list = layout.rows.data() + tile.line * Lanes::kSpan;
  LinePlaces at{.owners = layout.owners.data() + tile.line * Lanes::kSpan,
                .joint = in.joint + tile.term,
                .stride = tile.lines * kWidth<D>};
  for (size_t left = size_t{tile.panels} * tile.lines; left > 0;) {
    OpenStep<D>* open = steps;
    const auto visit = [&](const OpenStep<D>& step) HWY_ATTR {
      if constexpr (kLogsWait) {
        *open++ = step;
      } else {
        LogRatio<D> logs[kLines];
        for (size_t k = 0; k < kLines; ++k) logs[k] = step.Begin(tables, k);
        for (size_t k = 0; k < kLines; ++k) step.End(tables, k, logs[k]);
      }
    };
    size_t opened = 0;
    do {
      const Step end = first.After(length);
      OpenLines<Lanes, kLines>(in, tables.weights, at, first, end, lines + opened, visit);
      opened += kLines;
      at.owners += kLines * Lanes::kSpan;
      at.offset += kLines * kWidth<D>;
      if (at.offset < at.stride) continue;
      at.joint += at.stride * length;
      at.offset = 0;
      first = end;
    } while (kLogsWait && opened < std::min(left, kMostOpen) && open < steps + kMostOpen);
    if constexpr (kLogsWait) TakeLogs<kLines>(tables, steps, open - steps);
    for (size_t k = 0; k < opened; ++k, list += Lanes::kSpan) {
      const auto sum = hn::MulAdd(lines[k].logs, hn::Set(D(), std::numbers::ln2), lines[k].rest);
      Lanes::Put(sum, rows, list);
    }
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
