// The infosets' rows have no diagonal, and left to itself KLU then pivots on rows from far up the
// tree and fills in twenty times what it needs to. So the fill-reducing order is found for whole
// infosets, and each begins with two pivots that are always large: its constraint eliminates its
// likeliest action, and that action's row eliminates its value.
#include <klu.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <new>
#include <stdexcept>

#include "engine/path/lu.h"
#include "engine/path/ordering.h"

namespace nearnash::path {
namespace {

// How much smaller than its column's largest entry a planned pivot may be. Newton's method needs
// only a few digits, and each pivot that is passed over adds fill.
constexpr double kPivotThreshold = 1e-5;
// An infoset is eliminated with its actions. That couples them all, and so those of an infoset with
// this many are ordered one by one.
constexpr Index kWideInfoset = 8;
// A factorisation past this takes several milliseconds, which pays for a thread to watch it.
constexpr double kLongFlops = 2e7;
constexpr std::chrono::milliseconds kPollInterval(10);  // Too short for a person to notice.

int PermutationSign(const int* permutation, int size) {
  std::vector<bool> seen(size);
  int sign = 1;
  for (int start = 0; start < size; ++start) {
    if (seen[start]) continue;
    for (int at = permutation[start]; at != start; at = permutation[at]) {
      seen[at] = true;
      sign = -sign;
    }
  }
  return sign;
}

class Klu final : public Lu {
 public:
  Klu(Index size, std::span<const Infoset> infosets, std::span<const Entry> entries)
      : size_(static_cast<int>(size)),
        infosets_(infosets.begin(), infosets.end()),
        matrix_(Compress(size, entries)) {
    OrderVertices(entries);
    slots = std::move(matrix_.slots);
    values.resize(matrix_.rows.size() + 1);
    const double width = std::max(1.0, static_cast<double>(sequences() - infosets_.size()) /
                                           static_cast<double>(ordering_.order.size()));
    flops = 2 * ordering_.multiplications * width * width * width;
    klu_defaults(&common_);
    common_.btf = 0;
    common_.scale = -1;  // The rows come scaled by their sequences' probabilities.
    common_.tol = kPivotThreshold;
  }
  Klu(const Klu&) = delete;
  Klu& operator=(const Klu&) = delete;
  ~Klu() override { Free(); }

  int Factor(const StopCheck& stopped) override {
    Free();
    OrderPivots();
    int* const starts = matrix_.starts.data();
    int* const rows = matrix_.rows.data();
    symbolic_ =
        klu_analyze_given(size_, starts, rows, pivot_rows_.data(), pivot_columns_.data(), &common_);
    CheckStatus();
    std::future<bool> abandoned;
    {
      std::promise<void> running;  // Its destructor releases the watcher.
      if (flops >= kLongFlops)
        abandoned = std::async(&Klu::Watch, this, running.get_future(), stopped);
      numeric_ = klu_factor(starts, rows, values.data(), symbolic_, &common_);
    }
    if (abandoned.valid() && abandoned.get()) return 0;
    CheckStatus();
    if (common_.status == KLU_SINGULAR) return 0;
    int sign = PermutationSign(numeric_->Pnum, size_) * PermutationSign(symbolic_->Q, size_);
    for (const double pivot : std::span(static_cast<const double*>(numeric_->Udiag), size_)) {
      if (!std::isfinite(pivot)) return 0;
      if (pivot < 0) sign = -sign;
    }
    return sign;
  }

  void Solve(std::span<double> vector) override {
    klu_solve(symbolic_, numeric_, size_, 1, vector.data(), &common_);
    CheckStatus();
  }

 private:
  int sequences() const { return size_ - static_cast<int>(infosets_.size()); }

  // Negative statuses are errors. KLU_TOO_LARGE means that the factors overflow its indices.
  void CheckStatus() const {
    if (common_.status == KLU_INVALID) throw std::logic_error("KLU refused the Newton matrix");
    if (common_.status < KLU_OK) throw std::bad_alloc();
  }

  // KLU cannot be asked to stop. But it reads the matrix a column at a time and halts at the first
  // zero pivot, so clearing the values ends it at the next column. Returns whether it did that.
  bool Watch(const std::future<void>& finished, const StopCheck& stopped) {
    while (finished.wait_for(kPollInterval) == std::future_status::timeout) {
      if (!stopped()) continue;
      for (double& value : values) std::atomic_ref(value).store(0, std::memory_order_relaxed);
      return true;
    }
    return false;
  }

  void Free() {
    klu_free_numeric(&numeric_, &common_);
    klu_free_symbolic(&symbolic_, &common_);
  }

  // The graph has a vertex for each infoset, and then one for each action of the wide ones.
  void OrderVertices(std::span<const Entry> entries) {
    auto count = static_cast<Index>(infosets_.size());
    std::vector<Index> vertices(size_);
    for (Index k = 0; k < infosets_.size(); ++k) {
      const auto [parent, first, actions] = infosets_[k];
      vertices[sequences() + k] = k;
      for (Index s = first; s < first + actions; ++s) {
        vertices[s] = actions < kWideInfoset ? k : count++;
        if (actions >= kWideInfoset) loose_.push_back({k, s});
      }
    }
    ordering_ = MinimumDegree(Graph(entries, vertices));
  }

  void OrderPivots() {
    pivot_rows_.clear();
    pivot_columns_.clear();
    const auto pivot = [&](Index row, Index column) {
      pivot_rows_.push_back(static_cast<int>(row));
      pivot_columns_.push_back(static_cast<int>(column));
    };
    for (const Index k : ordering_.order) {
      if (k >= infosets_.size()) {
        const auto [infoset, s] = loose_[k - infosets_.size()];
        if (s != leads[infoset]) pivot(s, s);
        continue;
      }
      const Infoset& infoset = infosets_[k];
      pivot(sequences() + k, leads[k]);
      pivot(leads[k], sequences() + k);
      if (infoset.actions >= kWideInfoset) continue;
      for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
        if (s != leads[k]) pivot(s, s);
      }
    }
  }

  int size_;
  std::vector<Infoset> infosets_;
  Columns matrix_;
  struct LooseAction {
    Index infoset;
    Index sequence;
  };
  std::vector<LooseAction> loose_;
  Ordering ordering_{};
  std::vector<int> pivot_rows_;
  std::vector<int> pivot_columns_;
  klu_common common_{};
  klu_symbolic* symbolic_ = nullptr;
  klu_numeric* numeric_ = nullptr;
};

}  // namespace

std::unique_ptr<Lu> SparseLu(Index size, std::span<const Infoset> infosets,
                             std::span<const Entry> entries) {
  return std::make_unique<Klu>(size, infosets, entries);
}

}  // namespace nearnash::path
