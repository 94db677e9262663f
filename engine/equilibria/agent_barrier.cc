#include "engine/equilibria/agent_barrier.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace nearnash {
namespace {

// Orders are rounded to twelfths, which cover the square, cube and fourth roots of degenerate
// games.
constexpr int kOrderParts = 12;

std::vector<double> Logarithms(const AgentForm& form, std::vector<double> weights) {
  for (double& entry : weights) entry = std::log(entry);
  form.NormaliseLogs(weights);
  return weights;
}

}  // namespace

path::Point AgentBarrier::Start(AgentForm& form, std::vector<double> weights, double margin,
                                Random& random) {
  path::Point point{.x = Logarithms(form, std::move(weights)),
                    .z = std::vector<double>(form.sequences())};
  const std::span<const double> advantages = form.Evaluate(point.x);
  for (double& entry : point.x) entry = std::exp(entry);
  for (const auto [parent, first, actions] : form.infosets()) {
    const double top = std::ranges::max(advantages.subspan(first, actions));
    const double slack = margin * random.Uniform(0.5, 1.5);
    for (Index s = first; s < first + actions; ++s) point.z[s] = top - advantages[s] + slack;
  }
  point.mu = std::inner_product(point.x.begin(), point.x.end(), point.z.begin(), 0.0) /
             static_cast<double>(form.infosets().size());
  return point;
}

int AgentBarrier::Factor(const path::Point& point, const path::StopCheck& stopped) {
  const std::span<const double> advantages = form_.Evaluate(Logarithms(form_, point.x));
  advantages_.assign(advantages.begin(), advantages.end());
  return form_.Factor(point.z, 1, stopped);
}

void AgentBarrier::Derivative(const path::Point& base, path::Change& change) {
  change.x.resize(weights_.size());
  change.z.resize(weights_.size());
  change.mu = 1;
  for (size_t s = 0; s < weights_.size(); ++s) {
    change.z[s] = base.mu * weights_[s];
    change.x[s] = change.z[s] / base.x[s];
  }
  form_.Solve(change.x);
  RecoverSlacks(base, change);
}

void AgentBarrier::NewtonStep(const path::Point& base, const path::Point& point,
                              path::Change& change) {
  const std::span<const double> advantages = &point == &base
                                                 ? std::span<const double>(advantages_)
                                                 : form_.Evaluate(Logarithms(form_, point.x));
  change.x.resize(weights_.size());
  change.z.resize(weights_.size());
  change.mu = 0;
  for (size_t s = 0; s < weights_.size(); ++s) {
    change.z[s] = point.mu * weights_[s] - point.x[s] * point.z[s];
    change.x[s] = advantages[s] + point.z[s] + change.z[s] / base.x[s];
  }
  form_.Solve(change.x);
  RecoverSlacks(base, change);
}

// If log p = log c + order log mu + b mu^(1 / root), then the slope of log p against log mu is
// order + b mu^(1 / root) / root, which gives both the order and c.
TremblingProfile EndOfPath(const AgentForm& form, const path::Iterate& iterate, int root) {
  const auto& [point, tangent, correction, distance] = iterate;
  std::vector<double> orders(form.sequences());
  std::vector<double> logs(form.sequences());
  int divisor = 0;
  for (size_t s = 0; s < logs.size(); ++s) {
    const double slope = tangent.x[s] / tangent.mu;
    // No slack grows without bound, so no probability falls faster than mu.
    orders[s] = std::round(std::clamp(slope, 0.0, 1.0) * kOrderParts);
    const double order = orders[s] / kOrderParts;
    logs[s] = std::log(point.x[s]) - order * std::log(point.mu) - root * (slope - order);
    divisor = std::gcd(divisor, static_cast<int>(orders[s]));
  }
  std::vector<double> played = logs;
  for (size_t s = 0; s < logs.size(); ++s) played[s] = orders[s] > 0 ? -HUGE_VAL : logs[s];
  form.NormaliseLogs(played);
  for (double& entry : played) entry = std::exp(entry);

  for (double& order : orders) order /= std::max(divisor, 1);
  return {form.Split(played, 1), {form.Split(orders, 0), form.Split(logs, 0)}};
}

}  // namespace nearnash
