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
template <class D, class T = hn::TFromD<D>>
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
// which become the strategy. It uses nothing but these members and the operators + - * / < >, so a
// block of another number type serves it too. kActions is 0 for a count known only at run time.
template <class Tag, size_t kActions, class Stored = Row<Tag>>
struct Block {
  using D = Tag;
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  using Temporary =
      std::conditional_t<kActions == 0, Row<D>, Registers<D, kActions + (kActions == 0)>>;

  static HWY_INLINE V Constant(double value) { return hn::Set(D(), static_cast<T>(value)); }
  static HWY_INLINE V Max(V x, V y) { return hn::Max(x, y); }
  static HWY_INLINE V Min(V x, V y) { return hn::Min(x, y); }
  static HWY_INLINE V Positive(V x) { return hn::Max(x, hn::Zero(D())); }
  static HWY_INLINE V MulAdd(V x, V y, V addend) { return hn::MulAdd(x, y, addend); }
  static HWY_INLINE V Sqrt(V x) { return hn::Sqrt(x); }
  static HWY_INLINE V Select(hn::Mask<D> test, V yes, V no) {
    return hn::IfThenElse(test, yes, no);
  }
  static HWY_INLINE V OrZero(hn::Mask<D> test, V yes) { return hn::IfThenElseZero(test, yes); }
  // Of a positive number. Infinity's bits are those of the exponent.
  static HWY_INLINE V PowerOfTwoBelow(V x) { return hn::And(x, Constant(INFINITY)); }
  // 1 / x for a power of 2, by negating its exponent.
  static HWY_INLINE V InversePowerOfTwo(V x) {
    const hn::RebindToSigned<D> bits;
    const auto one = hn::BitCast(bits, Constant(1));
    return hn::BitCast(D(), one + one - hn::BitCast(bits, x));
  }

  HWY_INLINE V Coefficient(size_t k) const { return Constant(coefficients[k]); }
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
    // Up to here, k^2 / 2 vector steps beat sorting by lane.
    constexpr size_t kMostByExchange = 48;
    if constexpr (kActions == 0) {
      if (count > kMostByExchange) return SortByLane(next.data, spare.data, count, used_lanes);
    }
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

  // `spare` has room for one more number for each action.
  static HWY_NOINLINE void SortByLane(const T* from, T* to, size_t actions, size_t lanes) {
    T* sorted = to + actions * kWidth<D>;
    for (size_t lane = 0; lane < lanes; ++lane) {
      for (size_t a = 0; a < actions; ++a) sorted[a] = from[a * kWidth<D> + lane];
      std::sort(sorted, sorted + actions, std::greater<>());
      for (size_t a = 0; a < actions; ++a) to[a * kWidth<D> + lane] = sorted[a];
    }
  }

  // The pass calls this after the rule. With no positive weight, any strategy keeps the regret
  // bound; the papers play uniformly.
  HWY_INLINE void Normalise() {
    const V total = Sum(next);
    const auto positive = total > Constant(0);
    const V scale = OrZero(positive, Constant(1) / total);
    const V uniform = hn::IfThenZeroElse(positive, Constant(1.0 / static_cast<double>(actions())));
    for (size_t a = 0; a < actions(); ++a) strategy.Set(a, MulAdd(next[a], scale, uniform));
  }

  V expected;        // v(I).
  Temporary values;  // v(I, a).
  Temporary next;
  Temporary spare;
  Stored strategy;  // Before the update.
  Stored regrets;
  Stored predictions;
  Row<D, const T> steering;  // The counterfactual values of kernels/steering.cc's weights.
  Coefficients coefficients;
  size_t count;
  size_t used_lanes;
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
