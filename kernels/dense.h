// The dense operations that take nearly all the time of a supernodal factorisation.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nearnash {

// A panel has at most this many columns, so that a few of its rows fit the first-level cache.
inline constexpr size_t kMostPanelColumns = 64;

// Part of a column-major matrix.
struct Panel {
  double* data;
  size_t rows;
  size_t stride;  // Between columns.

  Panel Rows(size_t begin, size_t end) const { return {data + begin, end - begin, stride}; }
};

// c[rows[i] + columns[j] * stride] -= the sum over k < width of a(i, k) b(j, k). `rows` increases.
void SubtractProduct(Panel a, Panel b, size_t width, double* c, size_t stride, const uint32_t* rows,
                     const uint32_t* columns);

// An upper triangular matrix, whose entry (k, j) is data[k * row_stride + j * column_stride].
struct Triangle {
  const double* data;
  size_t width;
  size_t row_stride;
  size_t column_stride;
  bool unit_diagonal;
};

// Replaces a panel by its product with the triangle's inverse.
void DivideByTriangle(Panel a, Triangle triangle);

// sums[i] += the sum over k < width of a(i, k) factors[k].
void AddColumns(Panel a, size_t width, const double* factors, double* sums);
// sums[k] -= the sum over i of a(i, k) factors[i], for each k < width.
void SubtractRows(Panel a, size_t width, const double* factors, double* sums);

}  // namespace nearnash
