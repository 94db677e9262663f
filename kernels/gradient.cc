// The gradient, and the sums by terminal that some certificates need.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gradient.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct GradientArguments {
  const TermLayout* terms;
  const double* plans;
  double* rows;
  WeightedSums products;
};

// Tries each number of lines from kLines up, and then of twins, so that the sums are in registers.
template <class Lanes, size_t kLines, size_t kTwins, class Step>
HWY_INLINE void SumPanels(const GradientArguments& in, const Tile& tile, Step step) {
  if constexpr (kTwins == 1 && kLines < kMostLines && Step::kReading != Reading::kGathered) {
    if (tile.lines > kLines) return SumPanels<Lanes, kLines + 1, 1>(in, tile, step);
  }
  if constexpr (kTwins < MostTwins(kLines) && Step::kReading != Reading::kGathered &&
                !Step::kMultiplies) {
    if (tile.twins > kTwins) return SumPanels<Lanes, kLines, 2 * kTwins>(in, tile, step);
  }
  using D = typename Lanes::D;
  using V = typename Lanes::V;
  const double* const payoffs = in.terms->payoffs.data();
  const double* const plans = in.plans;
  double* const rows = in.rows;
  const Offset* list = in.terms->rows.data() + tile.line * Lanes::kSpan;
  const size_t steps = tile.steps;
  size_t tallied = tile.product;
  for (size_t panels = tile.panels; panels > 0; panels -= kTwins) {
    V sums[kTwins * kLines];
    for (V& sum : sums) sum = hn::Zero(D());
    for (const Offset* end = step.After(steps).at; step.at != end; step = step.After(1)) {
      const size_t entry = step.entry();
      V products[kTwins];
      if constexpr (Step::kMultiplies) {
        products[0] = step.Opponents(plans);
        AddTo(D(), in.products, tallied, products[0]);
        tallied += kWidth<D>;
      } else {
        for (size_t twin = 0; twin < kTwins; ++twin)
          products[twin] = step.After(twin * steps).Column(plans, 0);
      }
      for (size_t line = 0; line < kLines; ++line) {
        const V coefficient = hn::Load(D(), payoffs + entry + line * kWidth<D>);
        for (size_t twin = 0, k = line; twin < kTwins; ++twin, k += kLines)
          sums[k] = hn::MulAdd(coefficient, products[twin], sums[k]);
      }
    }
    step = step.After((kTwins - 1) * steps);
    for (size_t k = 0; k < kTwins * kLines; ++k, list += Lanes::kSpan)
      Lanes::Put(sums[k], rows, list);
  }
}

// Compiled apart, each kind of step has all the registers to itself.
template <class Lanes, class Step>
HWY_NOINLINE void SumTile(const GradientArguments& in, const Tile& tile, Step first) {
  SumPanels<Lanes, 1, 1>(in, tile, first);
}

void GradientPass(const Part& part, const double* plans, double* rows, WeightedSums products) {
  const GradientArguments in{&part.layout->terms[part.player], plans, rows, products};
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    ForEachTile<Lanes>(
        part, [&](const Tile& tile, auto first) HWY_ATTR { SumTile<Lanes>(in, tile, first); });
  });
}

void JointPass(const Part& part, const double* plans, WeightedSums joint) {
  const Offset* owners = part.layout->terms[part.player].owners.data();
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    const typename Lanes::D d;
    ForEachTile<Lanes>(part, [&](const Tile& tile, auto step) HWY_ATTR {
      const Offset* lists = owners + tile.line * Lanes::kSpan;
      size_t term = tile.term;
      for (size_t panel = 0; panel < tile.panels; ++panel, lists += tile.lines * Lanes::kSpan) {
        for (size_t s = 0; s < tile.steps; ++s, step = step.After(1)) {
          const auto others = step.Opponents(plans);
          for (size_t line = 0; line < tile.lines; ++line, term += hn::Lanes(d))
            AddTo(d, joint, term, Lanes::Fetch(plans, lists + line * Lanes::kSpan) * others);
        }
      }
    });
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(GradientPass);
HWY_EXPORT(JointPass);

void SumGradient(const Part& part, const double* plans, double* rows, WeightedSums products) {
  HWY_DYNAMIC_DISPATCH(GradientPass)(part, plans, rows, products);
}

void TallyJoint(const Part& part, const double* plans, WeightedSums joint) {
  HWY_DYNAMIC_DISPATCH(JointPass)(part, plans, joint);
}

void AddCarries(const Layout& layout, size_t player, double* rows) {
  for (const Carry carry : layout.terms[player].carries) {
    for (size_t run = 0; run < layout.runs(); ++run) rows[carry.to + run] += rows[carry.from + run];
  }
}

}  // namespace nearnash
#endif
