#include "engine/grid/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr uint64_t kMaxIterations = 1'000'000'000'000;
constexpr uint64_t kMaxCheckpoints = 1 << 20;

}  // namespace

std::vector<size_t> InstancesWith(const Grid& grid, const std::function<bool(Pair)>& has) {
  std::vector<size_t> instances;
  instances.reserve(grid.instances.size());
  for (size_t i = 0; i < grid.instances.size(); ++i) {
    size_t s = 0;
    while (s < grid.solvers.size() && !has({i, s})) ++s;
    if (s < grid.solvers.size()) instances.push_back(i);
  }
  return instances;
}

std::string Describe(const Instance& instance) {
  std::string params = instance.params;
  std::ranges::replace(params, ';', ',');
  return params.empty() ? instance.game : instance.game + ':' + params;
}

std::vector<uint64_t> SpaceCheckpoints(uint64_t iterations, uint64_t count, Spacing spacing) {
  if (iterations < 1 || iterations > kMaxIterations) {
    throw InputError(
        fmt::format("iterations must be from 1 to {}, not {}", kMaxIterations, iterations));
  }
  const uint64_t most = std::min(iterations, kMaxCheckpoints);
  if (count < 1 || count > most) {
    throw InputError(fmt::format("checkpoints must be from 1 to {} for {} iterations, not {}", most,
                                 iterations, count));
  }
  std::vector<uint64_t> checkpoints;
  for (uint64_t k = 1; k < count; ++k) {
    if (spacing == Spacing::kEven) {
      checkpoints.push_back(iterations * k / count);
      continue;
    }
    // From 1 in equal ratios, but at least one iteration apart.
    const double share = static_cast<double>(k - 1) / static_cast<double>(count - 1);
    const auto ideal = static_cast<uint64_t>(std::round(std::pow(iterations, share)));
    checkpoints.push_back(
        std::clamp(ideal, k == 1 ? 1 : checkpoints.back() + 1, iterations - (count - k)));
  }
  checkpoints.push_back(iterations);
  return checkpoints;
}

}  // namespace nearnash
