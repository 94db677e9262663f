// The dense operations that take nearly all the time of a multifrontal factorisation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace nearnash {

// The operations work in whole vectors, so an array needs this many spare entries at its end.
inline constexpr size_t kDenseSlack = 8;
// Columns are eliminated this many at a time, so that a few of their rows fit the first-level
// cache.
inline constexpr size_t kPanelColumns = 128;

// A square column-major matrix, of which the first rows and columns are to be eliminated.
struct FrontalMatrix {
  double* data;
  size_t size;
  size_t pivots;
  size_t stride;  // Between columns: a multiple of kDenseSlack, with that many spare rows.

  double* column(size_t j) const { return data + j * stride; }
};

struct Substitution {
  uint32_t place;
  double row_factor;
  double column_factor;
};

// Exchanges row and column `lead` with the last, and then adds multiples of those to others.
void SubstituteLast(FrontalMatrix a, size_t lead, std::span<const Substitution> others);

// Replaces a panel of columns, from row `begin` down, by L and U, with the reciprocals on U's
// diagonal. Rows are exchanged among the pivots', in the whole matrix and in `rows`. Returns the
// panel's share of the determinant's sign, which is 0 if a pivot is 0 or not finite.
int FactorPanel(FrontalMatrix a, size_t begin, size_t end, uint32_t* rows);
// Applies that panel to some later columns.
void UpdateColumns(FrontalMatrix a, size_t begin, size_t end, size_t first, size_t last);

// What is kept of a front: its pivots' columns, and then the rest of their rows, without gaps.
struct FrontFactors {
  const double* data;
  size_t size;
  size_t pivots;
};

// Solves with L for the pivots' entries, and takes their share from the others.
void SolveLower(FrontFactors a, double* vector);
// Solves with U for the pivots' entries of `solution`, given the others. Overwrites `right`.
void SolveUpper(FrontFactors a, double* right, double* solution);

}  // namespace nearnash
