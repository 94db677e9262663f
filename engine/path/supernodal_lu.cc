// A right-looking supernodal LU that exchanges rows only within a supernode, so that its pattern is
// found once and its work is dense. Its errors grow as mu falls. Newton's method mostly
// tolerates that, and a path that does not can be followed again with SparseLu.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/path/lu.h"
#include "engine/path/supernodes.h"
#include "kernels/dense.h"
#include "kernels/targets.h"

namespace nearnash::path {
namespace {

// A supernode with this many multiplications, a tenth of a millisecond, is worth other threads.
// Each update is made by one thread, in a fixed order, so their number does not move the result.
constexpr size_t kParallelMultiplications = 2'000'000;
constexpr size_t kMultiplicationsPerPoll = 20'000'000;
// Lu::flops counts as for scalar code. The dense kernels are this many times as fast, while
// clearing and solving with the factors takes about this long for each of their entries.
constexpr double kKernelSpeed = 10;
constexpr double kFlopsPerFactorEntry = 10;
// The factors may take 4 GB.
constexpr size_t kMostFactorEntries = 500'000'000;

class Supernodal final : public Lu {
 public:
  Supernodal(Supernodes found, std::span<const Entry> entries)
      : pivot_of_(std::move(found.pivot_of)),
        nodes_(std::move(found.nodes)),
        node_of_(pivot_of_.size()),
        swaps_(pivot_of_.size()),
        work_(pivot_of_.size()) {
    for (Index k = 0; k < nodes_.size(); ++k) {
      const Supernode& node = nodes_[k];
      std::fill_n(node_of_.begin() + node.first, node.width, k);
      const size_t stored = node.width * (node.width + 2 * node.below.size());
      offsets_.push_back(offsets_.back() + stored);
      flops += 2 * static_cast<double>(Multiplications(node)) / kKernelSpeed +
               kFlopsPerFactorEntry * static_cast<double>(stored);
    }
    if (offsets_.back() > kMostFactorEntries) {
      flops = INFINITY;
      return;
    }
    PlanUpdates();
    slots.reserve(entries.size());
    for (const Entry entry : entries) slots.push_back(static_cast<Index>(Slot(entry)));
    values.resize(offsets_.back() + 1);
  }

  int Factor(const StopCheck& stopped) override {
    const FlushDenormals flush;
    int sign = 1;
    for (size_t k = 0, unpolled = 0; k < nodes_.size(); ++k) {
      sign *= FactorPanels(k);
      const size_t work = Multiplications(nodes_[k]);
      if (sign == 0) return 0;
      if (work < kParallelMultiplications) {
        for (size_t u = first_update_[k]; u < first_update_[k + 1]; ++u) Apply(k, updates_[u]);
      } else {
        tbb::this_task_arena::isolate([&] {
          tbb::parallel_for(first_update_[k], first_update_[k + 1], [&](size_t u) {
            const FlushDenormals worker;
            Apply(k, updates_[u]);
          });
        });
      }
      if ((unpolled += work) < kMultiplicationsPerPoll) continue;
      if (stopped()) return 0;
      unpolled = 0;
    }
    return sign;
  }

  void Solve(std::span<double> vector) override {
    for (size_t i = 0; i < vector.size(); ++i) work_[pivot_of_[i]] = vector[i];
    for (size_t k = 0; k < nodes_.size(); ++k) SolveLower(k);
    for (size_t k = nodes_.size(); k-- > 0;) SolveUpper(k);
    for (size_t i = 0; i < vector.size(); ++i) vector[i] = work_[pivot_of_[i]];
  }

 private:
  // What a supernode subtracts from a later one.
  struct Update {
    Index target;
    Index begin, end;  // The part of `below` that lies in the target's own pivots.
    size_t places;     // In places_: the target's row for each of `below` from `begin` on.
  };

  static size_t Multiplications(const Supernode& node) {
    const size_t mean_rows = node.below.size() + node.width / 2;
    return node.width * mean_rows * mean_rows;
  }

  // A supernode's columns: its diagonal block, and under that its part of L.
  Panel Lower(size_t k) {
    const size_t rows = nodes_[k].width + nodes_[k].below.size();
    return {values.data() + offsets_[k], rows, rows};
  }
  // The rest of its rows, transposed.
  Panel Upper(size_t k) {
    const size_t rows = nodes_[k].below.size();
    return {values.data() + offsets_[k + 1] - rows * nodes_[k].width, rows, rows};
  }

  // The row of a pivot in a supernode's lower panel.
  static Index Place(const Supernode& node, Index pivot) {
    if (pivot < node.first + node.width) return pivot - node.first;
    // In a dense matrix nothing is skipped.
    const Index guess = pivot - node.below[0];
    if (guess < node.below.size() && node.below[guess] == pivot) return node.width + guess;
    return node.width + (std::ranges::lower_bound(node.below, pivot) - node.below.begin());
  }

  size_t Slot(Entry entry) const {
    if (std::max(entry.row, entry.column) == pivot_of_.size()) return offsets_.back();
    const Index row = pivot_of_[entry.row];
    const Index column = pivot_of_[entry.column];
    const Index k = node_of_[std::min(row, column)];
    const Supernode& node = nodes_[k];
    const size_t below = node.below.size();
    if (column < node.first + node.width) {
      return offsets_[k] + (column - node.first) * (node.width + below) + Place(node, row);
    }
    return offsets_[k + 1] - (node.first + node.width - row) * below + Place(node, column) -
           node.width;
  }

