// Regret matching (Hart and Mas-Colell, 2000), the rule of plain CFR.
//
//   R = R + r;  strategy ~ [R]+
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct Rm {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto regret = block.regrets[a] + block.Regret(a);
      block.regrets.Set(a, regret);
      block.next.Set(a, Positive(regret));
    }
  }
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
