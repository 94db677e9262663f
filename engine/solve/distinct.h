#pragma once

#include <utility>
#include <vector>

#include "nearnash/solve.h"

namespace nearnash {

// Solutions whose distributions over the terminals differ, so that those which differ only off the
// path of play count once.
class DistinctSolutions {
 public:
  // `game` must outlive this.
  explicit DistinctSolutions(const Game& game) : game_(game) {}

  // Returns whether the solution was new, and so kept.
  bool Add(Solution solution);
  size_t size() const { return solutions_.size(); }
  std::vector<Solution> Take() && { return std::move(solutions_); }

 private:
  const Game& game_;
  std::vector<Solution> solutions_;
  std::vector<std::vector<double>> outcomes_;  // [solution][terminal]: its probability.
};

}  // namespace nearnash
