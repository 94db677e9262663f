// Smooth predictive RM+ and extra-gradient RM+ (Farina, Grand-Clément, Kroer, Lee and Luo, 2023).
// P is the Euclidean projection onto {z >= 0, sum z >= 1}.
//
//   learn:       z = P(z + eta r);  strategy ~ z
//   look ahead:  strategy ~ P(z + eta r)
//
// Smooth PRM+ looks ahead with the r that it has just seen. ExRM+ evaluates r anew at strategy ~ z.
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct SmoothLookAhead {
  // P(y) = [y - shift]+. For the simplex, the shift is the largest (sum of the top j - 1) / j;
  // where that is positive, [y]+ is in the set already.
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      block.next.Set(a, hn::MulAdd(B::Constant(block.step.eta), block.Regret(a), block.regrets[a]));
    }
    block.SortNext();
    auto excess = block.spare[0] - B::Constant(1);
    auto shift = excess;
    for (size_t j = 1; j < block.actions(); ++j) {
      excess = excess + block.spare[j];
      shift = hn::Max(shift, excess * B::Constant(1.0 / static_cast<double>(j + 1)));
    }
    shift = hn::Min(shift, B::Constant(0));
    for (size_t a = 0; a < block.actions(); ++a) block.next.Set(a, Positive(block.next[a] - shift));
  }
};

struct SmoothLearn {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    SmoothLookAhead::Apply(block);
    for (size_t a = 0; a < block.actions(); ++a) block.regrets.Set(a, block.next[a]);
  }
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
