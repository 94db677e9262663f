// The bottom-up pass: counterfactual values, then a learning rule at every infoset.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/strategies.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/rules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct UpdateArguments {
  const TreeLayout* tree;
  Learning learning;
  size_t second_state;  // Where it starts. A rule that has none still forms addresses there.
  double* rows;
  // There is seldom a second tally, so the first is kept out of the loop over them.
  WeightedSum values;
  WeightedSums more_values;
};

// Temporaries for a block with many actions. They grow only when a thread meets a wider infoset.
HWY_NOINLINE double* Scratch(size_t size) {
  thread_local Vectors scratch;
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

template <class R, Phase kPhase, class Lanes, size_t kActions>
HWY_INLINE void UpdateStretch(const UpdateArguments& in, const Stretch& stretch) {
  using D = typename Lanes::D;
  constexpr size_t kSpan = Lanes::kSpan;
  // After a long chain of operations, the division overlaps better in a loop of its own.
  constexpr bool kApart = HasLongChain<R> && kActions > 0;
  const TreeLayout& tree = *in.tree;
  const Offset* parents = tree.parents.data() + stretch.block * kSpan;
  const double* copies = tree.copies.data() + stretch.block * kSpan;
  const size_t first_value = tree.first_infoset + stretch.block * kWidth<D>;
  const size_t first = tree.first_sequence + stretch.sequence;

  Block<D, kActions> block;
  std::copy_n(in.learning.coefficients, block.coefficients.size(), block.coefficients.begin());
  block.count = stretch.actions;
  const size_t length = block.actions() * kWidth<D>;
  if constexpr (kActions == 0) {
    block.next.data = Scratch(2 * length + block.count);
    block.spare.data = block.next.data + length;
  }
  const size_t blocks = stretch.blocks;
  const size_t sequence = stretch.sequence;
  const bool top = stretch.top;
  for (size_t b = 0; b < blocks; ++b) {
    block.used_lanes = kWidth<D>;
    if constexpr (kActions == 0 && kSpan > 1) {
      while (copies[b * kSpan + block.used_lanes - 1] == 0) --block.used_lanes;
    }
    block.strategy.data = in.learning.strategies + first + b * length;
    const Row<D> values{in.rows + sequence + b * length};
    if constexpr (kActions == 0) {
      block.values = values;
    } else {
      for (size_t a = 0; a < kActions; ++a) block.values.Set(a, values[a]);
    }
    block.expected = block.Dot(block.strategy, block.values);
    if constexpr (ReadsSteering<R>)
      block.steering.data = in.learning.steering + sequence + b * length;
    if constexpr (kPhase == Phase::kEvaluate) {  // It serves a user's rule too.
      if (!top)
        AddUnlessPadding<Lanes>(block.expected, copies + b * kSpan, in.rows, parents + b * kSpan);
    } else if (HWY_LIKELY(!top)) {
      const auto factors = Lanes::Factors(copies + b * kSpan);
      Lanes::Add(block.expected * factors, in.rows, parents + b * kSpan);
      if constexpr (ReadsSteering<R>) {
        Lanes::Add(block.Dot(block.strategy, block.steering) * factors, in.learning.steering,
                   parents + b * kSpan);
      }
    }
    if (HWY_LIKELY(in.values.sums != nullptr))
      AddTo(D(), std::array{in.values}, first_value + b * kWidth<D>, block.expected);
    if (HWY_UNLIKELY(!in.more_values.empty()))
      AddTo(D(), in.more_values, first_value + b * kWidth<D>, block.expected);
    if constexpr (kPhase != Phase::kEvaluate) {
      block.regrets.data = in.learning.states + first + b * length;
      block.predictions.data = block.regrets.data + in.second_state;
      if constexpr (kPhase == Phase::kLearn) R::Learn(block);
      if constexpr (kPhase == Phase::kLookAhead) R::LookAhead(block);
      if constexpr (kApart) {
        for (size_t a = 0; a < kActions; ++a) block.strategy.Set(a, block.next[a]);
      } else {
        block.Normalise();
      }
    }
  }
  for (size_t b = 0; kApart && b < blocks; ++b) {
    block.strategy.data = in.learning.strategies + first + b * length;
    for (size_t a = 0; a < block.actions(); ++a) block.next.Set(a, block.strategy[a]);
    block.Normalise();
  }
}

template <class R, Phase kPhase, class Lanes>
HWY_NOINLINE HWY_FLATTEN void UpdateStretches(const UpdateArguments& shared, const Part& part) {
  const UpdateArguments in = shared;  // A local copy, which no store through a pointer can change.
  for (size_t s = part.begin; s < part.end; ++s) {
    const Stretch& stretch = in.tree->stretches[s];
    WithActions(stretch.actions, [&](auto actions) HWY_ATTR {
      UpdateStretch<R, kPhase, Lanes, actions>(in, stretch);
    });
  }
}

void StrategyPass(const Part& part, Phase phase, const Learning& learning, double* rows,
                  WeightedSums values) {
  const size_t second_state = learning.rule->states > 1 ? part.layout->by_sequence : 0;
  const UpdateArguments in{&part.layout->trees[part.player],
                           learning,
                           second_state,
                           rows,
                           values.empty() ? WeightedSum{} : values[0],
                           values.subspan(values.empty() ? 0 : 1)};
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    if (phase == Phase::kEvaluate) return UpdateStretches<void, Phase::kEvaluate, Lanes>(in, part);
    WithRule(learning.rule->kernel, [&]<class R>(R) HWY_ATTR {
      if constexpr (LooksAhead<R>) {
        if (phase == Phase::kLookAhead)
          return UpdateStretches<R, Phase::kLookAhead, Lanes>(in, part);
      }
      UpdateStretches<R, Phase::kLearn, Lanes>(in, part);
    });
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(StrategyPass);

void UpdateStrategies(const Part& part, Phase phase, const Learning& learning, double* rows,
                      WeightedSums values) {
  HWY_DYNAMIC_DISPATCH(StrategyPass)(part, phase, learning, rows, values);
}

}  // namespace nearnash
#endif
