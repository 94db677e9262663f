// IR-PRM+ with the previous utility as its prediction (Sullins and Kash, 2026), and its
// extra-gradient relative IREG-PRM+. With counterfactual values u and a prediction m:
//
//   learn:       g = (u - m) - <u - m, strategy>;  rt = [r' + g]+;  strategy ~ rt
//   look ahead:  if rt = 0, m = 0 and r' = 0;  else m = u and r' = rt + m - gamma, with the gamma
//                for which ||[r']+|| = ||rt||;  strategy ~ [r']+
//
// IR-PRM+ looks ahead with the u that it has just seen. IREG-PRM+ evaluates u anew at strategy ~
// rt. One state vector holds r' and rt in turn.
#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

struct IrLearn {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    for (size_t a = 0; a < block.actions(); ++a)
      block.spare.Set(a, block.values[a] - block.predictions[a]);
    const auto mean = block.Dot(block.spare, block.strategy);
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto rt = Positive(block.regrets[a] + (block.spare[a] - mean));
      block.regrets.Set(a, rt);
      block.next.Set(a, rt);
    }
  }
};

struct IrLookAhead {
  template <class B>
  static HWY_INLINE void Apply(B& block) {
    using V = typename B::V;
    const V largest = block.Largest(block.regrets);
    const auto moving = largest > B::Constant(0);
    // Working in a unit near the norm keeps tiny norms from underflowing when squared. The unit is
    // a power of 2, so the scaling is exact.
    const typename B::D d;
    const hn::RebindToSigned<typename B::D> di;
    const auto exponent = hn::And(hn::BitCast(di, hn::IfThenElse(moving, largest, B::Constant(1))),
                                  hn::Set(di, int64_t{0x7ff} << 52));
    const V unit = hn::BitCast(d, exponent);
    const V per_unit = hn::BitCast(d, hn::Set(di, int64_t{0x7fe} << 52) - exponent);

    // The best value is taken out first, since adding it to a tiny rt would round rt away.
    const V best_value = block.Largest(block.values);
    V square_norm = B::Constant(0);
    for (size_t a = 0; a < block.actions(); ++a) {
      const V scaled = block.regrets[a] * per_unit;
      square_norm = hn::MulAdd(scaled, scaled, square_norm);
      block.next.Set(a, block.regrets[a] + (block.values[a] - best_value));
    }
    block.SortNext();
    const V top = block.spare[0];
    const V height = Height(block, square_norm, per_unit) * unit;
    for (size_t a = 0; a < block.actions(); ++a) {
      const V shifted = hn::IfThenElseZero(moving, (block.next[a] - top) + height);
      block.regrets.Set(a, shifted);
      block.predictions.Set(a, hn::IfThenElseZero(moving, block.values[a]));
      block.next.Set(a, Positive(shifted));
    }
  }

  // The h with sum_j [h - depth_j]+^2 = square_norm, where depth_j is how far the j-th largest
  // entry lies below the top. Entry j counts if h = depth_j would leave the sum short. On the
  // entries that count the equation is a quadratic, whose discriminant is at least square_norm.
  template <class B, class V>
  static HWY_INLINE V Height(const B& block, V square_norm, V per_unit) {
    V count = B::Constant(1);
    V sum = B::Constant(0);
    V squares = B::Constant(0);
    for (size_t j = 1; j < block.actions(); ++j) {
      const V depth = hn::Min((block.spare[0] - block.spare[j]) * per_unit, B::Constant(0x1p100));
      const V reached = hn::MulAdd(hn::MulAdd(count, depth, B::Constant(-2) * sum), depth, squares);
      const auto counts = reached < square_norm;
      const V counted = hn::IfThenElseZero(counts, depth);
      count = count + hn::IfThenElseZero(counts, B::Constant(1));
      sum = sum + counted;
      squares = hn::MulAdd(counted, counted, squares);
    }
    return (sum + hn::Sqrt(hn::MulAdd(sum, sum, count * (square_norm - squares)))) / count;
  }
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
