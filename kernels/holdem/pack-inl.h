// One number for each of several terms, which are swept side by side.
#if defined(NEARNASH_KERNELS_HOLDEM_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_HOLDEM_PACK_INL_H
#undef NEARNASH_KERNELS_HOLDEM_PACK_INL_H
#else
#define NEARNASH_KERNELS_HOLDEM_PACK_INL_H
#endif

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/holdem/terminals.h"
#include "kernels/holdem/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

template <class T, size_t kVectors>
struct Pack {
  using D = Tag<T>;
  static constexpr size_t kLanes = kWidth<D>;
  static constexpr size_t kTerms = kVectors * kLanes;
  using Pointers = std::array<T*, kTerms>;

  static HWY_INLINE Pack Zero() {
    Pack zero;
    for (size_t k = 0; k < kVectors; ++k) zero.v[k] = hn::Zero(D());
    return zero;
  }

  // number(term) in each lane, and 0 past the last term.
  template <class Number>
  static HWY_INLINE Pack Of(std::span<const Term> terms, const Number& number) {
    HWY_ALIGN T lanes[kTerms] = {};
    for (size_t i = 0; i < terms.size(); ++i) lanes[i] = static_cast<T>(number(terms[i]));
    Pack pack;
    for (size_t k = 0; k < kVectors; ++k) pack.v[k] = hn::Load(D(), lanes + k * kLanes);
    return pack;
  }

  // Lanes past the last term repeat its row, to which they add 0.
  template <class Row>
  static HWY_INLINE Pointers RowsOf(Rows<T> rows, std::span<const Term> terms, const Row& row) {
    Pointers lanes;
    for (size_t i = 0; i < kTerms; ++i) lanes[i] = rows[row(terms[std::min(i, terms.size() - 1)])];
    return lanes;
  }

  // Each slot's weight times its reach in the rows.
  static HWY_NOINLINE void Read(const Pointers& rows, const T* weights, size_t slots, Pack* packs) {
    for (size_t s = 0; s < slots; s += kLanes) {
      const auto weight = hn::Load(D(), weights + s);
      for (size_t k = 0; k < kVectors; ++k) {
        Square<D> square;
        for (size_t i = 0; i < kLanes; ++i)
          square[i] = hn::Load(D(), rows[k * kLanes + i] + s) * weight;
        Transpose(D(), square);
        for (size_t i = 0; i < kLanes; ++i) packs[s + i].v[k] = square[i];
      }
    }
  }

  // Adds value(slot, k), which is a pack's k-th vector, to the rows of the first `terms` lanes.
  template <class Value>
  static HWY_NOINLINE void AddTo(const Pointers& rows, size_t terms, size_t slots,
                                 const Value value) {
    for (size_t s = 0; s < slots; s += kLanes) {
      for (size_t k = 0; k < kVectors && k * kLanes < terms; ++k) {
        Square<D> square;
        for (size_t i = 0; i < kLanes; ++i) square[i] = value(s + i, k);
        Transpose(D(), square);
        for (size_t i = 0; i < kLanes; ++i) AddInto(square[i], D(), rows[k * kLanes + i] + s);
      }
    }
  }

  // It grows only when a thread meets more hands than before.
  static HWY_NOINLINE Pack* Scratch(size_t size) {
    thread_local std::vector<T, CacheLineAllocator<T>> scratch;
    if (scratch.size() < size * kTerms) scratch.resize(size * kTerms);
    return reinterpret_cast<Pack*>(scratch.data());
  }

  HWY_INLINE Pack operator+(Pack other) const {
    for (size_t k = 0; k < kVectors; ++k) other.v[k] = v[k] + other.v[k];
    return other;
  }
  HWY_INLINE Pack operator-(Pack other) const {
    for (size_t k = 0; k < kVectors; ++k) other.v[k] = v[k] - other.v[k];
    return other;
  }
  HWY_INLINE Pack operator*(Pack other) const {
    for (size_t k = 0; k < kVectors; ++k) other.v[k] = v[k] * other.v[k];
    return other;
  }
  HWY_INLINE void operator+=(const Pack& other) {
    for (size_t k = 0; k < kVectors; ++k) v[k] = v[k] + other.v[k];
  }
  HWY_INLINE void AddProduct(const Pack& x, const Pack& y) {
    for (size_t k = 0; k < kVectors; ++k) v[k] = hn::MulAdd(x.v[k], y.v[k], v[k]);
  }
  // Plain assignment would copy the struct through narrower registers.
  HWY_INLINE void Set(const Pack& other) {
    for (size_t k = 0; k < kVectors; ++k) v[k] = other.v[k];
  }

  hn::Vec<D> v[kVectors];
};

// Calls sweep(pack, batch) for batches of the terms, with a Pack whose type fits each. Two vectors
// share the indices and branches, and hide the wait for a sum that the last hand has just changed.
template <class T, class Sweep>
HWY_INLINE void ForEachBatch(std::span<const Term> terms, const Sweep& sweep) {
  while (terms.size() > Pack<T, 1>::kTerms) {
    const size_t count = std::min(terms.size(), Pack<T, 2>::kTerms);
    sweep(std::type_identity<Pack<T, 2>>(), terms.first(count));
    terms = terms.subspan(count);
  }
  if (!terms.empty()) sweep(std::type_identity<Pack<T, 1>>(), terms);
}

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
