// Regret matching+ (Tammelin, 2014) and its predictive form (Farina, Kroer and Sandholm, 2021),
// each plain or with the discount k = t^alpha / (t^alpha + 1) of DCFR+ and PDCFR+ (Xu et al.,
// 2024).
//
//   R = [S + r]+;  S = k R;  strategy ~ R, or with the prediction that r recurs, ~ [S + r]+
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

template <bool kPredictive, bool kDiscounted>
struct RmPlusFamily {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto r = block.Regret(a);
      const auto regret = Positive(block.regrets[a] + r);
      const auto kept = kDiscounted ? regret * B::Constant(block.step.keep_positive) : regret;
      block.regrets.Set(a, kept);
      block.next.Set(a, kPredictive ? Positive(kept + r) : regret);
    }
  }
};

using RmPlus = RmPlusFamily<false, false>;
using PcfrPlus = RmPlusFamily<true, false>;
using DcfrPlus = RmPlusFamily<false, true>;
using PdcfrPlus = RmPlusFamily<true, true>;

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
