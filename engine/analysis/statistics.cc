#include "engine/analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nearnash {
namespace {

constexpr double kNormal975 = 1.959963984540054;
constexpr double kTailRatio = 100;
constexpr size_t kFewestPoints = 3;

struct Rank {
  size_t below;
  double share;  // Of the way to the next order statistic.
};

Rank RankOf(size_t count, double level) {
  const double position = level * static_cast<double>(count - 1);
  return {static_cast<size_t>(position), position - std::floor(position)};
}

// As a weighted sum, so that an infinite value gives infinity and not NaN.
double Between(double low, double high, double share) {
  return low == high ? low : (1 - share) * low + share * high;
}

}  // namespace

Interval Wilson(uint64_t successes, uint64_t trials) {
  if (trials == 0) return {NAN, NAN};
  const auto k = static_cast<double>(successes);
  const auto n = static_cast<double>(trials);
  const double z2 = kNormal975 * kNormal975;
  const double centre = (k + z2 / 2) / (n + z2);
  const double radius = kNormal975 * std::sqrt(k * (n - k) / n + z2 / 4) / (n + z2);
  return {successes == 0 ? 0 : centre - radius, successes == trials ? 1 : centre + radius};
}

double McNemar(uint64_t only_first, uint64_t only_second) {
  const uint64_t n = only_first + only_second;
  const uint64_t fewer = std::min(only_first, only_second);
  // The binomial tail, kept as a multiple of its last and largest term so that nothing overflows.
  double log_term = -static_cast<double>(n) * std::numbers::ln2;
  double tail = 1;
  for (uint64_t k = 1; k <= fewer; ++k) {
    const double growth = static_cast<double>(n - k + 1) / static_cast<double>(k);
    log_term += std::log(growth);
    tail = tail / growth + 1;
  }
  // With counts this close the two tails cover everything.
  return n - 2 * fewer <= 1 ? 1 : 2 * tail * std::exp(log_term);
}

double Quantile(std::span<double> values, double level) {
  if (values.empty()) return NAN;
  const Rank rank = RankOf(values.size(), level);
  const auto low = values.begin() + static_cast<ptrdiff_t>(rank.below);
  std::nth_element(values.begin(), low, values.end());
  if (rank.share == 0) return *low;
  return Between(*low, *std::min_element(low + 1, values.end()), rank.share);
}

double SortedQuantile(std::span<const double> sorted, double level) {
  if (sorted.empty()) return NAN;
  const Rank rank = RankOf(sorted.size(), level);
  if (rank.share == 0) return sorted[rank.below];
  return Between(sorted[rank.below], sorted[rank.below + 1], rank.share);
}

double FitRate(std::span<const uint64_t> times, std::span<const double> values, double floor) {
  double count = 0;
  double last_time = 0;
  double mean_x = 0;
  double mean_y = 0;
  double variance = 0;
  double covariance = 0;
  for (size_t k = values.size(); k-- > 0;) {
    if (!(values[k] > floor) || std::isinf(values[k])) continue;
    const auto time = static_cast<double>(times[k]);
    last_time = std::max(last_time, time);
    if (time * kTailRatio < last_time) break;
    // Welford's update.
    const double x = std::log(time);
    const double y = std::log(values[k]);
    const double step = x - mean_x;
    mean_x += step / ++count;
    mean_y += (y - mean_y) / count;
    variance += step * (x - mean_x);
    covariance += step * (y - mean_y);
  }
  return count < kFewestPoints ? NAN : covariance / variance;
}

}  // namespace nearnash
