// Newton's method beside one path: its tangent, and the corrections that lead back to it.
#pragma once

#include <span>
#include <vector>

#include "engine/path/equations.h"

namespace nearnash::solve {

// Changes of x, z and mu as shares of their values at a station, and plain changes of y.
struct Change {
  std::vector<double> xy;  // By sequence, and then by infoset.
  std::vector<double> z;
  double mu = 0;

  void Scale(double factor);
  void Add(double factor, const Change& other);
  // These two ignore y, which the rest determines.
  double Dot(const Change& other) const;
  double Largest() const;
};

// Sets `moved` to `point` after the change.
void Apply(const Change& change, const Point& point, Point& moved);

// A point near the path, with what the factorisation there has told us.
struct Station {
  Point point;
  Change tangent;       // Of length 1.
  Change correction;    // At right angles to the tangent.
  double distance = 0;  // From the path: the correction's largest entry.
};

enum class Heading {
  // The way that leads away from the cold start, even if mu rises at first.
  kOnward,
  // The way in which mu falls at first. It can end at an equilibrium that no cold path reaches, or
  // run back to mu = infinity.
  kDownhill,
};

class Newton {
 public:
  // Follows the path through `start`. `equations` must outlive this.
  Newton(Equations& equations, const Point& start, Heading heading);

  // Factorises at the station's point and fills in the rest. False if the numbers break down.
  bool Survey(Station& station);
  // The change that cancels the residuals at `point`. `base` must be the last station surveyed.
  void Correct(const Station& base, const Point& point, Change& change);

  std::span<const double> weights() const { return weights_; }

 private:
  void SolveFor(const Point& base, Change& change);

  Equations& equations_;
  int orientation_;  // The determinant's sign where mu falls; 0 until the first survey settles it.
  std::vector<double> weights_;
  std::vector<double> values_;
};

}  // namespace nearnash::solve
