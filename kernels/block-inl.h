// What a learning rule sees: one infoset in each lane.
#if defined(NEARNASH_KERNELS_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_BLOCK_INL_H
#undef NEARNASH_KERNELS_BLOCK_INL_H
#else
#define NEARNASH_KERNELS_BLOCK_INL_H
#endif

#include <algorithm>
#include <functional>
#include <type_traits>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// One vector for each action, in memory.
template <class D, class T = double>
struct Row {
  HWY_INLINE hn::Vec<D> operator[](size_t a) const { return hn::Load(D(), data + a * kWidth<D>); }
  HWY_INLINE void Set(size_t a, hn::Vec<D> v) const { hn::Store(v, D(), data + a * kWidth<D>); }

  T* data;
};

// The same in registers.
template <class D, size_t kActions>
struct Registers {
  HWY_INLINE hn::Vec<D> operator[](size_t a) const { return data[a]; }
  HWY_INLINE void Set(size_t a, hn::Vec<D> v) { data[a] = v; }

  hn::Vec<D> data[kActions];
};

// A rule reads the counterfactual values, updates its state and sets `next` to nonnegative weights,
// which become the strategy. kActions is 0 for a count that is known only at run time.
template <class Tag, size_t kActions>
struct Block {
  using D = Tag;
  using V = hn::Vec<D>;
  using Temporary =
      std::conditional_t<kActions == 0, Row<D>, Registers<D, kActions + (kActions == 0)>>;

  static HWY_INLINE V Constant(double value) { return hn::Set(D(), value); }
  HWY_INLINE size_t actions() const { return kActions == 0 ? count : kActions; }
  HWY_INLINE V Regret(size_t a) const { return values[a] - expected; }

  template <class R>
  HWY_INLINE V Sum(const R& row) const {
    V sum = row[0];
    for (size_t a = 1; a < actions(); ++a) sum = sum + row[a];
    return sum;
  }

  template <class R>
  HWY_INLINE V Largest(const R& row) const {
    V largest = row[0];
    for (size_t a = 1; a < actions(); ++a) largest = hn::Max(largest, row[a]);
    return largest;
  }

  template <class A, class B>
  HWY_INLINE V Dot(const A& left, const B& right) const {
    V sum = left[0] * right[0];
    for (size_t a = 1; a < actions(); ++a) sum = hn::MulAdd(left[a], right[a], sum);
    return sum;
  }

  // Sets `spare` to each lane of `next` in decreasing order.
  HWY_INLINE void SortNext() {
    constexpr size_t kMostByExchange =
        48;  // Up to here, k^2 / 2 vector steps beat sorting by lane.
    if (actions() > kMostByExchange) return SortNextByLane();
    for (size_t a = 0; a < actions(); ++a) {
      V sinking = next[a];
      for (size_t b = 0; b < a; ++b) {
        const V held = spare[b];
        spare.Set(b, hn::Max(held, sinking));
        sinking = hn::Min(held, sinking);
      }
      spare.Set(a, sinking);
    }
  }

  HWY_INLINE void SortNextByLane() {
    if constexpr (kActions == 0) {
      double* sorted = spare.data + count * kWidth<D>;
      for (size_t lane = 0; lane < used_lanes; ++lane) {
        for (size_t a = 0; a < count; ++a) sorted[a] = next.data[a * kWidth<D> + lane];
        std::sort(sorted, sorted + count, std::greater<>());
        for (size_t a = 0; a < count; ++a) spare.data[a * kWidth<D> + lane] = sorted[a];
      }
    }
  }

  V expected;        // v(I).
  Temporary values;  // v(I, a).
  Temporary next;
  Temporary spare;
  Row<D> strategy;  // Before the update.
  Row<D> regrets;
  Row<D> predictions;
  Row<D, const double> steering;
  Step step;
  size_t count;
  size_t used_lanes;
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
