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

// One vector of terms.
template <class Lanes, bool kDense, bool kOneOpponent>
struct Slot {
  using V = typename Lanes::V;
  static constexpr size_t kSpan = kDense ? 1 : Lanes::kSpan;

  // The product of the opponents' entries in an array by sequence.
  HWY_INLINE V Opponents(const double* array) const {
    V product = Column(array, 0);
    for (size_t j = 1; j < (kOneOpponent ? 1 : opponents); ++j)
      product = product * Column(array, j);
    return product;
  }
  HWY_INLINE V Coefficient(const double* table) const {
    return hn::Load(typename Lanes::D(), table + entry);
  }
  HWY_INLINE V Column(const double* array, size_t j) const {
    if constexpr (kDense) return hn::Set(typename Lanes::D(), array[columns[j]]);
    return Lanes::Fetch(array, columns + j * kSpan);
  }

  const Offset* columns;
  size_t opponents;
  Offset entry;
  size_t term;  // Its offset in an array by term.
};

template <class Lanes, bool kDense, bool kOneOpponent, class Sum>
HWY_INLINE void SumTile(const Layout& layout, const TermLayout& terms, size_t t, const Sum& sum) {
  using S = Slot<Lanes, kDense, kOneOpponent>;
  constexpr size_t kStride = kWidth<typename Lanes::D>;
  const Tile& tile = terms.tiles[t];
  const size_t opponents = kOneOpponent ? 1 : layout.opponents;
  const size_t stride =
      kDense ? 0 : opponents * Lanes::kSpan;  // From one slot's columns to the next.
  const size_t first_row = t * kSlices * Lanes::kSpan;
  const Offset* columns = terms.columns.data() + tile.column;
  const Offset* entries = terms.entries.data() + tile.slot;
  const Offset* owners = terms.owners.data() + first_row;
  const Offset* rows = terms.rows.data() + first_row;
  size_t term = terms.first_term + tile.slot * kStride;

  typename Sum::Row slices[kSlices];
#pragma GCC unroll 4
  for (size_t s = 0; s < kSlices; ++s) slices[s] = sum.Open(owners + s * Lanes::kSpan);
  for (size_t steps = tile.steps; steps > 0; --steps) {
#pragma GCC unroll 2
    for (size_t s = 0; s < kSlices; s += 2, entries += 2, term += 2 * kStride) {
      const auto entry = TwoOffsets(entries);
      if constexpr (kOneOpponent && Lanes::kSpan == 1) {
        const auto column = TwoOffsets(columns);
        sum.Add(slices[s], S{&column[0], 1, entry[0], term});
        sum.Add(slices[s + 1], S{&column[1], 1, entry[1], term + kStride});
      } else {
        sum.Add(slices[s], S{columns, opponents, entry[0], term});
        sum.Add(slices[s + 1], S{columns + stride, opponents, entry[1], term + kStride});
      }
      columns += 2 * stride;
    }
    if constexpr (kDense) columns += opponents;
  }
#pragma GCC unroll 4
  for (size_t s = 0; s < kSlices; ++s) sum.Close(slices[s], rows + s * Lanes::kSpan);
}

template <class Lanes, bool kOneOpponent, class Sum>
HWY_NOINLINE void SumTilesWith(const Part part, const Sum sum) {
  const TermLayout& terms = part.layout->terms[part.player];
  for (size_t t = part.begin; t < part.end; ++t) {
    if (Lanes::kSpan > 1 && terms.tiles[t].dense) {
      SumTile<Lanes, (Lanes::kSpan > 1), kOneOpponent>(*part.layout, terms, t, sum);
    } else {
      SumTile<Lanes, false, kOneOpponent>(*part.layout, terms, t, sum);
    }
  }
}

// For each vector of rows: row = sum.Open(its sequences), sum.Add(row, slot) for each of its slots,
// then sum.Close(row, where its result goes).
template <class Lanes, class Sum>
HWY_INLINE void SumTiles(const Part& part, const Sum& sum) {
  if (part.layout->opponents == 1) return SumTilesWith<Lanes, true>(part, sum);
  SumTilesWith<Lanes, false>(part, sum);
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
