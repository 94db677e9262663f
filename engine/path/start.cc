#include "engine/path/start.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace nearnash::path {
namespace {

constexpr double kSmallestStart = 1e-6;  // For mu, which a game of equal payoffs would leave at 0.
constexpr double kMargin = 0.1;          // Of a warm start's values, as a share of its softness.
constexpr double kWarmSpread = 2;  // Of the plan that it mixes in: uneven enough to break ties.

template <class Vector>
auto Own(Vector& vector, const Infoset& infoset) {
  return std::span(vector).subspan(infoset.first, infoset.actions);
}

// The realization plans of the profile that is in proportion to `weights`.
std::vector<double> Plans(const Equations& equations, std::vector<double> weights) {
  weights.back() = 1;
  for (const Infoset& infoset : equations.infosets()) {
    const auto own = Own(weights, infoset);
    const double scale = weights[infoset.parent] / std::accumulate(own.begin(), own.end(), 0.0);
    for (double& weight : own) weight *= scale;
  }
  return weights;
}

// The plans that maximise the sum of w log x. Each action is played in proportion to its weight
// plus all the weights below it.
std::vector<double> Centre(const Equations& equations, std::vector<double> weights) {
  for (size_t k = equations.infosets().size(); k-- > 0;) {
    const Infoset& infoset = equations.infosets()[k];
    const auto own = Own(weights, infoset);
    weights[infoset.parent] += equations.copies()[k] * std::accumulate(own.begin(), own.end(), 0.0);
  }
  return Plans(equations, std::move(weights));
}

std::vector<double> DrawWeights(const Equations& equations, double spread, Random& random) {
  std::vector<double> weights(equations.sequences() + 1);
  const double widest = std::log(spread);
  for (double& weight : weights) weight = std::exp(random.Uniform(-widest, widest));
  return weights;
}

// Completes a point from its plans. Going up the tree, `value(infoset, its actions' values)` gives
// y, which must exceed them all, and the first equation then gives z.
template <class Value>
Point Complete(const Equations& equations, std::vector<double> plans, Value&& value) {
  Point point{std::move(plans)};
  std::vector<double>& values = point.z;
  equations.Gradient(point.x, values);
  for (size_t k = equations.infosets().size(); k-- > 0;) {
    const Infoset& infoset = equations.infosets()[k];
    const double y = value(infoset, Own(values, infoset));
    values[infoset.parent] += equations.copies()[k] * y;
    for (double& entry : Own(values, infoset)) entry = y - entry;
  }
  point.z.pop_back();
  point.mu = std::inner_product(point.z.begin(), point.z.end(), point.x.begin(), 0.0) /
             equations.sequences();
  return point;
}

}  // namespace

Point ColdStart(const Equations& equations, double spread, Random& random) {
  const std::vector<double> weights = DrawWeights(equations, spread, random);
  const std::vector<double> x = Centre(equations, weights);
  // With this mu the diagonal dominates the payoffs, so the path has not yet turned.
  const std::vector<double> coupling = equations.Coupling(x);
  double mu = kSmallestStart;
  for (Index s = 0; s < equations.sequences(); ++s) {
    mu = std::max(mu, coupling[s] / weights[s]);
  }
  return Complete(equations, x, [&](const Infoset& infoset, std::span<const double> values) {
    // The mean leaves the weights closest to those drawn, and the bound keeps every z positive.
    double mean = 0;
    double least = -std::numeric_limits<double>::infinity();
    for (Index a = 0; a < infoset.actions; ++a) {
      const Index s = infoset.first + a;
      const double slack = mu * weights[s] / x[s];
      mean += x[s] / x[infoset.parent] * (values[a] + slack);
      least = std::max(least, values[a] + slack / 2);
    }
    return std::max(mean, least);
  });
}

Point WarmStart(const Equations& equations, const Profile& profile, double softness,
                Random& random) {
  std::vector<double> x = Plans(equations, equations.Join(profile));
  const std::vector<double> interior =
      Centre(equations, DrawWeights(equations, kWarmSpread, random));
  for (Index s = 0; s < equations.sequences(); ++s) x[s] += softness * (interior[s] - x[s]);
  return Complete(equations, std::move(x), [&](const Infoset&, std::span<const double> values) {
    return std::ranges::max(values) + kMargin * softness * random.Uniform(0.5, 1.5);
  });
}

}  // namespace nearnash::path
