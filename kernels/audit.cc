// The passes that only a checkpoint needs.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/audit.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// Kahan's sum of term(offset) over a block's vectors. Its error does not grow with their number, so
// the certificates' allowance for rounding need not count actions.
template <class D, class Term>
HWY_INLINE hn::Vec<D> CompensatedSum(D d, size_t length, const Term& term) {
  if (length == 2 * kWidth<D>) return term(0) + term(kWidth<D>);
  auto sum = term(0);
  auto excess = hn::Zero(d);
  for (size_t at = kWidth<D>; at < length; at += kWidth<D>) {
    const auto addend = term(at) - excess;
    const auto next = sum + addend;
    excess = (next - sum) - addend;
    sum = next;
  }
  return sum - excess;
}

template <class D, size_t kActions>
HWY_INLINE void NormaliseStretch(const Stretch stretch, const double* from, double* to) {
  const D d;
  const size_t length = (kActions == 0 ? stretch.actions : kActions) * kWidth<D>;
  const auto uniform = hn::Set(d, 1.0 / stretch.actions);
  for (size_t b = 0; b < stretch.blocks; ++b, from += length, to += length) {
    const auto weight = [=](size_t at) HWY_ATTR { return hn::Load(d, from + at); };
    const auto total = CompensatedSum(d, length, weight);
    for (size_t at = 0; at < length; at += kWidth<D>)
      hn::Store(hn::IfThenElse(total > hn::Zero(d), weight(at) / total, uniform), d, to + at);
  }
}

void NormalisePass(const Part& part, const double* weights, double* strategies) {
  const TreeLayout& tree = part.layout->trees[part.player];
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    for (size_t s = part.begin; s < part.end; ++s) {
      const Stretch stretch = tree.stretches[s];
      const size_t first = tree.first_sequence + stretch.sequence;
      WithActions(stretch.actions, [&](auto actions) HWY_ATTR {
        NormaliseStretch<typename Lanes::D, actions>(stretch, weights + first, strategies + first);
      });
    }
  });
}

template <class Lanes, size_t kActions>
HWY_INLINE void FoldStretch(const TreeLayout& tree, const Stretch stretch, const Fold in) {
  const typename Lanes::D d;
  const size_t length = (kActions == 0 ? stretch.actions : kActions) * hn::Lanes(d);
  const Offset* parents = tree.parents.data() + stretch.block * Lanes::kSpan;
  const double* copies = tree.copies.data() + stretch.block * Lanes::kSpan;
  size_t infoset = tree.first_infoset + stretch.block * hn::Lanes(d);
  size_t first = stretch.sequence;
  for (size_t b = 0; b < stretch.blocks; ++b, first += length, infoset += hn::Lanes(d)) {
    const double* own = in.rows + first;
    auto best = hn::Load(d, own);
    for (size_t at = hn::Lanes(d); at < length; at += hn::Lanes(d))
      best = hn::Max(best, hn::Load(d, own + at));

    const auto count = hn::Load(d, in.counts + infoset);
    auto worth = best;
    if (in.values != nullptr) {
      worth = hn::Load(d, in.values + infoset) * hn::Set(d, in.scale);
      hn::Store(count * hn::IfThenZeroElse(best < worth, best - worth), d, in.losses + infoset);
    } else if (in.plans != nullptr) {
      const double* plan = in.plans + tree.first_sequence + first;
      const double* gradient = in.gradient + first;
      // Summing what each action gives up cancels nothing, and is never negative.
      const auto lost = [=](size_t at) HWY_ATTR {
        return hn::Load(d, plan + at) * (best - hn::Load(d, own + at));
      };
      const auto earned = [=](size_t at) HWY_ATTR {
        return hn::Load(d, plan + at) * hn::Load(d, gradient + at);
      };
      hn::Store(count * CompensatedSum(d, length, lost), d, in.losses + infoset);
      hn::Store(count * CompensatedSum(d, length, earned), d, in.earnings + infoset);
    }
    if (stretch.top) {
      hn::Store(count * worth, d, in.worths + infoset);
    } else {
      AddUnlessPadding<Lanes>(worth, copies + b * Lanes::kSpan, in.rows,
                              parents + b * Lanes::kSpan);
    }
  }
}

void FoldPass(const Part& part, const Fold& fold) {
  const TreeLayout& tree = part.layout->trees[part.player];
  WithLanes(*part.layout, [&]<class Lanes>(Lanes) HWY_ATTR {
    for (size_t s = part.begin; s < part.end; ++s) {
      const Stretch stretch = tree.stretches[s];
      WithActions(stretch.actions,
                  [&](auto actions) HWY_ATTR { FoldStretch<Lanes, actions>(tree, stretch, fold); });
    }
  });
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(NormalisePass);
HWY_EXPORT(FoldPass);

void NormaliseWeights(const Part& part, const double* weights, double* strategies) {
  HWY_DYNAMIC_DISPATCH(NormalisePass)(part, weights, strategies);
}

void FoldValues(const Part& part, const Fold& fold) { HWY_DYNAMIC_DISPATCH(FoldPass)(part, fold); }

}  // namespace nearnash
#endif
