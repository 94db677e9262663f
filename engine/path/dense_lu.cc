#include <Eigen/LU>

#include <cmath>

#include "engine/path/lu.h"

namespace nearnash::solve {
namespace {

class EigenLu final : public Lu {
 public:
  EigenLu(Index size, std::span<const Entry> entries) : size_(size), lu_(size) {
    const Index ignored = size * size;
    slots.reserve(entries.size());
    for (const auto [row, column] : entries) {
      slots.push_back(row == size || column == size ? ignored : column * size + row);
    }
    values.resize(ignored + 1);
    flops = DenseFlops(size);
  }

  int Factor() override {
    lu_.compute(Eigen::Map<const Eigen::MatrixXd>(values.data(), size_, size_));
    auto sign = static_cast<int>(lu_.permutationP().determinant());
    for (const double pivot : lu_.matrixLU().diagonal()) {
      if (pivot == 0 || !std::isfinite(pivot)) return 0;
      if (pivot < 0) sign = -sign;
    }
    return sign;
  }

  void Solve(std::span<double> vector) override {
    Eigen::Map<Eigen::VectorXd> given(vector.data(), size_);
    solution_ = lu_.solve(given);
    given = solution_;
  }

 private:
  Index size_;
  Eigen::PartialPivLU<Eigen::MatrixXd> lu_;
  Eigen::VectorXd solution_;
};

}  // namespace

std::unique_ptr<Lu> DenseLu(Index size, std::span<const Infoset>, std::span<const Entry> entries) {
  return std::make_unique<EigenLu>(size, entries);
}

}  // namespace nearnash::solve
