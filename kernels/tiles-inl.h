// The loop over a gradient's terms, for any sum over them.
#if defined(NEARNASH_KERNELS_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_TILES_INL_H
#undef NEARNASH_KERNELS_TILES_INL_H
#else
#define NEARNASH_KERNELS_TILES_INL_H
#endif

#include "kernels/lanes-inl.h"
#include "kernels/passes.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// A place in a tile's steps.
template <class Lanes, Reading kItsReading, bool kOneOpponent>
struct Step {
  using V = typename Lanes::V;
  static constexpr Reading kReading = kItsReading;
  static constexpr bool kMultiplies = !kOneOpponent;
  // Offsets for each opponent.
  static constexpr size_t kListed = kReading == Reading::kGathered ? Lanes::kSpan : 1;

  // The product of the opponents' entries in an array by sequence.
  HWY_INLINE V Opponents(const double* array) const {
    V product = Column(array, 0);
    if constexpr (kMultiplies) {
      product = product * Column(array, 1);
      for (size_t j = 2; j < opponents; ++j) product = product * Column(array, j);
    }
    return product;
  }
  HWY_INLINE V Column(const double* array, size_t j) const {
    const typename Lanes::D d;
    if constexpr (kReading == Reading::kGathered) return Gather(d, array, at + 1 + j * kListed);
    if constexpr (kReading == Reading::kAligned) return hn::Load(d, array + at[1]);
    return Lanes::Shared(array + at[1 + j]);
  }
  // Where the first line's coefficients are.
  HWY_INLINE size_t entry() const { return at[0]; }

  HWY_INLINE Step After(size_t steps) const {
    return {at + steps * (1 + (kOneOpponent ? 1 : opponents) * kListed), opponents};
  }

  const Offset* at;
  size_t opponents;
};

// Calls visit(tile, its first step) for each of the part's tiles.
template <class Lanes, class Visit>
HWY_INLINE void ForEachTile(const Part& part, const Visit& visit) {
  const TermLayout& terms = part.layout->terms[part.player];
  const size_t opponents = part.layout->opponents;
  for (size_t t = part.begin; t < part.end; ++t) {
    const Tile& tile = terms.tiles[t];
    const auto read = [&]<Reading kReading, bool kOneOpponent>() HWY_ATTR {
      visit(tile,
            Step<Lanes, kReading, kOneOpponent>{terms.indices.data() + tile.index, opponents});
    };
    if (Lanes::kSpan == 1 || tile.reading == Reading::kShared) {
      opponents == 1 ? read.template operator()<Reading::kShared, true>()
                     : read.template operator()<Reading::kShared, false>();
    } else if constexpr (Lanes::kSpan > 1) {
      if (tile.reading == Reading::kAligned) {
        read.template operator()<Reading::kAligned, true>();
      } else {
        opponents == 1 ? read.template operator()<Reading::kGathered, true>()
                       : read.template operator()<Reading::kGathered, false>();
      }
    }
  }
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