  void PlanUpdates() {
    size_t longest = 0;
    for (const Supernode& node : nodes_) {
      const std::vector<Index>& below = node.below;
      for (Index begin = 0, end = 0; begin < below.size(); begin = end) {
        const Index target = node_of_[below[begin]];
        while (end < below.size() && node_of_[below[end]] == target) ++end;
        updates_.push_back({target, begin, end, places_.size()});
        for (Index at = begin; at < below.size(); ++at) {
          places_.push_back(Place(nodes_[target], below[at]));
        }
      }
      first_update_.push_back(updates_.size());
      longest = std::max(longest, below.size());
    }
    gathered_.resize(longest);
  }

  // Returns the supernode's share of the determinant's sign.
  int FactorPanels(size_t k) {
    const size_t width = nodes_[k].width;
    const Panel lower = Lower(k);
    const Panel upper = Upper(k);
    const auto column = [&](size_t j) { return lower.data + j * lower.stride; };
    int sign = 1;
    for (size_t j = 0; j < width; ++j) {
      double* own = column(j);
      const size_t row = std::ranges::max_element(own + j, own + width, {},
                                                  [](double entry) { return std::abs(entry); }) -
                         own;
      swaps_[nodes_[k].first + j] = static_cast<Index>(row);
      if (row != j) {
        for (size_t c = 0; c < width; ++c) std::swap(column(c)[j], column(c)[row]);
        std::swap_ranges(upper.data + j * upper.stride, upper.data + (j + 1) * upper.stride,
                         upper.data + row * upper.stride);
      }
      const double pivot = own[j];
      if (pivot == 0 || !std::isfinite(pivot)) return 0;
      if ((pivot < 0) != (row != j)) sign = -sign;
      for (size_t i = j + 1; i < width; ++i) own[i] /= pivot;
      for (size_t c = j + 1; c < width; ++c) {
        double* later = column(c);
        const double factor = later[j];
        if (factor == 0) continue;
        for (size_t i = j + 1; i < width; ++i) later[i] -= factor * own[i];
      }
    }
    DivideByTriangle(lower.Rows(width, lower.rows), {lower.data, width, 1, lower.stride, false});
    DivideByTriangle(upper, {lower.data, width, lower.stride, 1, true});
    return sign;
  }

  void Apply(size_t k, const Update& update) {
    const size_t width = nodes_[k].width;
    const Panel upper = Upper(k);
    const Panel lower = Lower(k).Rows(width, width + upper.rows);
    const auto [target, begin, end, first_place] = update;
    const Index* places = &places_[first_place];
    SubtractProduct(lower.Rows(begin, lower.rows), upper.Rows(begin, end), width,
                    Lower(target).data, Lower(target).stride, places, places);
    // The upper panel has no rows for the diagonal block.
    SubtractProduct(upper.Rows(end, upper.rows), lower.Rows(begin, end), width,
                    Upper(target).data - nodes_[target].width, Upper(target).stride,
                    places + (end - begin), places);
  }

  void SolveLower(size_t k) {
    const auto& [first, width, below] = nodes_[k];
    const Panel lower = Lower(k);
    double* own = &work_[first];
    double* sums = gathered_.data();
    for (Index j = 0; j < width; ++j) std::swap(own[j], own[swaps_[first + j]]);
    std::fill_n(sums, below.size(), 0);
    for (Index j = 0; j < width; ++j) {
      const double* column = lower.data + j * lower.stride;
      const double factor = own[j];
      for (size_t i = j + 1; i < width; ++i) own[i] -= factor * column[i];
    }
    AddColumns(lower.Rows(width, lower.rows), width, own, sums);
    for (size_t i = 0; i < below.size(); ++i) work_[below[i]] -= sums[i];
  }

  void SolveUpper(size_t k) {
    const auto& [first, width, below] = nodes_[k];
    const Panel lower = Lower(k);
    double* own = &work_[first];
    for (size_t i = 0; i < below.size(); ++i) gathered_[i] = work_[below[i]];
    SubtractRows(Upper(k), width, gathered_.data(), own);
    for (Index j = width; j-- > 0;) {
      const double* column = lower.data + j * lower.stride;
      const double solved = own[j] /= column[j];
      for (size_t i = 0; i < j; ++i) own[i] -= solved * column[i];
    }
  }

  std::vector<Index> pivot_of_;
  std::vector<Supernode> nodes_;
  std::vector<Index> node_of_;              // By pivot.
  std::vector<size_t> offsets_ = {0};       // By supernode, in `values`.
  std::vector<size_t> first_update_ = {0};  // By supernode.
  std::vector<Update> updates_;
  std::vector<Index> places_;
  std::vector<Index> swaps_;  // By pivot: the row of its block that gave it.
  std::vector<double> work_;
  std::vector<double> gathered_;
};

}  // namespace

std::unique_ptr<Lu> SupernodalLu(Index size, std::span<const Infoset> infosets,
                                 std::span<const Entry> entries) {
  return std::make_unique<Supernodal>(FindSupernodes(size, infosets, entries), entries);
}

}  // namespace nearnash::path
