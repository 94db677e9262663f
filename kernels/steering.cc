// The steering term of DPRM+ (Li and Huang, 2026): the gradient of the KL divergence between the
// average joint play p and the product q of the average plans. With the profile y that player i
// sees added once more to the sums J and m, terminal z weighs
//
//   c prod_{j != i} y_j (log((p + e) / (q + e)) + 1) - p (W + w) / (m_i + e).
//
// The last divisor is the same along a row, so it is applied once, to the row's sum.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/steering.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include <iterator>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// log(a / b) + 1 for positive normal numbers, to about 1e-15, with one division for both the ratio
// and the logarithm. The difference of the bit patterns gives the power k of 2 for which a / (2^k
// b) is within 2^±0.59. Then log(a / b) = k log 2 + 2 atanh(s), s = (a - 2^k b) / (a + 2^k b).
template <class D>
HWY_INLINE hn::Vec<D> LogRatioPlusOne(D d, hn::Vec<D> a, hn::Vec<D> b) {
  // A Chebyshev fit of 2 atanh(s) / s in powers of s^2, highest first, for s^2 <= 0.0402.
  constexpr double kSeries[] = {0.1741102095614973,  0.18067015227352112, 0.22225406138440015,
                                0.28571383481017104, 0.4000000030322681,  0.666666666659034,
                                2.000000000000003};
  constexpr double kLog2PerExponentBit = 0.6931471805599453 * 0x1p-52;
  constexpr int64_t kExponentBit = int64_t{1} << 52;

  const hn::RebindToSigned<D> di;
  const auto distance = hn::BitCast(di, a) - hn::BitCast(di, b);
  const auto k = hn::And(distance + hn::Set(di, kExponentBit / 2), hn::Set(di, -kExponentBit));
  const auto near = hn::BitCast(d, hn::BitCast(di, b) + k);
  const auto s = (a - near) / (a + near);
  const auto square = s * s;
  auto series = hn::Set(d, kSeries[0]);
  for (size_t i = 1; i < std::size(kSeries); ++i)
    series = hn::MulAdd(series, square, hn::Set(d, kSeries[i]));
  const auto whole =
      hn::MulAdd(hn::ConvertTo(d, k), hn::Set(d, kLog2PerExponentBit), hn::Set(d, 1.0));
  return hn::MulAdd(series, s, whole);
}

template <class Lanes, bool kSeesPlayed>
struct SteeringSum {
  using D = typename Lanes::D;
  using V = typename Lanes::V;

  struct Row {
    V own;   // w y_i; the player has not moved yet, so this is w x_i too.
    V mean;  // m_i / (W + w).
    V logs;
    V joint;
  };

  HWY_INLINE Row Open(const Offset* owners) const {
    return {hn::Set(D(), in.weight) * Lanes::Fetch(in.plans, owners),
            Lanes::Fetch(in.means, owners), hn::Zero(D()), hn::Zero(D())};
  }

  template <class S>
  HWY_INLINE void Add(Row& row, const S& slot) const {
    const D d;
    const V seen = slot.Opponents(in.plans);
    const V played = kSeesPlayed ? seen : slot.Opponents(in.played);
    const V sum = hn::MulAdd(row.own, played, hn::Load(d, in.joint + slot.term));
    hn::Store(sum, d, in.joint + slot.term);

    const V joint = hn::MulAdd(row.own, seen, sum) * hn::Set(d, in.inverse_total);
    const V reach = slot.Coefficient(reaches);
    const V weight = slot.Coefficient(weights);
    const V e = hn::Set(d, kSteeringEpsilon);
    const V p = hn::MulAdd(reach, joint, e);
    const V q = hn::MulAdd(reach, row.mean * slot.Opponents(in.means), e);
    // Opponents give many sequences no probability at all, and the same ones round after round.
    if (!hn::AllTrue(d, seen == hn::Zero(d))) {
      row.logs = hn::MulAdd(weight * seen, LogRatioPlusOne(d, p, q), row.logs);
    }
    row.joint = hn::MulAdd(weight, joint, row.joint);
  }

  HWY_INLINE void Close(const Row& row, const Offset* at) const {
    Lanes::Put(row.logs - row.joint / (row.mean + hn::Set(D(), in.floor)), rows, at);
  }

  Steering in;
  const double* weights;
  const double* reaches;
  double* rows;
};

void SteeringPass(const Part& part, const Steering& in, double* rows) {
  const double* weights = part.layout->terms[part.player].weights.data();
  const double* reaches = part.layout->terms[part.player].reaches.data();
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    if (in.played == nullptr)
      return SumTiles<Lanes>(part, SteeringSum<Lanes, true>{in, weights, reaches, rows});
    SumTiles<Lanes>(part, SteeringSum<Lanes, false>{in, weights, reaches, rows});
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
