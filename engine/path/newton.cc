#include "engine/path/newton.h"

#include <algorithm>
#include <cmath>

namespace nearnash::solve {

void Change::Scale(double factor) {
  for (double& entry : xy) entry *= factor;
  for (double& entry : z) entry *= factor;
  mu *= factor;
}

void Change::Add(double factor, const Change& other) {
  for (size_t k = 0; k < xy.size(); ++k) xy[k] += factor * other.xy[k];
  for (size_t s = 0; s < z.size(); ++s) z[s] += factor * other.z[s];
  mu += factor * other.mu;
}

double Change::Dot(const Change& other) const {
  double sum = mu * other.mu;
  for (size_t s = 0; s < z.size(); ++s) sum += xy[s] * other.xy[s] + z[s] * other.z[s];
  return sum;
}

double Change::Largest() const {
  double largest = std::abs(mu);
  for (size_t s = 0; s < z.size(); ++s) {
    largest = std::max(largest, std::max(std::abs(xy[s]), std::abs(z[s])));
  }
  return largest;
}

void Apply(const Change& change, const Point& point, Point& moved) {
  moved = point;
  const size_t sequences = point.z.size();
  for (size_t s = 0; s < sequences; ++s) {
    moved.x[s] *= 1 + change.xy[s];
    moved.z[s] *= 1 + change.z[s];
  }
  for (size_t k = 0; k < point.y.size(); ++k) moved.y[k] += change.xy[sequences + k];
  moved.mu *= 1 + change.mu;
}

Newton::Newton(Equations& equations, const Point& start, Heading heading)
    : equations_(equations),
      orientation_(heading == Heading::kOnward ? 1 : 0),
      weights_(equations.sequences()) {
  for (size_t s = 0; s < weights_.size(); ++s) weights_[s] = start.x[s] * start.z[s] / start.mu;
}

bool Newton::Survey(Station& station) {
  const Point& point = station.point;
  const int sign = equations_.Factor(point);
  if (sign == 0) return false;
  if (orientation_ == 0) orientation_ = sign;

  Change& tangent = station.tangent;
  tangent.xy.assign(equations_.size(), 0);
  tangent.z.resize(weights_.size());
  for (size_t s = 0; s < weights_.size(); ++s) {
    tangent.xy[s] = tangent.z[s] = point.mu * weights_[s];
  }
  SolveFor(point, tangent);
  tangent.mu = 1;
  // Along a path, mu turns exactly where the determinant changes sign.
  const double length = std::sqrt(tangent.Dot(tangent));
  tangent.Scale(-sign * orientation_ / length);

  Correct(station, point, station.correction);
  station.distance = station.correction.Largest();
  return std::isfinite(length) && std::isfinite(station.correction.Dot(station.correction));
}

void Newton::Correct(const Station& base, const Point& point, Change& change) {
  change.xy.resize(equations_.size());
  change.z.resize(weights_.size());
  change.mu = 0;
  equations_.Gradient(point.x, values_);
  for (size_t k = point.y.size(); k-- > 0;) {
    const Infoset& infoset = equations_.infosets()[k];
    double total = 0;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      change.z[s] = point.mu * weights_[s] - point.x[s] * point.z[s];
      change.xy[s] = base.point.x[s] * (values_[s] - point.y[k] + point.z[s]) + change.z[s];
      total += point.x[s];
    }
    change.xy[weights_.size() + k] = total - point.x[infoset.parent];
    values_[infoset.parent] += equations_.copies()[k] * point.y[k];
  }
  SolveFor(base.point, change);
  change.Add(-change.Dot(base.tangent), base.tangent);
}

// Takes the matrix's right-hand side in `xy`, and the wanted changes of the products x z in `z`.
void Newton::SolveFor(const Point& base, Change& change) {
  equations_.Solve(change.xy);
  for (size_t s = 0; s < weights_.size(); ++s) {
    change.z[s] = change.z[s] / (base.x[s] * base.z[s]) - change.xy[s];
  }
}

}  // namespace nearnash::solve
