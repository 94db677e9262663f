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
  bool single_lanes;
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

// Adds a block's values to its parents' rows, one infoset after another in either spread.
template <class D>
HWY_INLINE void AddToParents(D d, hn::Vec<D> value, bool single_lanes, size_t used_lanes,
                             const double* copies, const Offset* parents, double* rows) {
  if (kWidth < D >> 1 && single_lanes) {
    HWY_ALIGN double lanes[kWidth<D>];
    hn::Store(value * hn::Load(d, copies), d, lanes);
    for (size_t lane = 0; lane < used_lanes; ++lane) rows[parents[lane]] += lanes[lane];
  } else {
    hn::Store(hn::Load(d, rows + *parents) + value * hn::Set(d, *copies), d, rows + *parents);
  }
}

template <class R, class D, size_t kActions>
HWY_INLINE void ClimbStretch(const Climb& climb, const Stretch stretch) {
  const size_t span = climb.single_lanes ? kWidth<D> : 1;
  const Offset* parents = climb.tree->parents.data() + stretch.block * span;
  const double* copies = climb.tree->copies.data() + stretch.block * span;
  const size_t first_sequence = climb.tree->first_sequence;
  size_t value_at = climb.tree->first_infoset + stretch.block * kWidth<D>;

  Block<D, kActions> block;
  block.step = climb.learning.step;
  block.count = stretch.actions;
  const size_t length = block.actions() * kWidth<D>;
  if constexpr (kActions == 0) {
    block.next.data = Scratch(2 * length + block.count);
    block.spare.data = block.next.data + length;
  }
  size_t at = stretch.sequence;
  for (size_t infoset = 0; infoset < stretch.infosets; infoset += span, at += length) {
    block.used_lanes = climb.single_lanes ? std::min(span, stretch.infosets - infoset) : kWidth<D>;
    block.strategy.data = climb.learning.strategies + first_sequence + at;
    const Row<D> values{climb.rows + at};
    if constexpr (kActions == 0) {
      block.values = values;
    } else {
      for (size_t a = 0; a < kActions; ++a) block.values.Set(a, values[a]);
    }
    block.expected = block.Dot(block.strategy, block.values);
    AddTo(D(), climb.values, value_at, block.expected);
    value_at += kWidth<D>;
    if (!stretch.top) {
      AddToParents(D(), block.expected, climb.single_lanes, block.used_lanes, copies + infoset,
                   parents + infoset, climb.rows);
    }
    if constexpr (!std::is_same_v<R, NoRule>) {
      block.regrets.data = climb.learning.regrets + first_sequence + at;
      block.predictions.data = climb.learning.predictions + first_sequence + at;
      block.steering.data = climb.learning.steering + at;
      R::Apply(block);
      Normalise(block);
    }
  }
}

template <class R, class D>
HWY_NOINLINE void ClimbStretches(const Climb& shared, size_t begin, size_t end) {
  const Climb climb = shared;  // A local copy, which no store through a pointer can change.
  for (size_t s = begin; s < end; ++s) {
    const Stretch stretch = climb.tree->stretches[s];
    if (stretch.actions == 2) {
      ClimbStretch<R, D, 2>(climb, stretch);
    } else if (stretch.actions == 3) {
      ClimbStretch<R, D, 3>(climb, stretch);
    } else {
      ClimbStretch<R, D, 0>(climb, stretch);
    }
  }
}

using ClimbFunction = void (*)(const Climb&, size_t, size_t);

template <class D>
ClimbFunction Choose(Rule rule, Phase phase) {
  if (phase == Phase::kEvaluate) return ClimbStretches<NoRule, D>;
  const bool learns = phase == Phase::kLearn;
  switch (rule) {
    case Rule::kRm:
      return ClimbStretches<Rm, D>;
    case Rule::kRmPlus:
      return ClimbStretches<RmPlus, D>;
    case Rule::kPcfrPlus:
      return ClimbStretches<PcfrPlus, D>;
    case Rule::kDprmPlus:
      return ClimbStretches<DprmPlus, D>;
    case Rule::kDcfr:
      return ClimbStretches<Dcfr, D>;
    case Rule::kDcfrPlus:
      return ClimbStretches<DcfrPlus, D>;
    case Rule::kPdcfrPlus:
      return ClimbStretches<PdcfrPlus, D>;
    case Rule::kSmoothPrmPlus:
      return ClimbStretches<Then<SmoothLearn, SmoothLookAhead>, D>;
    case Rule::kStablePrmPlus:
      return ClimbStretches<StablePrmPlus, D>;
    case Rule::kExRmPlus:
      return learns ? &ClimbStretches<SmoothLearn, D> : &ClimbStretches<SmoothLookAhead, D>;
    case Rule::kIrPrmPlus:
      return ClimbStretches<Then<IrLearn, IrLookAhead>, D>;
    case Rule::kIregPrmPlus:
      return learns ? &ClimbStretches<IrLearn, D> : &ClimbStretches<IrLookAhead, D>;
  }
  return nullptr;
}

void StrategyPass(const Part& part, Phase phase, const Learning& learning, double* rows,
                  Tallies values) {
  const Layout& layout = *part.layout;
  const Climb climb{&layout.trees[part.player], layout.spread == Spread::kInfosets, learning, rows,
                    values};
  const ClimbFunction function =
      layout.width == 1 ? Choose<Narrow>(learning.rule, phase) : Choose<Wide>(learning.rule, phase);
  function(climb, part.begin, part.end);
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
