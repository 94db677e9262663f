// The kernels of decisions.h that score.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/holdem/scoring.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/holdem/decisions.h"
#include "kernels/holdem/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

using Doubles = Tag<double>;
constexpr size_t kDoubles = kWidth<Doubles>;

HWY_INLINE hn::Vec<Doubles> Widen(const float* weights) {
  const auto weight = hn::PromoteTo(Doubles(), hn::Load(hn::Rebind<float, Doubles>(), weights));
  return hn::IfThenElseZero(weight > hn::Zero(Doubles()), weight);
}

HWY_INLINE hn::Vec<Doubles> Widen(const uint16_t* weights) {
  const hn::Rebind<int32_t, Doubles> whole;
  return hn::PromoteTo(Doubles(),
                       hn::PromoteTo(whole, hn::Load(hn::Rebind<uint16_t, Doubles>(), weights)));
}

template <class Weight>
void ReadStrategyFrom(Shape shape, const Weight* weights, Rows<double> strategy) {
  const Doubles d;
  const auto uniform = hn::Set(d, 1 / static_cast<double>(shape.actions));
  for (size_t s = 0; s < shape.slots; s += kDoubles) {
    const Weight* first = weights + shape.At(0, s);
    auto total = Widen(first);
    for (size_t a = 1; a < shape.actions; ++a) total = total + Widen(first + a * kBlock);
    const auto positive = total > hn::Zero(d);
    const auto scale = hn::Set(d, 1) / total;
    for (size_t a = 0; a < shape.actions; ++a) {
      hn::Store(hn::IfThenElse(positive, Widen(first + a * kBlock) * scale, uniform), d,
                strategy[a] + s);
    }
  }
}

void ReadAnyStrategy(Shape shape, const std::byte* average, Rows<double> strategy) {
  if (shape.narrow) {
    ReadStrategyFrom(shape, reinterpret_cast<const uint16_t*>(average), strategy);
  } else {
    ReadStrategyFrom(shape, reinterpret_cast<const float*>(average), strategy);
  }
}

void MultiplyAnyRows(Shape shape, const double* reach, Rows<double> strategy) {
  const Doubles d;
  for (size_t a = 0; a < shape.actions; ++a) {
    for (size_t s = 0; s < shape.slots; s += kDoubles) {
      hn::Store(hn::Load(d, strategy[a] + s) * hn::Load(d, reach + s), d, strategy[a] + s);
    }
  }
}

void AddAnyExpected(Shape shape, Rows<double> strategy, Rows<double> actions, double* parent) {
  const Doubles d;
  for (size_t s = 0; s < shape.slots; s += kDoubles) {
    auto sum = hn::Load(d, parent + s);
    for (size_t a = 0; a < shape.actions; ++a) {
      sum = hn::MulAdd(hn::Load(d, strategy[a] + s), Take(d, actions[a] + s), sum);
    }
    hn::Store(sum, d, parent + s);
  }
}

void AddAnyLargest(Shape shape, Rows<double> actions, double* parent) {
  const Doubles d;
  for (size_t s = 0; s < shape.slots; s += kDoubles) {
    auto largest = Take(d, actions[0] + s);
    for (size_t a = 1; a < shape.actions; ++a) largest = hn::Max(largest, Take(d, actions[a] + s));
    AddInto(largest, d, parent + s);
  }
}

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash::holdem {

HWY_EXPORT(ReadAnyStrategy);
HWY_EXPORT(MultiplyAnyRows);
HWY_EXPORT(AddAnyExpected);
HWY_EXPORT(AddAnyLargest);

void ReadStrategy(Shape shape, const std::byte* average, Rows<double> strategy) {
  HWY_DYNAMIC_DISPATCH(ReadAnyStrategy)(shape, average, strategy);
}

void MultiplyRows(Shape shape, const double* reach, Rows<double> strategy) {
  HWY_DYNAMIC_DISPATCH(MultiplyAnyRows)(shape, reach, strategy);
}

void AddExpected(Shape shape, Rows<double> strategy, Rows<double> actions, double* parent) {
  HWY_DYNAMIC_DISPATCH(AddAnyExpected)(shape, strategy, actions, parent);
}

void AddLargest(Shape shape, Rows<double> actions, double* parent) {
  HWY_DYNAMIC_DISPATCH(AddAnyLargest)(shape, actions, parent);
}

}  // namespace nearnash::holdem
#endif
