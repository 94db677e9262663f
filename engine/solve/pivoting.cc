#include "engine/solve/pivoting.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "engine/solve/pure.h"

namespace nearnash::solve {
namespace {

using Side = SequenceForm::Side;

constexpr Index kMostPivots = 20;  // On one path.
constexpr double kSmallestPivot = 1e-9;

// One player's polytope {x >= 0 : M x <= 1}, where M holds the other's payoffs, moved into [1, 2].
// An action's label stands for its probability here and for its slack in the other's tableau.
class Tableau {
 public:
  Tableau(const Side& own, Index own_label, const Side& other, Index other_label)
      : own_label_(own_label),
        other_label_(other_label),
        basic_(other.infosets[0].actions),
        nonbasic_(own.infosets[0].actions),
        width_(nonbasic_.size() + 1),
        first_(basic_.size() * width_, 1) {
    for (size_t z = 0; z < own.last.size(); ++z) {
      first_[(other.last[z] - 1) * width_ + own.last[z] - 1] += ShareOfRange(other, z);
    }
  }

  void Reset() {
    entries_ = first_;
    std::iota(basic_.begin(), basic_.end(), other_label_);
    std::iota(nonbasic_.begin(), nonbasic_.end(), own_label_);
  }

  // Brings the label into the basis, and returns the one that leaves.
  std::optional<Index> Pivot(Index label) {
    const size_t column = std::ranges::find(nonbasic_, label) - nonbasic_.begin();
    const std::optional<size_t> leaving = RatioTest(column);
    if (!leaving) return std::nullopt;
    const std::span<double> pivot_row = Row(*leaving);
    const double scale = 1 / std::exchange(pivot_row[column], 1);
    for (double& entry : pivot_row) entry *= scale;
    for (size_t r = 0; r < basic_.size(); ++r) {
      if (r == *leaving) continue;
      const std::span<double> row = Row(r);
      const double factor = std::exchange(row[column], 0);
      for (size_t c = 0; c < width_; ++c) row[c] -= factor * pivot_row[c];
    }
    std::swap(basic_[*leaving], nonbasic_[column]);
    return nonbasic_[column];
  }

  // By sequence.
  std::vector<double> Weights() {
    std::vector<double> weights(width_);
    for (size_t r = 0; r < basic_.size(); ++r) {
      if (basic_[r] >= own_label_ && basic_[r] < own_label_ + nonbasic_.size()) {
        weights[basic_[r] - own_label_ + 1] = std::max(0.0, Row(r).back());
      }
    }
    return weights;
  }

 private:
  std::span<double> Row(size_t r) { return std::span(entries_).subspan(r * width_, width_); }

  std::optional<size_t> RatioTest(size_t column) {
    std::optional<size_t> leaving;
    double least = 0;
    for (size_t r = 0; r < basic_.size(); ++r) {
      if (Row(r)[column] < kSmallestPivot) continue;
      const double ratio = Row(r).back() / Row(r)[column];
      if (leaving && ratio >= least) continue;
      leaving = r;
      least = ratio;
    }
    return leaving;
  }

  Index own_label_;  // Of the first action.
  Index other_label_;
  std::vector<Index> basic_;     // By row.
  std::vector<Index> nonbasic_;  // By column. A last column holds the right-hand side.
  size_t width_;
  std::vector<double> first_;
  std::vector<double> entries_;
};

}  // namespace

std::optional<SequenceWeights> ShortPivotingPath(const SequenceForm& form, Monitor& monitor) {
  if (Movers(form) != 2) return std::nullopt;
  const auto moves = [](const Side& side) { return !side.infosets.empty(); };
  const auto first = std::ranges::find_if(form.sides, moves);
  const auto second = std::find_if(first + 1, form.sides.end(), moves);
  const Index rows = first->infosets[0].actions;
  const Index columns = second->infosets[0].actions;
  const Index narrow = std::min(rows, columns);
  // In a larger constant-sum game no path is short, while the barrier path never turns.
  if (narrow > kMostPivots && IsConstantSum(form)) return std::nullopt;

  std::array tableaux{Tableau(*first, 0, *second, rows), Tableau(*second, rows, *first, 0)};
  // A factorisation costs about as much as `narrow` pivots, so all this costs at most about twenty.
  const Index labels = std::min<Index>(rows + columns, 2 + narrow);
  for (Index dropped = 0; dropped < labels; ++dropped) {
    for (Tableau& tableau : tableaux) tableau.Reset();
    std::optional<Index> label = dropped;
    for (Index pivots = 0; pivots < kMostPivots && label; ++pivots) {
      if (monitor.Stopped()) return std::nullopt;
      label = tableaux[(pivots + (dropped < rows ? 0 : 1)) % 2].Pivot(*label);
      if (label != dropped) continue;
      SequenceWeights weights(form.players(), {1});
      weights[first - form.sides.begin()] = tableaux[0].Weights();
      weights[second - form.sides.begin()] = tableaux[1].Weights();
      return weights;
    }
  }
  return std::nullopt;
}

}  // namespace nearnash::solve
