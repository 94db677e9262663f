// Rows of numbers by hand, and how they pass from one board to the next.
//
// A row has one number for each of a player's slots on some board. A slot is a hand, or all the
// hands that the board's merged suits make alike. A player has a row for each of its sequences.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace nearnash::holdem {

// Slots are padded to whole blocks, so that no loop needs a tail. It is the widest vector used.
inline constexpr size_t kBlock = 8;

constexpr size_t WholeBlocks(size_t count) { return (count + kBlock - 1) / kBlock * kBlock; }

template <class T>
struct Rows {
  T* data = nullptr;
  size_t stride = 0;

  T* operator[](size_t row) const { return data + row * stride; }
  Rows From(size_t row) const { return {(*this)[row], stride}; }
};

// A deal changes which hands there are, and their order. To spare gathering them one by one, the
// rows that cross a deal are first turned into a table whose vectors each hold one slot of several
// rows. A table takes as much room as WholeBlocks(rows) rows do, and has their stride.
template <class T>
struct Dealing {
  // Before the deal, between a table and the chosen rows.
  void (*to_table)(Rows<T> rows, std::span<const uint32_t> chosen, size_t slots, T* table);
  // Leaves the table at 0.
  void (*add_from_table)(Rows<T> rows, std::span<const uint32_t> chosen, size_t slots, T* table);

  // After it, between a table and the first `count` rows. `parents` has each slot's earlier slot.
  void (*from_table)(Rows<T> rows, size_t count, std::span<const uint16_t> parents, T* table);
  // Adds each slot times its factor, and leaves the rows at 0.
  void (*add_to_table)(Rows<T> rows, size_t count, std::span<const uint16_t> parents,
                       const T* factors, T* table);
};

// Those of the SIMD target in use. Their tables differ, so one walk keeps to one choice.
template <class T>
Dealing<T> ChooseDealing();
template <>
Dealing<float> ChooseDealing();
template <>
Dealing<double> ChooseDealing();

}  // namespace nearnash::holdem
