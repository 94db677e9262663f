#include "bench/machine.h"

#include <algorithm>
#include <chrono>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/machine.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

using V = hn::Vec<Wide>;
constexpr size_t kChains = 12;  // Enough independent chains to hide any of these latencies.

// The best of several tries, since noise only ever adds time.
template <class Body>
double BestSeconds(const Body& body) {
  double best = 1e9;
  for (int attempt = 0; attempt < 20; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    body();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

template <class Operation>
double SecondsPerOperation(const Operation& operation) {
  constexpr size_t kRounds = 20'000;
  static volatile double opaque = 1;
  const auto run = [&]() HWY_ATTR {
    const V one = hn::Set(Wide(), opaque);
    V chains[kChains];
    for (V& chain : chains) chain = hn::Set(Wide(), opaque);
    for (size_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (size_t c = 0; c < kChains; ++c) chains[c] = operation(chains[c], one, c);
    }
    for (const V& chain : chains) opaque = std::min(hn::GetLane(chain), 1.0);
  };
  return BestSeconds(run) / (kRounds * kChains);
}

// One plain sweep that reads one array and updates another.
double SweepSeconds(size_t read, size_t written) {
  constexpr size_t kStep = 4 * kWidth<Wide>;
  constexpr int kSweeps = 20;
  const Vectors input((read + 3) / 4 * kStep, 1);
  Vectors output((written + 3) / 4 * kStep + kStep, 1);
  const auto run = [&, from = input.data(), to = output.data()]() HWY_ATTR {
    const Wide d;
    V sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    const size_t reads = input.size();
    const size_t writes = output.size();
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (size_t at = 0; at < reads; at += kStep) {
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; ++k)
          sums[k] = hn::Or(sums[k], hn::Load(d, from + at + k * kWidth<Wide>));
      }
      for (size_t at = 0; at < writes; at += kStep) {
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; ++k) {
          double* place = to + at + k * kWidth<Wide>;
          hn::Store(hn::Load(d, place) + sums[k], d, place);
        }
      }
    }
  };
  return BestSeconds(run) / kSweeps;
}

double Limit(const bench::Work& work) {
  const double multiply =
      SecondsPerOperation([](V x, V one, size_t) HWY_ATTR { return hn::MulAdd(x, one, one); });
  const double any = SecondsPerOperation([](V x, V one, size_t c)
                                             HWY_ATTR { return c % 2 == 0 ? x * one : x + one; });
  const double divide = SecondsPerOperation([](V x, V one, size_t) HWY_ATTR { return x / one; });
  return std::max(
      {work.multiplies * multiply, (work.multiplies + work.others) * any, work.divisions * divide,
       SweepSeconds(static_cast<size_t>(work.read), static_cast<size_t>(work.written))});
}

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash {

HWY_EXPORT(Limit);

double bench::LimitSeconds(const Work& work) { return HWY_DYNAMIC_DISPATCH(Limit)(work); }

}  // namespace nearnash
#endif
