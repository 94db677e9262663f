// Moving data between arrays and lanes: all that differs between the spreads.
#if defined(NEARNASH_KERNELS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_LANES_INL_H
#undef NEARNASH_KERNELS_LANES_INL_H
#else
#define NEARNASH_KERNELS_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstring>

#include "kernels/passes.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<double>;
using Narrow = hn::CappedTag<double, 1>;

template <class D>
inline constexpr size_t kWidth = hn::MaxLanes(D());

template <class D, class AnySums>
HWY_INLINE void AddTo(D d, const AnySums& tallies, size_t at, hn::Vec<D> v) {
  for (const WeightedSum& tally : tallies) {
    double* sum = tally.sums + at;
    hn::Store(hn::MulAdd(hn::Set(d, tally.weight), v, hn::Load(d, sum)), d, sum);
  }
}

// Reads two offsets with one load. Sparse sums are bound by loads, and half of those are offsets.
HWY_INLINE std::array<Offset, 2> TwoOffsets(const Offset* at) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t both = 0;
  std::memcpy(&both, at, sizeof both);
  asm("" : "+r"(both));  // Keeps the compiler from splitting the load again.
  return {static_cast<Offset>(both), static_cast<Offset>(both >> 32)};
}

// Built from single loads: gather instructions are slower than that on AMD processors, and on Intel
// ones with the Downfall microcode.
template <class D>
HWY_INLINE hn::Vec<D> Gather(D d, const double* base, const Offset* at) {
  if constexpr (kWidth<D> == 1) {
    return hn::Load(d, base + at[0]);
  } else if constexpr (kWidth<D> == 2) {
    const auto [lower, upper] = TwoOffsets(at);
    return Combine(d, hn::Load(hn::Half<D>(), base + upper), hn::Load(hn::Half<D>(), base + lower));
  } else {
    const hn::Half<D> half;
    const auto lower = Gather(half, base, at);
    const auto upper = Gather(half, base, at + kWidth<D> / 2);
    return Combine(d, upper, lower);
  }
}

// Each offset names a whole vector.
template <class Tag>
struct WholeVectors {
  using D = Tag;
  using V = hn::Vec<D>;
  static constexpr size_t kSpan = 1;

  static HWY_INLINE V Fetch(const double* base, const Offset* at) {
    return hn::Load(D(), base + *at);
  }
  static HWY_INLINE void Put(V v, double* base, const Offset* at) { hn::Store(v, D(), base + *at); }
  // Adds v times the factors to the places, of which the first `used` are real.
  static HWY_INLINE void AddEach(V v, const double* factors, double* base, const Offset* at,
                                 size_t /*used*/) {
    Put(Fetch(base, at) + v * hn::Set(D(), *factors), base, at);
  }
};

// Each offset names one lane.
struct SingleLanes {
  using D = Wide;
  using V = hn::Vec<D>;
  static constexpr size_t kSpan = kWidth<D>;

  static HWY_INLINE V Fetch(const double* base, const Offset* at) { return Gather(D(), base, at); }
  static HWY_INLINE void Put(V v, double* base, const Offset* at) {
    HWY_ALIGN double lanes[kSpan];
    hn::Store(v, D(), lanes);
    for (size_t lane = 0; lane < kSpan; ++lane) base[at[lane]] = lanes[lane];
  }
  // Lanes may name one place, so they add in turn, as whole vectors do.
  static HWY_INLINE void AddEach(V v, const double* factors, double* base, const Offset* at,
                                 size_t used) {
    HWY_ALIGN double lanes[kSpan];
    hn::Store(v * hn::Load(D(), factors), D(), lanes);
    for (size_t lane = 0; lane < used; ++lane) base[at[lane]] += lanes[lane];
  }
};

// Calls body(lanes) with the one of the types above that fits the layout.
template <class Body>
HWY_INLINE void WithLanes(const Layout& layout, const Body& body) {
  if constexpr (kWidth < Wide >> 1) {
    if (layout.spread == Spread::kRuns) return body(WholeVectors<Wide>());
    if (layout.spread == Spread::kInfosets) return body(SingleLanes());
  }
  body(WholeVectors<Narrow>());
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
