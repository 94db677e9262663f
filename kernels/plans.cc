// Realization plans from strategies, and their weighted sums.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plans.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// kActions is 0 for a count that is known only at run time.
template <class Lanes, size_t kActions, class Sums>
HWY_INLINE void PlanStretch(const TreeLayout& tree, const Stretch& stretch,
                            const double* strategies, double* plans, const Sums& tallies) {
  const typename Lanes::D d;
  const size_t actions = kActions == 0 ? stretch.actions : kActions;
  const Offset* parents = tree.parents.data() + stretch.block * Lanes::kSpan;
  const Offset* const end = parents + stretch.blocks * Lanes::kSpan;
  const double* own_plans = plans + tree.first_sequence;
  for (size_t at = tree.first_sequence + stretch.sequence; parents != end;
       parents += Lanes::kSpan) {
    const auto parent = Lanes::Fetch(own_plans, parents);
    for (size_t a = 0; a < actions; ++a, at += hn::Lanes(d)) {
      const auto before = hn::Load(d, plans + at);
      const auto after = parent * hn::Load(d, strategies + at);
      for (const PlanSum& tally : tallies) {
        const auto sum = hn::MulAdd(hn::Set(d, tally.before), before, hn::Load(d, tally.sums + at));
        hn::Store(hn::MulAdd(hn::Set(d, tally.after), after, sum), d, tally.sums + at);
      }
      hn::Store(after, d, plans + at);
    }
  }
}

template <class Lanes, class Sums>
HWY_NOINLINE void PlanStretches(const Part& part, const double* strategies, double* plans,
                                const Sums& given) {
  const Sums tallies = given;  // A local copy, which no store through a pointer can change.
  const TreeLayout& tree = part.layout->trees[part.player];
  for (size_t s = part.end, begin = part.begin; s-- > begin;) {
    const Stretch& stretch = tree.stretches[s];
    WithActions(stretch.actions, [&](auto actions) HWY_ATTR {
      PlanStretch<Lanes, actions>(tree, stretch, strategies, plans, tallies);
    });
  }
}

// A loop over the sums would double the time of so short a body, so the usual numbers are unrolled.
void PlanPass(const Part& part, const double* strategies, double* plans,
              std::span<const PlanSum> sums) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    const auto run = [&](const auto& tallies)
                         HWY_ATTR { PlanStretches<Lanes>(part, strategies, plans, tallies); };
    if (sums.empty()) return run(std::array<PlanSum, 0>());
    if (sums.size() == 1) return run(std::array{sums[0]});
    if (sums.size() == 2) return run(std::array{sums[0], sums[1]});
    if (sums.size() == 3) return run(std::array{sums[0], sums[1], sums[2]});
    run(sums);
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

void UpdatePlans(const Part& part, const double* strategies, double* plans,
                 std::span<const PlanSum> sums) {
  HWY_DYNAMIC_DISPATCH(PlanPass)(part, strategies, plans, sums);
}

void AddScaled(const Layout& layout, double* out, const double* base, double weight,
               const double* addend, double scale, size_t size) {
  HWY_DYNAMIC_DISPATCH(AddScaledPass)(layout, out, base, weight, addend, scale, size);
}

}  // namespace nearnash
#endif
