// Realization plans from strategies, and their weighted sums.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plans.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// kActions is 0 for a count that is known only at run time.
template <class Lanes, size_t kActions, class Before, class After>
HWY_INLINE void PlanStretch(const TreeLayout& tree, const Stretch stretch, const double* strategies,
                            double* plans, const Before& before, const After& after) {
  const typename Lanes::D d;
  const size_t actions = kActions == 0 ? stretch.actions : kActions;
  const Offset* parents = tree.parents.data() + stretch.block * Lanes::kSpan;
  const double* own_plans = plans + tree.first_sequence;
  size_t at = tree.first_sequence + stretch.sequence;
  for (size_t b = 0; b < stretch.blocks; ++b) {
    const auto parent = Lanes::Fetch(own_plans, parents + b * Lanes::kSpan);
    for (size_t a = 0; a < actions; ++a, at += hn::Lanes(d)) {
      const auto plan = parent * hn::Load(d, strategies + at);
      AddTo(d, before, at, hn::Load(d, plans + at));
      AddTo(d, after, at, plan);
      hn::Store(plan, d, plans + at);
    }
  }
}

template <class Lanes, class Before, class After>
HWY_NOINLINE void PlanStretches(const Part& part, const double* strategies, double* plans,
                                const Before before, const After after) {
  const TreeLayout& tree = part.layout->trees[part.player];
  for (size_t s = part.end; s-- > part.begin;) {
    const Stretch stretch = tree.stretches[s];
    if (stretch.actions == 2) {
      PlanStretch<Lanes, 2>(tree, stretch, strategies, plans, before, after);
    } else if (stretch.actions == 3) {
      PlanStretch<Lanes, 3>(tree, stretch, strategies, plans, before, after);
    } else {
      PlanStretch<Lanes, 0>(tree, stretch, strategies, plans, before, after);
    }
  }
}

// The body is so short that looping over the tallies would double its time, so the usual counts are
// compiled apart.
void PlanPass(const Part& part, const double* strategies, double* plans, WeightedSums before,
              WeightedSums after) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    if (before.size() == 1 && after.empty()) {
      PlanStretches<Lanes>(part, strategies, plans, std::array{before[0]},
                           std::array<WeightedSum, 0>());
    } else if (before.size() == 1 && after.size() == 1) {
      PlanStretches<Lanes>(part, strategies, plans, std::array{before[0]}, std::array{after[0]});
    } else {
      PlanStretches<Lanes>(part, strategies, plans, before, after);
    }
  });
}

void AddScaledPass(const Layout& layout, double* out, const double* base, double weight,
                   const double* addend, double scale, size_t size) {
  WithLanes(layout, [=]<class Lanes>(Lanes) HWY_ATTR {
    const typename Lanes::D d;
    for (size_t at = 0; at < size; at += hn::Lanes(d)) {
      const auto sum =
          hn::MulAdd(hn::Set(d, weight), hn::Load(d, addend + at), hn::Load(d, base + at));
      hn::Store(sum * hn::Set(d, scale), d, out + at);
    }
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(PlanPass);
HWY_EXPORT(AddScaledPass);

void UpdatePlans(Part part, const double* strategies, double* plans, WeightedSums before,
                 WeightedSums after) {
  HWY_DYNAMIC_DISPATCH(PlanPass)(part, strategies, plans, before, after);
}

void AddScaled(const Layout& layout, double* out, const double* base, double weight,
               const double* addend, double scale, size_t size) {
  HWY_DYNAMIC_DISPATCH(AddScaledPass)(layout, out, base, weight, addend, scale, size);
}

}  // namespace nearnash
#endif
