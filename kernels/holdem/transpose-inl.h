// Turning vectors of hands into vectors of rows, and back.
#if defined(NEARNASH_KERNELS_HOLDEM_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_HOLDEM_TRANSPOSE_INL_H
#undef NEARNASH_KERNELS_HOLDEM_TRANSPOSE_INL_H
#else
#define NEARNASH_KERNELS_HOLDEM_TRANSPOSE_INL_H
#endif

#include "kernels/holdem/rows.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using nearnash::HWY_NAMESPACE::kWidth;

template <class T>
using Tag = hn::CappedTag<T, kBlock * sizeof(float) / sizeof(T)>;

// As many vectors as each has lanes.
template <class D>
using Square = hn::Vec<D>[kWidth<D>];

template <class D>
HWY_INLINE void Transpose(D d, Square<D>& v) {
  constexpr size_t kSide = std::min(kWidth<D>, 16 / sizeof(hn::TFromD<D>));
  // First the squares that lie within 128 bits, where shuffles are cheapest.
  for (size_t i = 0; i < kWidth<D>; i += kSide) {
    if constexpr (kSide == 2) {
      const auto lower = InterleaveLower(d, v[i], v[i + 1]);
      v[i + 1] = InterleaveUpper(d, v[i], v[i + 1]);
      v[i] = lower;
    } else if constexpr (kSide == 4) {
      const auto even_lower = InterleaveLower(d, v[i], v[i + 2]);
      const auto even_upper = InterleaveUpper(d, v[i], v[i + 2]);
      const auto odd_lower = InterleaveLower(d, v[i + 1], v[i + 3]);
      const auto odd_upper = InterleaveUpper(d, v[i + 1], v[i + 3]);
      v[i] = InterleaveLower(d, even_lower, odd_lower);
      v[i + 1] = InterleaveUpper(d, even_lower, odd_lower);
      v[i + 2] = InterleaveLower(d, even_upper, odd_upper);
      v[i + 3] = InterleaveUpper(d, even_upper, odd_upper);
    }
  }
  if constexpr (kSide < kWidth<D>) {
    for (size_t i = 0; i < kSide; ++i) {
      const auto lower = ConcatLowerLower(d, v[i + kSide], v[i]);
      v[i + kSide] = ConcatUpperUpper(d, v[i + kSide], v[i]);
      v[i] = lower;
    }
  }
}

template <class D>
HWY_INLINE void AddInto(hn::Vec<D> v, D d, hn::TFromD<D>* sum) {
  hn::Store(hn::Load(d, sum) + v, d, sum);
}

// Loads a vector and leaves 0 in its place. Values are sums, and this readies them for the next
// use.
template <class D>
HWY_INLINE hn::Vec<D> Take(D d, hn::TFromD<D>* sum) {
  const auto v = hn::Load(d, sum);
  hn::Store(hn::Zero(d), d, sum);
  return v;
}

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
