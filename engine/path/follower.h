// Predictor-corrector continuation (Allgower and Georg, 1990) along the solutions of a homotopy's
// equations, from a large value of its parameter mu towards 0.
#pragma once

#include <functional>
#include <vector>

#include "engine/path/lu.h"

namespace nearnash::path {

// Each homotopy says what its primal unknowns x and its slacks z are.
struct Point {
  std::vector<double> x;
  std::vector<double> z;
  double mu = 0;
};

// Changes of x, z and mu as shares of their values at an iterate.
struct Change {
  std::vector<double> x;
  std::vector<double> z;
  double mu = 0;

  void Scale(double factor);
  void Add(double factor, const Change& other);
  double Dot(const Change& other) const;
  double Largest() const;
};

// A point near the path, with what the factorisation there has told us.
struct Iterate {
  Point point;
  Change tangent;       // Of length 1.
  Change correction;    // Newton's step back to the path, at right angles to the tangent.
  double distance = 0;  // From the path: the correction's largest entry.
};

// A path's equations, and the neighbourhood of the path that steps must stay in.
class Homotopy {
 public:
  virtual ~Homotopy() = default;

  // Factorises the Jacobian at a fixed mu, as Lu::Factor does. The point is `base` below.
  virtual int Factor(const Point& point, const StopCheck& stopped) = 0;
  // How the unknowns change with mu.
  virtual void Derivative(const Point& base, Change& change) = 0;
  // The change that cancels the residuals at `point`, and leaves mu alone.
  virtual void NewtonStep(const Point& base, const Point& point, Change& change) = 0;
  virtual void Move(const Point& base, const Change& change, Point& moved) const = 0;

  // How far to go along the tangent, after `damping` times the correction. `trust` is at most 1.
  virtual double StepLength(const Iterate& here, double damping, double trust) = 0;
  // What the corrector does with its pass number `pass`, which would change `step` by `size`.
  enum class Pass { kDiscard, kKeep, kKeepAndStop };
  virtual Pass JudgePass(const Change& step, const Change& corrected, double size, int pass) = 0;
  // Where a step of that length has landed, after so many retreats. Past a bifurcation the
  // determinant has changed its sign although the path goes straight on.
  enum class Landing { kOffPath, kOnPath, kPastBifurcation };
  virtual Landing JudgeStep(const Iterate& here, const Iterate& next, double length,
                            int retreats) = 0;
};

enum class Heading {
  // The way that leads away from the cold start, even if mu rises at first.
  kOnward,
  // The way in which mu falls at first. It can end at an equilibrium that no cold path reaches, or
  // run back to mu = infinity.
  kDownhill,
};

enum class PathStatus {
  kFollowing,
  kLost,        // The start is singular, or not even a very short step stays on the path.
  kClosedLoop,  // The path has come back to an earlier point.
  kStopped,     // By the caller's check.
};

class Follower {
 public:
  // `homotopy` must outlive this.
  Follower(Homotopy& homotopy, Point start, Heading heading, StopCheck stopped);

  // Goes to the next iterate; the first is the start. After any other status than kFollowing,
  // here() is still the last one. Without `retreat`, the first step that fails loses the path.
  PathStatus Advance(bool retreat = true);

  // Factorises at the iterate's point and fills in the rest. False if the numbers break down.
  bool Linearise(Iterate& iterate);
  // Takes any iterate onto the path by Newton's method, as closely as rounding allows. `along`, if
  // given, says each time how far to go along the tangent too.
  void Settle(Iterate& iterate, const std::function<double(const Iterate&)>& along = {});
  void SettleHere() { Settle(here_); }

  const Iterate& here() const { return here_; }
  size_t factorisations() const { return factorisations_; }

 private:
  void Predict(double damping);
  void Correct();
  bool Returned();

  Homotopy& homotopy_;
  StopCheck stopped_;
  int orientation_;  // The determinant's sign where mu falls; 0 until the start settles it.
  Iterate here_;
  Iterate next_;
  bool factorised_here_ = false;  // The homotopy holds the factorisation of `here_`.
  size_t factorisations_ = 0;
  double trust_ = 1;
  double length_ = 0;  // Of the last step, along the tangent.
  Change step_;
  Change corrected_;
  // A return is noticed by Brent's method: the landmark moves up whenever the steps have doubled.
  Iterate landmark_;
  size_t steps_ = 0;
  double travelled_ = 0;  // Since the landmark.
};

}  // namespace nearnash::path
