// The kernel of decisions.h that learns by a rule from text.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/holdem/interpreting.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/holdem/decisions.h"
#include "kernels/holdem/transpose-inl.h"
#include "kernels/program-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

// Hands at a time: few enough that their rows stay in the nearest cache.
constexpr size_t kFrameSlots = 256;

// The frame's arrays lie as [action][slot], so the stored ones are copied in and out.
template <size_t kActions>
HWY_NOINLINE HWY_FLATTEN void InterpretWith(Shape shape, const Lesson lesson, const TextLesson text,
                                            Rows<float> actions, float* parent) {
  using D = Tag<float>;
  using V = hn::Vec<D>;
  constexpr size_t kLanes = kWidth<D>;
  const D d;
  if (kActions != 0) shape.actions = kActions;
  const size_t row = shape.actions * kFrameSlots;
  const size_t states = text.learns ? lesson.rule->states : 0;
  thread_local std::vector<float, CacheLineAllocator<float>> scratch;
  if (scratch.size() < (2 + states) * row) scratch.resize((2 + states) * row);
  float* const values = scratch.data();
  float* const strategy = values + row;
  float* const own_states = strategy + row;
  const auto* play = reinterpret_cast<const float*>(lesson.play);
  nearnash::HWY_NAMESPACE::Interpreter<D> interpreter(*lesson.rule->program, lesson.coefficients);

  for (size_t first = 0; first < shape.slots; first += kFrameSlots) {
    const size_t slots = std::min(kFrameSlots, shape.slots - first);
    const size_t hands = text.hands - std::min(text.hands, first);
    // Calls visit(offset in a stored array, offset in the frame's) for each vector.
    const auto each = [&](const auto& visit) HWY_ATTR {
      for (size_t s = 0; s < slots; s += kLanes) {
        for (size_t a = 0; a < shape.actions; ++a) visit(shape.At(a, first + s), a * slots + s);
      }
    };
    const auto stored_state = [&](size_t k) {
      return reinterpret_cast<float*>(lesson.states + k * lesson.state_stride);
    };

    for (size_t s = 0; s < slots; s += kLanes) {
      const size_t at = shape.At(0, first + s);
      const auto weight = [&](size_t a) HWY_ATTR {
        return hn::Max(hn::Load(d, play + at + a * kBlock), hn::Set(d, kLeastWeight));
      };
      V total = weight(0);
      for (size_t a = 1; a < shape.actions; ++a) total = total + weight(a);
      const V scale = hn::Set(d, 1) / total;
      V expected = hn::Zero(d);
      for (size_t a = 0; a < shape.actions; ++a) {
        const V value = Take(d, actions[a] + first + s);
        hn::Store(value, d, values + a * slots + s);
        hn::Store(weight(a) * scale, d, strategy + a * slots + s);
        expected = hn::MulAdd(weight(a) * scale, value, expected);
      }
      for (size_t a = 0; a < shape.actions && lesson.mean_regrets != nullptr; ++a) {
        float* mean = lesson.mean_regrets + at + a * kBlock;
        const V regret = hn::Load(d, values + a * slots + s) - expected;
        hn::Store(hn::MulAdd(regret, hn::Set(d, lesson.averaging.add),
                             hn::Load(d, mean) * hn::Set(d, lesson.averaging.keep)),
                  d, mean);
      }
      if (!text.learns) AddInto(expected, d, parent + first + s);
    }
    if (!text.learns) continue;

    for (size_t k = 0; k < states; ++k) {
      each([from = stored_state(k), to = own_states + k * row](size_t stored, size_t own)
               HWY_ATTR { hn::Store(hn::Load(D(), from + stored), D(), to + own); });
    }
    interpreter.template Update<kActions>(
        {shape.actions, slots / kLanes, slots, kLanes, hands, values, strategy, own_states, row},
        [&](size_t b, V /*expected*/, V passed) HWY_ATTR {
          // Padding must stay at 0, whatever the rule makes of it.
          const auto real = hn::FirstN(d, std::min(kLanes, hands - std::min(hands, b * kLanes)));
          AddInto(hn::IfThenElseZero(real, passed), d, parent + first + b * kLanes);
        });
    const auto put_back = [&](const float* from, float* to) HWY_ATTR {
      each([=](size_t stored, size_t own)
               HWY_ATTR { hn::Store(hn::Load(D(), from + own), D(), to + stored); });
    };
    for (size_t k = 0; k < states; ++k) put_back(own_states + k * row, stored_state(k));
    put_back(strategy, reinterpret_cast<float*>(lesson.next_play));
  }
  for (const WeightFaults faults : interpreter.faults()) {
    if (faults != 0) *text.faults |= faults;
  }
}

void InterpretAny(Shape shape, const Lesson& lesson, TextLesson text, Rows<float> actions,
                  float* parent) {
  if (shape.actions == 2) return InterpretWith<2>(shape, lesson, text, actions, parent);
  if (shape.actions == 3) return InterpretWith<3>(shape, lesson, text, actions, parent);
  InterpretWith<0>(shape, lesson, text, actions, parent);
}

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash::holdem {

HWY_EXPORT(InterpretAny);

void LearnByText(Shape shape, const Lesson& lesson, TextLesson text, Rows<float> actions,
                 float* parent) {
  HWY_DYNAMIC_DISPATCH(InterpretAny)(shape, lesson, text, actions, parent);
}

}  // namespace nearnash::holdem
#endif
