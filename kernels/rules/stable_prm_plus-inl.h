// Stable predictive RM+ (Farina, Grand-Clément, Kroer, Lee and Luo, 2023).
//
//   z = [z + eta r]+;  if max z <= 1, z = 1 and strategy ~ z;  else strategy ~ [z + eta r]+
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct StablePrmPlus {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    const auto eta = B::Constant(block.step.eta);
    const auto one = B::Constant(1);
    for (size_t a = 0; a < block.actions(); ++a) {
      block.spare.Set(a, Positive(hn::MulAdd(eta, block.Regret(a), block.regrets[a])));
    }
    const auto stable = block.Largest(block.spare) > one;
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto z = block.spare[a];
      block.regrets.Set(a, hn::IfThenElse(stable, z, one));
      block.next.Set(a, hn::IfThenElse(stable, Positive(hn::MulAdd(eta, block.Regret(a), z)), one));
    }
  }
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
