// The operations on two matrices copy a strip of three vectors' rows into a buffer, and work from
// there. Three by four sums and their factors fill the sixteen registers of AVX2.
#include "kernels/dense.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::ScalableTag<double>;
using V = hn::Vec<D>;

constexpr size_t kLanes = hn::MaxLanes(D());
constexpr size_t kVectors = 3;
constexpr size_t kStripRows = kVectors * kLanes;
constexpr size_t kTileColumns = 4;

// Rows past the panel's end read as 0.
HWY_INLINE void LoadStrip(const double* from, size_t rows, size_t stride, size_t width,
                          double* strip) {
  for (size_t k = 0; k < width; ++k, from += stride, strip += kStripRows) {
    if (rows == kStripRows) {
      std::copy_n(from, kStripRows, strip);
    } else {
      for (size_t i = 0; i < kStripRows; ++i) strip[i] = i < rows ? from[i] : 0;
    }
  }
}

HWY_INLINE void SubtractAt(V sums, const uint32_t* rows, size_t count, double* column) {
  if (count == kLanes && rows[kLanes - 1] - rows[0] == kLanes - 1) {
    hn::StoreU(hn::Sub(hn::LoadU(D(), column + rows[0]), sums), D(), column + rows[0]);
    return;
  }
  HWY_ALIGN double lanes[kLanes];
  hn::Store(sums, D(), lanes);
  for (size_t i = 0; i < count; ++i) column[rows[i]] -= lanes[i];
}

void ProductPass(Panel a, Panel b, size_t width, double* c, size_t stride, const uint32_t* rows,
                 const uint32_t* columns) {
  HWY_ALIGN double strip[kStripRows * kMostPanelColumns];
  for (size_t i = 0; i < a.rows; i += kStripRows) {
    const size_t height = std::min(kStripRows, a.rows - i);
    LoadStrip(a.data + i, height, a.stride, width, strip);
    for (size_t j = 0; j < b.rows; j += kTileColumns) {
      V sums[kTileColumns][kVectors];
      size_t own[kTileColumns];  // Columns past the end repeat the last, and are not stored.
      for (size_t t = 0; t < kTileColumns; ++t) {
        own[t] = std::min(j + t, b.rows - 1);
        for (V& sum : sums[t]) sum = hn::Zero(D());
      }
      for (size_t k = 0; k < width; ++k) {
        for (size_t t = 0; t < kTileColumns; ++t) {
          const V factor = hn::Set(D(), b.data[own[t] + k * b.stride]);
          for (size_t v = 0; v < kVectors; ++v) {
            const V entries = hn::Load(D(), strip + k * kStripRows + v * kLanes);
            sums[t][v] = hn::MulAdd(entries, factor, sums[t][v]);
          }
        }
      }
      // Unless these loops are unrolled, the sums live in memory.
#pragma GCC unroll 4
      for (size_t t = 0; t < kTileColumns; ++t) {
#pragma GCC unroll 3
        for (size_t v = 0; v < kVectors; ++v) {
          if (j + t >= b.rows || v * kLanes >= height) continue;
          SubtractAt(sums[t][v], rows + i + v * kLanes, std::min(kLanes, height - v * kLanes),
                     c + columns[j + t] * stride);
        }
      }
    }
  }
}

void TrianglePass(Panel a, Triangle triangle) {
  HWY_ALIGN double strip[kStripRows * kMostPanelColumns];
  for (size_t i = 0; i < a.rows; i += kStripRows) {
    const size_t height = std::min(kStripRows, a.rows - i);
    LoadStrip(a.data + i, height, a.stride, triangle.width, strip);
    for (size_t j = 0; j < triangle.width; ++j) {
      const double* above = triangle.data + j * triangle.column_stride;
      double* column = strip + j * kStripRows;
      V sums[kVectors];
      for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::Load(D(), column + v * kLanes);
      for (size_t k = 0; k < j; ++k) {
        const V factor = hn::Set(D(), above[k * triangle.row_stride]);
        for (size_t v = 0; v < kVectors; ++v) {
          const V entries = hn::Load(D(), strip + k * kStripRows + v * kLanes);
          sums[v] = hn::NegMulAdd(entries, factor, sums[v]);
        }
      }
      const V scale = hn::Set(D(), triangle.unit_diagonal ? 1 : 1 / above[j * triangle.row_stride]);
      for (size_t v = 0; v < kVectors; ++v) {
        hn::Store(hn::Mul(sums[v], scale), D(), column + v * kLanes);
      }
      double* to = a.data + i + j * a.stride;
      height == kStripRows ? std::copy_n(column, kStripRows, to) : std::copy_n(column, height, to);
    }
  }
}

void ColumnsPass(Panel a, size_t width, const double* factors, double* sums) {
  for (size_t k = 0; k < width; ++k) {
    const double* column = a.data + k * a.stride;
    const double factor = factors[k];
    size_t i = 0;
    for (; i + kLanes <= a.rows; i += kLanes) {
      const V sum = hn::LoadU(D(), sums + i);
      hn::StoreU(hn::MulAdd(hn::LoadU(D(), column + i), hn::Set(D(), factor), sum), D(), sums + i);
    }
    for (; i < a.rows; ++i) sums[i] += column[i] * factor;
  }
}

void RowsPass(Panel a, size_t width, const double* factors, double* sums) {
  // Backwards, as the supernodes are visited, so that the reads go one way through memory.
  for (size_t k = width; k-- > 0;) {
    const double* column = a.data + k * a.stride;
    V sum = hn::Zero(D());
    double rest = 0;
    size_t i = a.rows;
    for (; i >= kLanes; i -= kLanes) {
      sum = hn::MulAdd(hn::LoadU(D(), column + i - kLanes), hn::LoadU(D(), factors + i - kLanes),
                       sum);
    }
    while (i-- > 0) rest += column[i] * factors[i];
    sums[k] -= hn::GetLane(hn::SumOfLanes(D(), sum)) + rest;
  }
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(ProductPass);
HWY_EXPORT(TrianglePass);
HWY_EXPORT(ColumnsPass);
HWY_EXPORT(RowsPass);

void SubtractProduct(Panel a, Panel b, size_t width, double* c, size_t stride, const uint32_t* rows,
                     const uint32_t* columns) {
  HWY_DYNAMIC_DISPATCH(ProductPass)(a, b, width, c, stride, rows, columns);
}

void DivideByTriangle(Panel a, Triangle triangle) {
  HWY_DYNAMIC_DISPATCH(TrianglePass)(a, triangle);
}

void AddColumns(Panel a, size_t width, const double* factors, double* sums) {
  HWY_DYNAMIC_DISPATCH(ColumnsPass)(a, width, factors, sums);
}

void SubtractRows(Panel a, size_t width, const double* factors, double* sums) {
  HWY_DYNAMIC_DISPATCH(RowsPass)(a, width, factors, sums);
}

}  // namespace nearnash
#endif
