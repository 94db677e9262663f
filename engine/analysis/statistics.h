// The statistics that reports use. Each gives NaN where it is undefined.
#pragma once

#include <cstdint>
#include <span>

namespace nearnash {

struct Interval {
  double low;
  double high;
};

// Wilson's 95% score interval for a proportion.
Interval Wilson(uint64_t successes, uint64_t trials);

// The two-sided p-value of McNemar's exact test, from the numbers of pairs in which only the first
// or only the second succeeded.
double McNemar(uint64_t only_first, uint64_t only_second);

// Interpolates between order statistics, as NumPy does by default. Reorders `values`, which must
// hold no NaN.
double Quantile(std::span<double> values, double level);
inline double Median(std::span<double> values) { return Quantile(values, 0.5); }
double SortedQuantile(std::span<const double> sorted, double level);

// The exponent r of the power law c t^r that fits best, by least squares on logarithms. Only the
// values above `floor` count, and of those only the last two decades of t: a rate describes the
// tail, and a series that has sunk into rounding error has no rate left to show.
double FitRate(std::span<const uint64_t> times, std::span<const double> values, double floor = 0);

}  // namespace nearnash
