// Fills the tables of one player's coefficients. Most games have few distinct ones, and storing
// equal steps once keeps the gradient in cache.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/learn/panels.h"

namespace nearnash {

class CoefficientTables {
 public:
  CoefficientTables(const Panels& found, size_t player, bool steering, Arrangement& arrangement);

  // Appends to `entries` where the coefficients of each of the panel's steps are.
  void Add(const Panels::Panel& panel, std::vector<Offset>& entries);

 private:
  std::span<Vectors* const> Tables() const { return {tables_.data(), steering_ ? 3U : 1U}; }
  void Append(const Panels::Panel& panel);

  const Panels& found_;
  size_t player_;
  bool steering_;
  const Arrangement& arrangement_;
  TermLayout& terms_;
  std::array<Vectors*, 3> tables_ = {&terms_.payoffs, &terms_.weights, &terms_.floors};
  std::vector<Offset> recent_;  // By hash: the latest entry that had it.
};

}  // namespace nearnash
