#include "kernels/holdem/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/holdem/rows.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/holdem/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

template <class T>
struct DealingKernels {
  using D = Tag<T>;
  static constexpr size_t kLanes = kWidth<D>;

  // Lanes past the last row repeat it. The values that come back in them are 0.
  static HWY_INLINE std::array<T*, kLanes> Choose(Rows<T> rows, std::span<const uint32_t> chosen) {
    std::array<T*, kLanes> lanes;
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = rows[chosen[std::min(i, chosen.size() - 1)]];
    return lanes;
  }

  static void ToTable(Rows<T> rows, std::span<const uint32_t> chosen, size_t slots, T* table) {
    for (size_t r = 0; r < chosen.size(); r += kLanes, table += kLanes * rows.stride) {
      const auto lanes = Choose(rows, chosen.subspan(r));
      for (size_t s = 0; s < slots; s += kLanes) {
        Square<D> v;
        for (size_t i = 0; i < kLanes; ++i) v[i] = hn::Load(D(), lanes[i] + s);
        Transpose(D(), v);
        for (size_t i = 0; i < kLanes; ++i) hn::Store(v[i], D(), table + (s + i) * kLanes);
      }
    }
  }

  static void AddFromTable(Rows<T> rows, std::span<const uint32_t> chosen, size_t slots, T* table) {
    for (size_t r = 0; r < chosen.size(); r += kLanes, table += kLanes * rows.stride) {
      const auto lanes = Choose(rows, chosen.subspan(r));
      for (size_t s = 0; s < slots; s += kLanes) {
        Square<D> v;
        for (size_t i = 0; i < kLanes; ++i) v[i] = Take(D(), table + (s + i) * kLanes);
        Transpose(D(), v);
        for (size_t i = 0; i < kLanes; ++i) AddInto(v[i], D(), lanes[i] + s);
      }
    }
  }

  static void FromTable(Rows<T> rows, size_t count, std::span<const uint16_t> parents, T* table) {
    for (size_t r = 0; r < count; r += kLanes, table += kLanes * rows.stride) {
      for (size_t s = 0; s < parents.size(); s += kLanes) {
        Square<D> v;
        for (size_t i = 0; i < kLanes; ++i) v[i] = hn::Load(D(), table + parents[s + i] * kLanes);
        Transpose(D(), v);
        for (size_t i = 0; i < kLanes; ++i) hn::Store(v[i], D(), rows[r + i] + s);
      }
    }
  }

  static void AddToTable(Rows<T> rows, size_t count, std::span<const uint16_t> parents,
                         const T* factors, T* table) {
    for (size_t r = 0; r < count; r += kLanes, table += kLanes * rows.stride) {
      for (size_t s = 0; s < parents.size(); s += kLanes) {
        const auto factor = hn::Load(D(), factors + s);
        Square<D> v;
        for (size_t i = 0; i < kLanes; ++i) v[i] = Take(D(), rows[r + i] + s) * factor;
        Transpose(D(), v);
        for (size_t i = 0; i < kLanes; ++i) AddInto(v[i], D(), table + parents[s + i] * kLanes);
      }
    }
  }

  static constexpr Dealing<T> kAll{ToTable, AddFromTable, FromTable, AddToTable};
};

Dealing<float> SingleDealing() { return DealingKernels<float>::kAll; }
Dealing<double> DoubleDealing() { return DealingKernels<double>::kAll; }

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash::holdem {

HWY_EXPORT(SingleDealing);
HWY_EXPORT(DoubleDealing);

template <>
Dealing<float> ChooseDealing() {
  return HWY_DYNAMIC_DISPATCH(SingleDealing)();
}

template <>
Dealing<double> ChooseDealing() {
  return HWY_DYNAMIC_DISPATCH(DoubleDealing)();
}

}  // namespace nearnash::holdem
#endif
