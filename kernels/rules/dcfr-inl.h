// Discounted CFR (Brown and Sandholm, 2019).
//
//   q = S + r;  strategy ~ [q]+;  S = q t^x / (t^x + 1), with x = alpha where q > 0, else beta
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct Dcfr {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto q = block.regrets[a] + block.Regret(a);
      block.next.Set(a, Positive(q));
      block.regrets.Set(
          a, q * hn::IfThenElse(q > B::Constant(0), B::Constant(block.step.keep_positive),
                                B::Constant(block.step.keep_negative)));
    }
  }
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
