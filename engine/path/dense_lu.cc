#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/path/lu.h"

namespace nearnash::path {
namespace {

// Eigen's LU cannot be stopped, so it gets no more columns than take about a tenth of a second.
constexpr Index kMostAtOnce = 1024;
// The columns before those are eliminated this many at a time: enough for a fast matrix product,
// and under half a second's work in the largest matrix that is factorised.
constexpr Index kPanel = 64;

class EigenLu final : public Lu {
 public:
  EigenLu(Index size, std::span<const Entry> entries)
      : size_(size),
        head_(size - std::min(size, kMostAtOnce)),
        tail_(size - head_),
        swaps_(head_),
        lu_(tail_) {
    const Index ignored = size * size;
    slots.reserve(entries.size());
    for (const auto [row, column] : entries) {
      slots.push_back(row == size || column == size ? ignored : column * size + row);
    }
    values.resize(ignored + 1);
    flops = DenseFlops(size);
  }

  int Factor(const StopCheck& stopped) override {
    int sign = 1;
    for (Index first = 0; first < head_ && sign != 0; first += kPanel) {
      sign *= stopped() ? 0 : EliminatePanel(first, std::min(first + kPanel, head_));
    }
    if (sign == 0) return 0;
    head_ == 0 ? lu_.compute(Matrix()) : lu_.compute(Matrix().bottomRightCorner(tail_, tail_));
    sign *= static_cast<int>(lu_.permutationP().determinant());
    for (const double pivot : lu_.matrixLU().diagonal()) {
      if (pivot == 0 || !std::isfinite(pivot)) return 0;
      if (pivot < 0) sign = -sign;
    }
    return sign;
  }

  void Solve(std::span<double> vector) override {
    Eigen::Map<Eigen::VectorXd> given(vector.data(), size_);
    auto head = given.head(head_);
    auto tail = given.tail(tail_);
    const auto a = Matrix();
    for (Index k = 0; k < head_; ++k) std::swap(given[k], given[swaps_[k]]);
    for (Index k = 0; k < head_; ++k)
      given.tail(size_ - k - 1) -= given[k] * a.col(k).tail(size_ - k - 1);
    solution_ = lu_.solve(tail);
    tail = solution_;
    if (head_ == 0) return;
    head -= a.topRightCorner(head_, tail_) * solution_;
    a.topLeftCorner(head_, head_).triangularView<Eigen::Upper>().solveInPlace(head);
  }

 private:
  Eigen::Map<Eigen::MatrixXd> Matrix() { return {values.data(), size_, size_}; }

  // One step of the right-looking block LU, in place. Returns its share of the determinant's sign.
  int EliminatePanel(Index first, Index end) {
    auto a = Matrix();
    int sign = 1;
    for (Index k = first; k < end; ++k) {
      a.col(k).tail(size_ - k).cwiseAbs().maxCoeff(&swaps_[k]);
      swaps_[k] += k;
      a.row(k).swap(a.row(swaps_[k]));
      const double pivot = a(k, k);
      if (pivot == 0 || !std::isfinite(pivot)) return 0;
      if ((pivot < 0) != (swaps_[k] != k)) sign = -sign;
      auto multipliers = a.col(k).tail(size_ - k - 1);
      multipliers /= pivot;
      for (Index j = k + 1; j < end; ++j) a.col(j).tail(size_ - k - 1) -= a(k, j) * multipliers;
    }
    const Index width = end - first;
    const Index rest = size_ - end;
    auto upper = a.block(first, end, width, rest);
    a.block(first, first, width, width).triangularView<Eigen::UnitLower>().solveInPlace(upper);
    a.bottomRightCorner(rest, rest).noalias() -= a.block(end, first, rest, width) * upper;
    return sign;
  }

  Index size_;
  Index head_;                // The columns that are eliminated in panels.
  Index tail_;                // The rest, whose Schur complement `lu_` factorises.
  std::vector<Index> swaps_;  // By column of the head: the row that gave its pivot.
  Eigen::PartialPivLU<Eigen::MatrixXd> lu_;
  Eigen::VectorXd solution_;
};

}  // namespace

std::unique_ptr<Lu> DenseLu(Index size, std::span<const Infoset>, std::span<const Entry> entries) {
  return std::make_unique<EigenLu>(size, entries);
}

}  // namespace nearnash::path
