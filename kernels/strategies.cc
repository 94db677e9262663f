// The bottom-up pass: counterfactual values, then a learning rule at every infoset.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/strategies.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

// The rules' headers have no include guards: they are read here alone, once for each target.
#include "kernels/rules/dcfr-inl.h"
#include "kernels/rules/dprm_plus-inl.h"
#include "kernels/rules/ir_prm_plus-inl.h"
#include "kernels/rules/rm-inl.h"
#include "kernels/rules/rm_plus-inl.h"
#include "kernels/rules/smooth_prm_plus-inl.h"
#include "kernels/rules/stable_prm_plus-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct NoRule {};

template <class First, class Second>
struct Then {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    First::Apply(block);
    Second::Apply(block);
  }
};

struct Climb {
  const TreeLayout* tree;

  Learning learning;
  double* rows;
  Tallies values;
};

// Temporaries for a block with many actions. They grow only when a thread meets a wider infoset.
HWY_NOINLINE double* Scratch(size_t size) {
  thread_local Vectors scratch;
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

// With no positive weight, any strategy keeps the regret bound; the papers play uniformly.
template <class B>
HWY_INLINE void Normalise(B& block) {
  const auto total = block.Sum(block.next);
  const auto positive = total > B::Constant(0);
  const auto scale = B::Constant(1) / total;
  const auto uniform = B::Constant(1.0 / static_cast<double>(block.actions()));
  for (size_t a = 0; a < block.actions(); ++a) {
    block.strategy.Set(a, hn::IfThenElse(positive, block.next[a] * scale, uniform));
  }
}

template <class R, class Lanes, size_t kActions>
HWY_INLINE void ClimbStretch(const Climb& climb, const Stretch stretch) {
  using D = typename Lanes::D;
  constexpr size_t kSpan = Lanes::kSpan;
  const TreeLayout& tree = *climb.tree;
  const Offset* parents = tree.parents.data() + stretch.block * kSpan;
  const double* copies = tree.copies.data() + stretch.block * kSpan;
  const size_t first_value = tree.first_infoset + stretch.block * kWidth<D>;
  const size_t first = tree.first_sequence + stretch.sequence;

  Block<D, kActions> block;
  block.step = climb.learning.step;
  block.count = stretch.actions;
  const size_t length = block.actions() * kWidth<D>;
  if constexpr (kActions == 0) {
    block.next.data = Scratch(2 * length + block.count);
    block.spare.data = block.next.data + length;
  }
  for (size_t b = 0; b * kSpan < stretch.infosets; ++b) {
    block.used_lanes = kSpan == 1 ? kWidth<D> : std::min(kSpan, stretch.infosets - b * kSpan);
    block.strategy.data = climb.learning.strategies + first + b * length;
    const Row<D> values{climb.rows + stretch.sequence + b * length};
    if constexpr (kActions == 0) {
      block.values = values;
    } else {
      for (size_t a = 0; a < kActions; ++a) block.values.Set(a, values[a]);
    }
    block.expected = block.Dot(block.strategy, block.values);
    if (!stretch.top) {
      Lanes::AddEach(block.expected, copies + b * kSpan, climb.rows, parents + b * kSpan,
                     block.used_lanes);
    }
    if constexpr (!std::is_same_v<R, NoRule>) {
      block.regrets.data = climb.learning.regrets + first + b * length;
      block.predictions.data = climb.learning.predictions + first + b * length;
      block.steering.data = climb.learning.steering + stretch.sequence + b * length;
      R::Apply(block);
      Normalise(block);
    }
    AddTo(D(), climb.values, first_value + b * kWidth<D>, block.expected);
  }
}

template <class R, class Lanes>
HWY_NOINLINE void ClimbStretches(const Climb& shared, size_t begin, size_t end) {
  const Climb climb = shared;  // A local copy, which no store through a pointer can change.
  for (size_t s = begin; s < end; ++s) {
    const Stretch stretch = climb.tree->stretches[s];
    if (stretch.actions == 2) {
      ClimbStretch<R, Lanes, 2>(climb, stretch);
    } else if (stretch.actions == 3) {
      ClimbStretch<R, Lanes, 3>(climb, stretch);
    } else {
      ClimbStretch<R, Lanes, 0>(climb, stretch);
    }
  }
}

using ClimbFunction = void (*)(const Climb&, size_t, size_t);

template <class Lanes>
ClimbFunction Choose(Rule rule, Phase phase) {
  if (phase == Phase::kEvaluate) return ClimbStretches<NoRule, Lanes>;
  const bool learns = phase == Phase::kLearn;
  switch (rule) {
    case Rule::kRm:
      return ClimbStretches<Rm, Lanes>;
    case Rule::kRmPlus:
      return ClimbStretches<RmPlus, Lanes>;
    case Rule::kPcfrPlus:
      return ClimbStretches<PcfrPlus, Lanes>;
    case Rule::kDprmPlus:
      return ClimbStretches<DprmPlus, Lanes>;
    case Rule::kDcfr:
      return ClimbStretches<Dcfr, Lanes>;
    case Rule::kDcfrPlus:
      return ClimbStretches<DcfrPlus, Lanes>;
    case Rule::kPdcfrPlus:
      return ClimbStretches<PdcfrPlus, Lanes>;
    case Rule::kSmoothPrmPlus:
      return ClimbStretches<Then<SmoothLearn, SmoothLookAhead>, Lanes>;
    case Rule::kStablePrmPlus:
      return ClimbStretches<StablePrmPlus, Lanes>;
    case Rule::kExRmPlus:
      return learns ? &ClimbStretches<SmoothLearn, Lanes> : &ClimbStretches<SmoothLookAhead, Lanes>;
    case Rule::kIrPrmPlus:
      return ClimbStretches<Then<IrLearn, IrLookAhead>, Lanes>;
    case Rule::kIregPrmPlus:
      return learns ? &ClimbStretches<IrLearn, Lanes> : &ClimbStretches<IrLookAhead, Lanes>;
  }
  return nullptr;
}

void StrategyPass(const Part& part, Phase phase, const Learning& learning, double* rows,
                  Tallies values) {
  const Climb climb{&part.layout->trees[part.player], learning, rows, values};
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    Choose<Lanes>(learning.rule, phase)(climb, part.begin, part.end);
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(StrategyPass);

void UpdateStrategies(Part part, Phase phase, const Learning& learning, double* rows,
                      Tallies values) {
  HWY_DYNAMIC_DISPATCH(StrategyPass)(part, phase, learning, rows, values);
}

}  // namespace nearnash
#endif
