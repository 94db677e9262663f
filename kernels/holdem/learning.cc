// The kernels of decisions.h that learn.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/holdem/learning.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include <hwy/cache_control.h>

#include <utility>

#include "kernels/holdem/decisions.h"
#include "kernels/holdem/transpose-inl.h"
#include "kernels/rules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

namespace rules = nearnash::HWY_NAMESPACE;
using Floats = Tag<float>;
using FloatVector = hn::Vec<Floats>;
using Halves = hn::Rebind<hwy::float16_t, Floats>;
constexpr size_t kFloats = kWidth<Floats>;

HWY_INLINE FloatVector Splat(float x) { return hn::Set(Floats(), x); }

// Descending reads a player's numbers in order, and learning reads them backwards. Each asks for
// them this many bytes ahead, which is about what memory delivers in the time that it takes to
// answer.
constexpr ptrdiff_t kAhead = 2048;

// In integers, since the address may lie outside the array.
HWY_INLINE void Fetch(const void* numbers, size_t byte, ptrdiff_t ahead) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(numbers) + byte + ahead;
  hwy::Prefetch(reinterpret_cast<const std::byte*>(address));  // NOLINT(performance-no-int-to-ptr)
}

HWY_INLINE FloatVector LoadState(bool narrow, const std::byte* state, size_t at) {
  if (!narrow) return hn::Load(Floats(), reinterpret_cast<const float*>(state) + at);
  return hn::PromoteTo(Floats(),
                       hn::Load(Halves(), reinterpret_cast<const hwy::float16_t*>(state) + at));
}

HWY_INLINE void StoreState(FloatVector v, bool narrow, std::byte* state, size_t at) {
  if (!narrow) return hn::Store(v, Floats(), reinterpret_cast<float*>(state) + at);
  constexpr float kLargestHalf = 65504;  // An infinite regret would never recover.
  hn::Store(hn::DemoteTo(Halves(), hn::Clamp(v, Splat(-kLargestHalf), Splat(kLargestHalf))),
            Halves(), reinterpret_cast<hwy::float16_t*>(state) + at);
}

HWY_INLINE FloatVector LoadWeight(bool narrow, const std::byte* play, size_t at) {
  return hn::Max(LoadState(narrow, play, at), Splat(kLeastWeight));
}

HWY_INLINE void JoinMean(FloatVector v, const Averaging& averaging, float* mean) {
  hn::Store(hn::MulAdd(v, Splat(averaging.add), hn::Load(Floats(), mean) * Splat(averaging.keep)),
            Floats(), mean);
}

HWY_INLINE void JoinMean(FloatVector v, const Averaging& averaging, uint16_t* mean) {
  constexpr float kOne = 65535;
  // Adding this rounds to a whole number and leaves it in the low bits, with no test for overflow.
  constexpr float kRounder = 0x1.8p23F;
  const hn::Rebind<uint16_t, Floats> fixed;
  const hn::RebindToSigned<Floats> whole;
  const auto old = hn::ConvertTo(Floats(), hn::PromoteTo(whole, hn::Load(fixed, mean)));
  const auto added = hn::MulAdd(v, Splat(kOne * averaging.add), Splat(averaging.dither));
  const auto rounded = hn::MulAdd(old, Splat(averaging.keep), added) + Splat(kRounder);
  hn::Store(hn::DemoteTo(fixed, hn::BitCast(whole, rounded) - hn::BitCast(whole, Splat(kRounder))),
            fixed, mean);
}

// kActions is 0 for a count that is known only at run time.
template <size_t kActions, class Mean>
HWY_NOINLINE void DescendWith(Shape shape, const std::byte* play, const float* reach,
                              Rows<float> actions, Mean* average, Averaging averaging) {
  constexpr bool kNarrow = std::is_same_v<Mean, uint16_t>;
  if (kActions != 0) shape.actions = kActions;
  for (size_t s = 0; s < shape.slots; s += kFloats) {
    const size_t first = shape.At(0, s);
    FloatVector weights[kActions + 1];
    FloatVector total = weights[0] = LoadWeight(kNarrow, play, first);
    for (size_t a = 1; a < shape.actions; ++a) {
      total =
          total + (weights[kActions == 0 ? 0 : a] = LoadWeight(kNarrow, play, first + a * kBlock));
    }
    const FloatVector scale = hn::Load(Floats(), reach + s) / total;
    for (size_t a = 0; a < shape.actions; ++a) {
      const size_t at = first + a * kBlock;
      const FloatVector plan = scale * (kActions == 0 ? LoadWeight(kNarrow, play, at) : weights[a]);
      hn::Store(plan, Floats(), actions[a] + s);
      if (a % 2 == 0) Fetch(play, at * sizeof(Mean), kAhead);
      if (average == nullptr) continue;
      if (a % 2 == 0) Fetch(average, at * sizeof(Mean), kAhead);
      JoinMean(plan, averaging, average + at);
    }
  }
}

void DescendAny(Shape shape, const std::byte* play, const float* reach, Rows<float> actions,
                std::byte* average, Averaging averaging) {
  rules::WithActions(shape.actions, [&](auto count) HWY_ATTR {
    if (shape.narrow) {
      DescendWith<count()>(shape, play, reach, actions, reinterpret_cast<uint16_t*>(average),
                           averaging);
    } else {
      DescendWith<count()>(shape, play, reach, actions, reinterpret_cast<float*>(average),
                           averaging);
    }
  });
}

