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
template <class Lanes, bool kGathering, bool kOneOpponent>
struct Step {
  using V = typename Lanes::V;
  static constexpr bool kGathers = kGathering;
  static constexpr bool kMultiplies = !kOneOpponent;
  static constexpr size_t kListed = kGathers ? Lanes::kSpan : 1;  // Offsets for each opponent.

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
    if constexpr (kGathers) return Gather(typename Lanes::D(), array, at + 1 + j * kListed);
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
    const Offset* first = terms.indices.data() + tile.index;
    if constexpr (Lanes::kSpan > 1) {
      if (tile.gathers) {
        opponents == 1 ? visit(tile, Step<Lanes, true, true>{first, opponents})
                       : visit(tile, Step<Lanes, true, false>{first, opponents});
        continue;
      }
    }
    opponents == 1 ? visit(tile, Step<Lanes, false, true>{first, opponents})
                   : visit(tile, Step<Lanes, false, false>{first, opponents});
  }
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
