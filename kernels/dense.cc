// A panel is factorised by halves (Toledo, 1997), so that nearly all the work is one product. That
// copies a strip of three vectors' rows into a buffer, and works from there: three by four sums and
// their factors fill the sixteen registers of AVX2.
#include "kernels/dense.h"

#include <algorithm>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::CappedTag<double, kDenseSlack>;
using V = hn::Vec<D>;

constexpr size_t kLanes = hn::MaxLanes(D());
constexpr size_t kStripVectors = 3;
constexpr size_t kTileColumns = 4;
// The diagonal is the pivot unless it is this much smaller than another. Exchanges are slow.
constexpr double kPivotThreshold = 0.1;

struct Range {
  size_t begin;
  size_t end;

  size_t size() const { return end - begin; }
  size_t middle() const {
    return begin + (size() / 2 + kTileColumns - 1) / kTileColumns * kTileColumns;
  }
};

// Subtracts a(rows, inner) a(inner, columns) from a(rows, columns), for rows that fit one strip.
template <size_t kVectors>
HWY_INLINE void SubtractStrip(FrontalMatrix a, Range rows, Range inner, Range columns) {
  HWY_ALIGN double strip[kPanelColumns][kVectors][kLanes];
  const auto last = hn::FirstN(D(), rows.size() - (kVectors - 1) * kLanes);
  for (size_t k = 0; k < inner.size(); ++k) {
    const double* from = a.column(inner.begin + k) + rows.begin;
    for (size_t v = 0; v < kVectors; ++v) {
      const V entries = hn::LoadU(D(), from + v * kLanes);
      hn::Store(v + 1 < kVectors ? entries : hn::IfThenElseZero(last, entries), D(), strip[k][v]);
    }
  }
  for (size_t j = columns.begin; j < columns.end; j += kTileColumns) {
    V sums[kTileColumns][kVectors];
    double* own[kTileColumns];  // Columns past the end repeat the last, and are not stored.
    for (size_t t = 0; t < kTileColumns; ++t) {
      own[t] = a.column(std::min(j + t, columns.end - 1));
      hwy::Prefetch(own[t] + rows.begin);
      hwy::Prefetch(own[t] + rows.end);
      for (V& sum : sums[t]) sum = hn::Zero(D());
    }
    for (size_t k = 0; k < inner.size(); ++k) {
      for (size_t t = 0; t < kTileColumns; ++t) {
        const V factor = hn::Set(D(), own[t][inner.begin + k]);
        for (size_t v = 0; v < kVectors; ++v) {
          sums[t][v] = hn::MulAdd(hn::Load(D(), strip[k][v]), factor, sums[t][v]);
        }
      }
    }
    // Unless these loops are unrolled, the sums live in memory.
#pragma GCC unroll 4
    for (size_t t = 0; t < kTileColumns; ++t) {
      if (j + t >= columns.end) continue;
#pragma GCC unroll 3
      for (size_t v = 0; v < kVectors; ++v) {
        double* to = own[t] + rows.begin + v * kLanes;
        hn::StoreU(hn::Sub(hn::LoadU(D(), to), sums[t][v]), D(), to);
      }
    }
  }
}

HWY_NOINLINE void SubtractProduct(FrontalMatrix a, Range rows, Range inner, Range columns) {
  for (size_t i = rows.begin; i < rows.end; i += kStripVectors * kLanes) {
    const Range strip{i, std::min(i + kStripVectors * kLanes, rows.end)};
    if (strip.size() > 2 * kLanes) {
      SubtractStrip<kStripVectors>(a, strip, inner, columns);
    } else if (strip.size() > kLanes) {
      SubtractStrip<2>(a, strip, inner, columns);
    } else {
      SubtractStrip<1>(a, strip, inner, columns);
    }
  }
}

