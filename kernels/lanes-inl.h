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
#include <type_traits>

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

// Reads two offsets with one load. Gathering is bound by loads, and half of those are offsets.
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

  // What all the lanes read at one offset.
  static HWY_INLINE V Shared(const double* at) { return hn::Load(D(), at); }
  // Numbers that depend on the games' shape alone, kSpan for each vector.
  static HWY_INLINE V Factors(const double* at) { return hn::Set(D(), *at); }

  static HWY_INLINE V Fetch(const double* base, const Offset* list) { return Shared(base + *list); }
  static HWY_INLINE void Put(V v, double* base, const Offset* list) {
    hn::Store(v, D(), base + *list);
  }
  static HWY_INLINE void Add(V v, double* base, const Offset* list) {
    Put(Fetch(base, list) + v, base, list);
  }
};

// Each offset names one lane.
struct SingleLanes {
  using D = Wide;
  using V = hn::Vec<D>;
  static constexpr size_t kSpan = kWidth<D>;

  static HWY_INLINE V Shared(const double* at) { return hn::Set(D(), *at); }
  static HWY_INLINE V Factors(const double* at) { return hn::Load(D(), at); }

  static HWY_INLINE V Fetch(const double* base, const Offset* list) {
    if (HWY_LIKELY(list[1] == kWholeVector)) return WholeVectors<D>::Fetch(base, list);
    return Gather(D(), base, list);
  }
  static HWY_INLINE void Put(V v, double* base, const Offset* list) {
    if (HWY_LIKELY(list[1] == kWholeVector)) return WholeVectors<D>::Put(v, base, list);
    HWY_ALIGN double lanes[kSpan];
    hn::Store(v, D(), lanes);
    for (size_t lane = 0; lane < kSpan; ++lane) base[list[lane]] = lanes[lane];
  }
  // Lanes may name one place, so they add in turn, as whole vectors do.
  static HWY_INLINE void Add(V v, double* base, const Offset* list) {
    if (HWY_LIKELY(list[1] == kWholeVector)) return WholeVectors<D>::Add(v, base, list);
    HWY_ALIGN double lanes[kSpan];
    hn::Store(v, D(), lanes);
    for (size_t lane = 0; lane < kSpan; ++lane) base[list[lane]] += lanes[lane];
  }
};

// Adds a block's values, times their copies, to its parents. A user's rule may make anything of the
// padding, even NaN.
template <class Lanes>
HWY_INLINE void AddUnlessPadding(typename Lanes::V values, const double* copies, double* rows,
                                 const Offset* parents) {
  const auto factors = Lanes::Factors(copies);
  const auto real = factors > hn::Zero(typename Lanes::D());
  Lanes::Add(hn::IfThenElseZero(real, values * factors), rows, parents);
}

// Calls body(lanes) with the one of the types above that fits the layout.
template <class Body>
HWY_INLINE void WithLanes(const Layout& layout, const Body& body) {
  if constexpr (kWidth < Wide >> 1) {
    if (layout.spread == Spread::kRuns) return body(WholeVectors<Wide>());
    if (layout.spread == Spread::kInfosets) return body(SingleLanes());
  }
  body(WholeVectors<Narrow>());
}

// Calls body(actions), where `actions` is a constant for the commonest counts and otherwise 0.
template <class Body>
HWY_INLINE void WithActions(size_t count, const Body& body) {
  if (count == 2) return body(std::integral_constant<size_t, 2>());
  if (count == 3) return body(std::integral_constant<size_t, 3>());
  if (count == 4) return body(std::integral_constant<size_t, 4>());
  body(std::integral_constant<size_t, 0>());
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
