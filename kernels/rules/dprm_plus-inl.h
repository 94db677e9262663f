// DPRM+ (Li and Huang, 2026): predictive RM+ whose prediction is pushed down the gradient h of the
// correlation in past play. kernels/steering.cc computes the terminal weights behind h.
//
//   R = [R + r]+;  strategy ~ [R + r + clip(-lambda h, ±8 t^0.25)]+
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct DprmPlus {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto r = block.Regret(a);
      const auto regret = Positive(block.regrets[a] + r);
      const auto push = hn::Clamp(block.steering[a] * B::Constant(-block.step.lambda),
                                  B::Constant(-block.step.clip), B::Constant(block.step.clip));
      block.regrets.Set(a, regret);
      block.next.Set(a, Positive(regret + r + push));
    }
  }
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