// Solves with the unit triangle of L at `panel`, for its rows of some columns.
HWY_NOINLINE void DivideByLower(FrontalMatrix a, Range panel, Range columns) {
  if (panel.size() > kTileColumns) {
    const size_t middle = panel.middle();
    DivideByLower(a, {panel.begin, middle}, columns);
    SubtractProduct(a, {middle, panel.end}, {panel.begin, middle}, columns);
    DivideByLower(a, {middle, panel.end}, columns);
    return;
  }
  for (size_t k = panel.begin; k < panel.end; ++k) {
    for (size_t i = k + 1; i < panel.end; ++i) {
      const double factor = a.column(k)[i];
      if (factor == 0) continue;
      for (size_t j = columns.begin; j < columns.end; ++j)
        a.column(j)[i] -= factor * a.column(j)[k];
    }
  }
}

void UpdatePass(FrontalMatrix a, size_t begin, size_t end, size_t first, size_t last) {
  DivideByLower(a, {begin, end}, {first, last});
  SubtractProduct(a, {end, a.size}, {begin, end}, {first, last});
}

HWY_INLINE void ExchangeRows(FrontalMatrix a, size_t i, size_t k) {
  for (size_t j = 0; j < a.size; ++j) std::swap(a.column(j)[i], a.column(j)[k]);
}

// Eliminates column k from the columns before `end`.
HWY_INLINE int Eliminate(FrontalMatrix a, size_t k, size_t end, uint32_t* rows) {
  double* own = a.column(k);
  double largest = 0;
  for (size_t i = k + 1; i < a.pivots; ++i) largest = std::max(largest, std::abs(own[i]));
  const bool exchange = std::abs(own[k]) < kPivotThreshold * largest;
  if (exchange) {
    size_t row = k + 1;
    while (std::abs(own[row]) != largest) ++row;
    ExchangeRows(a, k, row);
    std::swap(rows[k], rows[row]);
  }
  const double reciprocal = 1 / own[k];
  if (reciprocal == 0 || !std::isfinite(reciprocal)) return 0;
  // The vectors keep their places from one column to the next, so that loads match the last stores.
  const size_t top = (k + 1) / kLanes * kLanes;
  const auto above = hn::FirstN(D(), k + 1 - top);
  const V first = hn::LoadU(D(), own + top);
  const V scaled = hn::IfThenZeroElse(above, hn::Mul(first, hn::Set(D(), reciprocal)));
  hn::StoreU(hn::IfThenElse(above, first, scaled), D(), own + top);
  for (size_t i = top + kLanes; i < a.size; i += kLanes) {
    hn::StoreU(hn::Mul(hn::LoadU(D(), own + i), hn::Set(D(), reciprocal)), D(), own + i);
  }
  for (size_t j = k + 1; j < end; ++j) {
    double* later = a.column(j);
    if (later[k] == 0) continue;
    const V factor = hn::Set(D(), later[k]);
    for (size_t i = top; i < a.size; i += kLanes) {
      const V lower = i == top ? scaled : hn::LoadU(D(), own + i);
      hn::StoreU(hn::NegMulAdd(lower, factor, hn::LoadU(D(), later + i)), D(), later + i);
    }
  }
  own[k] = reciprocal;
  return (reciprocal < 0) == exchange ? 1 : -1;
}

HWY_NOINLINE int FactorPass(FrontalMatrix a, size_t begin, size_t end, uint32_t* rows) {
  int sign = 1;
  if (end - begin <= kTileColumns) {
    for (size_t k = begin; k < end && sign != 0; ++k) sign *= Eliminate(a, k, end, rows);
    return sign;
  }
  const size_t middle = Range{begin, end}.middle();
  sign = FactorPass(a, begin, middle, rows);
  if (sign == 0) return 0;
  UpdatePass(a, begin, middle, middle, end);
  return sign * FactorPass(a, middle, end, rows);
}

