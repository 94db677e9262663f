// The bottom-up pass for a user's rule.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/program.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/program-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// The length of a frame's rows. Half a dozen of them fit in the nearest cache.
constexpr size_t kFrameDoubles = 384;

template <class Lanes, size_t kActions>
HWY_INLINE void InterpretStretch(Interpreter<typename Lanes::D>& interpreter, const Part& part,
                                 const Stretch stretch, const Learning& learning, double* rows,
                                 WeightedSums values) {
  using D = typename Lanes::D;
  using V = typename Lanes::V;
  constexpr size_t kSpan = Lanes::kSpan;
  const TreeLayout& tree = part.layout->trees[part.player];
  const size_t actions = kActions == 0 ? stretch.actions : kActions;
  const size_t length = actions * kWidth<D>;
  const size_t blocks = stretch.blocks;
  const size_t most = std::max<size_t>(kFrameDoubles / length, 1);
  for (size_t first = 0; first < blocks; first += most) {
    const double* copies = tree.copies.data() + (stretch.block + first) * kSpan;
    const size_t own = stretch.sequence + first * length;
    const Frame<double> frame{.actions = actions,
                              .blocks = std::min(most, blocks - first),
                              .action_stride = kWidth<D>,
                              .block_stride = length,
                              .infosets = (blocks - first) * kWidth<D>,
                              .values = rows + own,
                              .strategy = learning.strategies + tree.first_sequence + own,
                              .states = learning.states + tree.first_sequence + own,
                              .state_stride = part.layout->by_sequence,
                              .copies = kSpan > 1 ? copies : nullptr};
    const Offset* parents = tree.parents.data() + (stretch.block + first) * kSpan;
    const size_t first_value = tree.first_infoset + (stretch.block + first) * kWidth<D>;
    interpreter.template Update<kActions>(frame, [=](size_t b, V expected, V passed) HWY_ATTR {
      if (!stretch.top)
        AddUnlessPadding<Lanes>(passed, copies + b * kSpan, rows, parents + b * kSpan);
      AddTo(D(), values, first_value + b * kWidth<D>, expected);
    });
  }
}

template <class Lanes>
HWY_NOINLINE HWY_FLATTEN void InterpretStretches(const Part part, const Learning learning,
                                                 double* rows, WeightedSums values) {
  Interpreter<typename Lanes::D> interpreter(*learning.rule->program, learning.coefficients);
  for (size_t s = part.begin; s < part.end; ++s) {
    const Stretch stretch = part.layout->trees[part.player].stretches[s];
    WithActions(stretch.actions, [&](auto actions) HWY_ATTR {
      InterpretStretch<Lanes, actions>(interpreter, part, stretch, learning, rows, values);
    });
  }
  for (size_t lane = 0; lane < interpreter.faults().size(); ++lane) {
    if (const WeightFaults faults = interpreter.faults()[lane])
      learning.faults[lane / Lanes::kSpan] |= faults;
  }
}

void ProgramPass(const Part& part, const Learning& learning, double* rows, WeightedSums values) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    InterpretStretches<Lanes>(part, learning, rows, values);
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(ProgramPass);

void InterpretRule(const Part& part, const Learning& learning, double* rows, WeightedSums values) {
  HWY_DYNAMIC_DISPATCH(ProgramPass)(part, learning, rows, values);
}

}  // namespace nearnash
#endif
