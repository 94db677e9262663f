#include "engine/analysis/statistics.h"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

namespace nearnash {
namespace {

// The usual worked examples, to the four places at which SciPy confirms them.
TEST_CASE("Wilson intervals") {
  struct Example {
    uint64_t successes, trials;
    double low, high;
  };
  for (const Example& example : {Example{81, 263, 0.2553, 0.3662}, Example{15, 148, 0.0624, 0.1605},
                                 Example{0, 20, 0, 0.1611}, Example{1, 29, 0.0061, 0.1718}}) {
    const Interval interval = Wilson(example.successes, example.trials);
    CHECK(std::abs(interval.low - example.low) < 5e-5);
    CHECK(std::abs(interval.high - example.high) < 5e-5);
  }
  CHECK(Wilson(0, 20).low == 0);
  CHECK(Wilson(64, 64).high == 1);
  CHECK(std::isnan(Wilson(0, 0).low));
}

TEST_CASE("McNemar's test is the two-sided binomial tail") {
  CHECK(McNemar(0, 5) == doctest::Approx(2.0 / 32).epsilon(1e-12));
  CHECK(McNemar(9, 1) == doctest::Approx(22.0 / 1024).epsilon(1e-12));
  // From SciPy's binomtest.
  CHECK(McNemar(6, 16) == doctest::Approx(0.052478790283203125).epsilon(1e-12));
  CHECK(McNemar(121, 59) / 4.4344492637551645e-06 == doctest::Approx(1).epsilon(1e-10));
  CHECK(McNemar(4900, 5100) == doctest::Approx(0.04658552770494645).epsilon(1e-9));
  CHECK(McNemar(0, 0) == 1);
  CHECK(McNemar(7, 7) == 1);
  CHECK(McNemar(3, 4) == 1);
}

TEST_CASE("quantiles interpolate between order statistics") {
  std::vector<double> values = {40, 15, 50, 20, 35};
  CHECK(Quantile(values, 0) == 15);
  CHECK(Quantile(values, 0.4) == doctest::Approx(29));
  CHECK(Quantile(values, 0.5) == 35);
  CHECK(Quantile(values, 1) == 50);
  CHECK(SortedQuantile(std::vector<double>{1, 2, 3, 4}, 0.75) == 3.25);
  CHECK(SortedQuantile(std::vector<double>{1, INFINITY, INFINITY}, 0.9) == INFINITY);
  CHECK(std::isnan(Quantile({}, 0.5)));
}

TEST_CASE("a rate describes the tail above the floor") {
  std::vector<uint64_t> times;
  std::vector<double> values;
  for (uint64_t t = 1; t <= 1 << 20; t *= 2) {
    times.push_back(t);
    values.push_back(t < 1000 ? 1 : 3 / std::sqrt(t));
  }
  CHECK(FitRate(times, values) == doctest::Approx(-0.5));
  values[19] = values[20] = 1e-17;
  CHECK(FitRate(times, values, 1e-12) == doctest::Approx(-0.5));
  CHECK(std::isnan(FitRate(times, values, 2)));
}

}  // namespace
}  // namespace nearnash
