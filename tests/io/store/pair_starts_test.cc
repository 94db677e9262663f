#include "io/store/pair_starts.h"

#include <doctest/doctest.h>

namespace nearnash::store {
namespace {

TEST_CASE("pairs start where the sizes before them sum to") {
  const std::vector<std::vector<uint64_t>> instances = {{0, 0, 0}, {0, 0, 0}, {4, 0, 7}, {4, 0, 7},
                                                        {4, 0, 7}, {4, 7, 0}, {4, 0, 7}, {4, 0, 7}};
  PairStarts starts;
  CHECK(starts.Start(0) == 0);
  for (const auto& sizes : instances) starts.Add(sizes);
  size_t pair = 0;
  uint64_t sum = 0;
  for (const auto& sizes : instances) {
    for (const uint64_t size : sizes) {
      CHECK(starts.Start(pair) == sum);
      CHECK(starts.Size(pair++) == size);
      sum += size;
    }
  }
  CHECK(starts.Start(pair) == sum);
  CHECK(starts.total() == sum);
}

}  // namespace
}  // namespace nearnash::store