void SubstitutePass(FrontalMatrix a, size_t lead, std::span<const Substitution> others) {
  const size_t last = a.size - 1;
  for (size_t j = 0; j < a.size; ++j) {
    double* own = a.column(j);
    const double entry = std::exchange(own[lead], own[last]);
    if (entry == 0) continue;
    for (const Substitution& other : others) own[other.place] += other.row_factor * entry;
  }
  if (lead != last) std::swap_ranges(a.column(lead), a.column(lead) + last, a.column(last));
  for (const Substitution& other : others) {
    double* own = a.column(other.place);
    for (size_t i = 0; i < last; i += kLanes) {
      const V entries = hn::LoadU(D(), a.column(last) + i);
      hn::StoreU(hn::MulAdd(entries, hn::Set(D(), other.column_factor), hn::LoadU(D(), own + i)),
                 D(), own + i);
    }
  }
}

// Subtracts from `sums` up to a tile's columns, times their factors. It spoils the next few sums.
HWY_INLINE void SubtractColumns(const double* a, size_t stride, size_t rows, size_t columns,
                                const double* factors, double* sums) {
  const double* own[kTileColumns];
  V times[kTileColumns];
  for (size_t t = 0; t < kTileColumns; ++t) {
    own[t] = t < columns ? a + t * stride : a;
    times[t] = hn::Set(D(), t < columns ? factors[t] : 0);
  }
  for (size_t i = 0; i < rows; i += kLanes) {
    V sum = hn::Mul(hn::LoadU(D(), own[0] + i), times[0]);
    for (size_t t = 1; t < kTileColumns; ++t)
      sum = hn::MulAdd(hn::LoadU(D(), own[t] + i), times[t], sum);
    hn::StoreU(hn::Sub(hn::LoadU(D(), sums + i), sum), D(), sums + i);
  }
}

void LowerPass(FrontFactors a, double* vector) {
  for (size_t j = 0; j < a.pivots; j += kTileColumns) {
    const size_t end = std::min(j + kTileColumns, a.pivots);
    for (size_t i = j + 1; i < end; ++i) {
      double entry = vector[i];
      for (size_t k = j; k < i; ++k) entry -= a.data[k * a.size + i] * vector[k];
      vector[i] = entry;
    }
    SubtractColumns(a.data + j * a.size + end, a.size, a.size - end, end - j, vector + j,
                    vector + end);
  }
}

void UpperPass(FrontFactors a, double* right, double* solution) {
  const double* rest = a.data + a.pivots * a.size;
  for (size_t j = a.pivots; j < a.size; j += kTileColumns, rest += kTileColumns * a.pivots) {
    SubtractColumns(rest, a.pivots, a.pivots, a.size - j, solution + j, right);
  }
  for (size_t end = a.pivots; end > 0;) {
    const size_t j = (end - 1) / kTileColumns * kTileColumns;
    for (size_t i = end; i-- > j;) {
      double entry = right[i];
      for (size_t k = end; --k > i;) entry -= a.data[k * a.size + i] * solution[k];
      solution[i] = entry * a.data[i * a.size + i];
    }
    SubtractColumns(a.data + j * a.size, a.size, j, end - j, solution + j, right);
    end = j;
  }
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(SubstitutePass);
HWY_EXPORT(FactorPass);
HWY_EXPORT(UpdatePass);
HWY_EXPORT(LowerPass);
HWY_EXPORT(UpperPass);

void SubstituteLast(FrontalMatrix a, size_t lead, std::span<const Substitution> others) {
  HWY_DYNAMIC_DISPATCH(SubstitutePass)(a, lead, others);
}

int FactorPanel(FrontalMatrix a, size_t begin, size_t end, uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(FactorPass)(a, begin, end, rows);
}

void UpdateColumns(FrontalMatrix a, size_t begin, size_t end, size_t first, size_t last) {
  HWY_DYNAMIC_DISPATCH(UpdatePass)(a, begin, end, first, last);
}

void SolveLower(FrontFactors a, double* vector) { HWY_DYNAMIC_DISPATCH(LowerPass)(a, vector); }

void SolveUpper(FrontFactors a, double* right, double* solution) {
  HWY_DYNAMIC_DISPATCH(UpperPass)(a, right, solution);
}

}  // namespace nearnash
#endif
