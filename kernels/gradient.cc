// The gradient, and the sums by terminal that some certificates need.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gradient.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

template <class Lanes, bool kTallies>
struct GradientSum {
  using Row = typename Lanes::V;

  HWY_INLINE Row Open(const Offset* /*owners*/) const { return hn::Zero(typename Lanes::D()); }
  template <class S>
  HWY_INLINE void Add(Row& row, const S& slot) const {
    const auto product = slot.Opponents(plans);
    row = hn::MulAdd(slot.Coefficient(payoffs), product, row);
    if constexpr (kTallies) AddTo(typename Lanes::D(), products, slot.term, product);
  }
  HWY_INLINE void Close(Row row, const Offset* at) const { Lanes::Put(row, rows, at); }

  const double* payoffs;
  const double* plans;
  double* rows;
  WeightedSums products;
};

template <class Lanes>
struct JointSum {
  using Row = typename Lanes::V;

  HWY_INLINE Row Open(const Offset* owners) const { return Lanes::Fetch(plans, owners); }
  template <class S>
  HWY_INLINE void Add(Row own, const S& slot) const {
    AddTo(typename Lanes::D(), joint, slot.term, own * slot.Opponents(plans));
  }
  HWY_INLINE void Close(Row /*own*/, const Offset* /*at*/) const {}

  const double* plans;
  WeightedSums joint;
};

void GradientPass(const Part& part, const double* plans, double* rows, WeightedSums products) {
  const double* payoffs = part.layout->terms[part.player].payoffs.data();
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    if (products.empty())
      return SumTiles<Lanes>(part, GradientSum<Lanes, false>{payoffs, plans, rows});
    SumTiles<Lanes>(part, GradientSum<Lanes, true>{payoffs, plans, rows, products});
  });
}

void JointPass(const Part& part, const double* plans, WeightedSums joint) {
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    SumTiles<Lanes>(part, JointSum<Lanes>{plans, joint});
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(GradientPass);
HWY_EXPORT(JointPass);

void SumGradient(Part part, const double* plans, double* rows, WeightedSums products) {
  HWY_DYNAMIC_DISPATCH(GradientPass)(part, plans, rows, products);
}

void TallyJoint(Part part, const double* plans, WeightedSums joint) {
  HWY_DYNAMIC_DISPATCH(JointPass)(part, plans, joint);
}

void AddCarries(const Layout& layout, size_t player, double* rows) {
  for (const Carry carry : layout.terms[player].carries) {
    for (size_t run = 0; run < layout.runs(); ++run) rows[carry.to + run] += rows[carry.from + run];
  }
}

}  // namespace nearnash
#endif
