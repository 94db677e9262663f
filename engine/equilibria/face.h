// A face of one player's best-response polytope, in exact integers.
//
// The polytope is {x >= 0 : B x <= 1}, where B holds the opponent's payoffs, made positive. Each
// inequality has a label: an own strategy, tight where it is not played, or one of the opponent's,
// tight where it is a best response. A face is held as a simplex tableau at one of its vertices.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace nearnash::equilibria {

using IntegerMatrix = std::vector<std::vector<mpz_class>>;

class Face {
 public:
  // The whole polytope. `payoffs` is [opponent's strategy][own strategy]. The two players'
  // strategies take consecutive labels from `first_own` and `first_opposing`. `poll`, which
  // must outlive the face and its copies, is called before each pivot and may throw.
  Face(const IntegerMatrix& payoffs, size_t first_own, size_t first_opposing,
       const std::function<void()>& poll);

  // Shrinks to the part where the label is tight. Returns false, and is then of no more use, if
  // there is none.
  bool Tighten(size_t label);

  // By label: whether it is tight on the whole face.
  const std::vector<bool>& tight() const { return tight_; }
  // The labels that are not tight at the present vertex.
  std::vector<size_t> SlackAtVertex() const;
  // The present vertex as a mixed strategy. Empty at the origin.
  std::vector<mpq_class> Mixture() const;

  // By label: roughly how far the vertex is from making it tight. Infinite only if the label is
  // tight nowhere on the face.
  std::vector<double> Distances() const;

 private:
  // determinant * (the slack of `label`) = value - sum over columns of entry * (the column's slack)
  struct Row {
    size_t label;
    mpz_class value;
    std::vector<mpz_class> entries;
  };

  bool IsOwn(size_t label) const { return label >= first_own_ && label < first_own_ + own_; }
  std::optional<size_t> RowOf(size_t label) const;
  std::optional<size_t> Entering(const Row& row, int sign, bool stalled) const;
  size_t Leaving(size_t column, std::optional<size_t> preferred) const;
  void Pivot(size_t row, size_t column);
  void DropColumn(size_t column);
  void DropZeroRow(size_t row);
  bool CanBeSlack(size_t row);
  void DropImpliedEqualities();

  const std::function<void()>* poll_;
  size_t first_own_;
  size_t own_;
  double own_unit_;  // Of x, beside which the other slacks have the unit 1.
  std::vector<Row> rows_;
  std::vector<size_t> columns_;  // Their labels.
  mpz_class determinant_ = 1;
  std::vector<bool> tight_;
};

}  // namespace nearnash::equilibria
