// Realization plans from strategies, and their weighted sums.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plans.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include <algorithm>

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

template <class D>
HWY_NOINLINE void TallyStretch(D d, const TreeLayout& tree, const Stretch stretch,
                               const double* plans, WeightedSums tallies) {
  const size_t first = tree.first_sequence + stretch.sequence;
  const size_t end = first + size_t{stretch.blocks} * stretch.actions * hn::Lanes(d);
  for (const WeightedSum tally : tallies) {
#pragma GCC unroll 4
    for (size_t at = first; at < end; at += hn::Lanes(d))
      AddTo(d, std::array{tally}, at, hn::Load(d, plans + at));
  }
}

// The first kBefore and kAfter tallies are made along with the plans. A loop over any others would
// double the time of so short a body, so they get loops of their own.
template <class Lanes, size_t kBefore, size_t kAfter>
HWY_NOINLINE void PlanStretches(const Part& part, const double* strategies, double* plans,
                                WeightedSums all_before, WeightedSums all_after) {
  const TreeLayout& tree = part.layout->trees[part.player];
  std::array<WeightedSum, kBefore> before;
  std::array<WeightedSum, kAfter> after;
  std::ranges::copy(all_before.first(kBefore), before.begin());
  std::ranges::copy(all_after.first(kAfter), after.begin());
  const bool others = all_before.size() > kBefore || all_after.size() > kAfter;
  for (size_t s = part.end; s-- > part.begin;) {
    const Stretch stretch = tree.stretches[s];
    if (HWY_UNLIKELY(others))
      TallyStretch(typename Lanes::D(), tree, stretch, plans, all_before.subspan(kBefore));
    if (stretch.actions == 2) {
      PlanStretch<Lanes, 2>(tree, stretch, strategies, plans, before, after);
    } else if (stretch.actions == 3) {
      PlanStretch<Lanes, 3>(tree, stretch, strategies, plans, before, after);
    } else {
      PlanStretch<Lanes, 0>(tree, stretch, strategies, plans, before, after);
    }
    if (HWY_UNLIKELY(others))
      TallyStretch(typename Lanes::D(), tree, stretch, plans, all_after.subspan(kAfter));
  }
}

void PlanPass(const Part& part, const double* strategies, double* plans, WeightedSums before,
              WeightedSums after) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    if (before.empty()) return PlanStretches<Lanes, 0, 0>(part, strategies, plans, before, after);
    if (after.empty()) return PlanStretches<Lanes, 1, 0>(part, strategies, plans, before, after);
    PlanStretches<Lanes, 1, 1>(part, strategies, plans, before, after);
  });
}

void AddScaledPass(const Layout& layout, double* out, const double* base, double weight,
                   const double* addend, double scale, size_t size) {
  WithLanes(layout, [=]<class Lanes>(Lanes) HWY_ATTR {
    const typename Lanes::D d;
#pragma GCC unroll 4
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