// Temporaries for a block with many actions. They grow only when a thread meets a wider decision.
HWY_NOINLINE float* BlockScratch(size_t size) {
  thread_local std::vector<float, CacheLineAllocator<float>> scratch;
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

// What is kept, and how wide, is left to branches that always go one way. Templates for each case
// would multiply the time to compile every rule.
template <class R, bool kLookingAhead, size_t kActions>
HWY_NOINLINE HWY_FLATTEN void LearnWith(Shape shape, const Lesson& shared, Rows<float> actions,
                                        float* parent) {
  const Lesson lesson = shared;  // A local copy, which no store through a pointer can change.
  rules::Block<Floats, kActions, typename rules::Block<Floats, kActions>::Temporary> block;
  block.steering.data = parent;  // A rule that reads it is compiled here too, but is never run.
  for (size_t k = 0; k < block.coefficients.size(); ++k)
    block.coefficients[k] = lesson.coefficients[k];
  block.count = shape.actions;
  block.used_lanes = kFloats;
  if constexpr (kActions == 0) {
    const auto rows = {&block.values,  &block.next,        &block.strategy,
                       &block.regrets, &block.predictions, &block.spare};
    float* next = BlockScratch((rows.size() + 1) * shape.actions * kFloats);
    for (auto* row : rows) row->data = std::exchange(next, next + shape.actions * kFloats);
  } else {
    shape.actions = kActions;
  }
  const bool narrow = shape.narrow;
  std::byte* const predictions =
      lesson.rule->states > 1 ? lesson.states + lesson.state_stride : nullptr;
  for (size_t s = shape.slots; s > 0;) {
    s -= kFloats;
    const size_t first = shape.At(0, s);
    for (size_t a = 0; a < shape.actions; ++a) {
      const size_t at = first + a * kBlock;
      if (a % 2 == 0)
        Fetch(lesson.states, at * (narrow ? sizeof(uint16_t) : sizeof(float)), -kAhead);
      block.values.Set(a, Take(Floats(), actions[a] + s));
      block.strategy.Set(a, LoadWeight(narrow, lesson.play, at));
      block.regrets.Set(a, LoadState(narrow, lesson.states, at));
      block.predictions.Set(a,
                            predictions != nullptr ? LoadState(narrow, predictions, at) : Splat(0));
    }
    const FloatVector scale = Splat(1) / block.Sum(block.strategy);
    for (size_t a = 0; a < shape.actions; ++a) block.strategy.Set(a, block.strategy[a] * scale);
    block.expected = block.Dot(block.strategy, block.values);
    AddInto(block.expected, Floats(), parent + s);

    if constexpr (kLookingAhead) {
      R::LookAhead(block);
    } else {
      R::Learn(block);
    }
    for (size_t a = 0; a < shape.actions; ++a) {
      const size_t at = first + a * kBlock;
      StoreState(block.regrets[a], narrow, lesson.states, at);
      if (lesson.next_play != nullptr) StoreState(block.next[a], narrow, lesson.next_play, at);
      if (predictions != nullptr) StoreState(block.predictions[a], narrow, predictions, at);
      if (lesson.mean_regrets != nullptr)
        JoinMean(block.Regret(a), lesson.averaging, lesson.mean_regrets + at);
    }
  }
}

void LearnAny(Shape shape, const Lesson& lesson, Rows<float> actions, float* parent) {
  rules::WithRule(lesson.rule->kernel, [&]<class R>(R) HWY_ATTR {
    rules::WithActions(shape.actions, [&](auto count) HWY_ATTR {
      if constexpr (rules::LooksAhead<R>) {
        if (lesson.looking_ahead)
          return LearnWith<R, true, count()>(shape, lesson, actions, parent);
      }
      LearnWith<R, false, count()>(shape, lesson, actions, parent);
    });
  });
}

void ReadAnyState(Shape shape, const std::byte* state, float* numbers) {
  for (size_t at = 0; at < shape.size(); at += kFloats) {
    hn::StoreU(LoadState(shape.narrow, state, at), Floats(), numbers + at);
  }
}

void WriteAnyState(Shape shape, const float* numbers, std::byte* state) {
  for (size_t at = 0; at < shape.size(); at += kFloats) {
    StoreState(hn::LoadU(Floats(), numbers + at), shape.narrow, state, at);
  }
}

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash::holdem {

HWY_EXPORT(DescendAny);
HWY_EXPORT(LearnAny);
HWY_EXPORT(ReadAnyState);
HWY_EXPORT(WriteAnyState);

void Descend(Shape shape, const std::byte* play, const float* reach, Rows<float> actions,
             std::byte* average, Averaging averaging) {
  HWY_DYNAMIC_DISPATCH(DescendAny)(shape, play, reach, actions, average, averaging);
}

void Learn(Shape shape, const Lesson& lesson, Rows<float> actions, float* parent) {
  HWY_DYNAMIC_DISPATCH(LearnAny)(shape, lesson, actions, parent);
}

void ReadState(Shape shape, const std::byte* state, float* numbers) {
  HWY_DYNAMIC_DISPATCH(ReadAnyState)(shape, state, numbers);
}

void WriteState(Shape shape, const float* numbers, std::byte* state) {
  HWY_DYNAMIC_DISPATCH(WriteAnyState)(shape, numbers, state);
}

}  // namespace nearnash::holdem
#endif
