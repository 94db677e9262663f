// A multifrontal LU that exchanges rows only within a front, so that its pattern is found once and
// its work is dense.
//
// A narrow infoset's constraint first removes its likeliest action, and that action's row removes
// the infoset's value. Where play is pure, what is left has a large diagonal. Elsewhere the errors
// grow as mu falls. Newton's method mostly tolerates that, and a path that does not can be followed
// again with SparseLu.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/path/fronts.h"
#include "engine/path/lu.h"
#include "kernels/dense.h"
#include "kernels/targets.h"

namespace nearnash::path {
namespace {

// A panel is applied to this many columns at a time, whose rows of U fill half of the second-level
// cache. Each such part is one thread's work, so their number does not move the result.
constexpr size_t kUpdatedColumns = 192;
constexpr double kMultiplicationsPerPoll = 2e7;  // A few milliseconds.
// Lu::flops counts as for scalar code. The dense kernels are this many times as fast, while a
// factorisation and its solves take about this long for each entry of a front.
constexpr double kKernelSpeed = 12;
constexpr double kFlopsPerFrontEntry = 3;
constexpr size_t kMostStoredEntries = 500'000'000;  // 4 GB.

class Multifrontal final : public Lu {
 public:
  Multifrontal(Index size, std::span<const Infoset> infosets, std::span<const Entry> entries)
      : infosets_(infosets.begin(), infosets.end()),
        sequences_(size - static_cast<Index>(infosets.size())),
        fronts_(FindFronts(size, infosets, entries)),
        layouts_(fronts_.size()) {
    if (!Allocate()) {
      flops = INFINITY;
      return;
    }
    PlaceEntries(size, entries);
  }

  int Factor(const StopCheck& stopped) override {
    factors_.resize(stored_ + kDenseSlack);
    stack_.resize(stacked_);
    const FlushDenormals flush;
    shares_.clear();
    remainders_.clear();
    int sign = 1;
    double unpolled = 0;
    for (size_t f = 0; f < fronts_.size(); ++f) {
      const Layout& layout = layouts_[f];
      if (layout.leaf) Clear(f);
      double* const matrix = Matrix(f).data;
      for (Index at = layout.first_slot; at < layout.end_slot; ++at)
        matrix[places_[at]] += values[at];
      sign *= RemoveLeads(f);
      for (size_t begin = 0; begin < layout.pivots; begin += kPanelColumns) {
        sign *= EliminatePanel(f, begin);
        unpolled +=
            FrontMultiplications(std::min<size_t>(layout.pivots, kPanelColumns), layout.size);
        if (sign == 0 || (unpolled > kMultiplicationsPerPoll && stopped())) return 0;
        if (unpolled > kMultiplicationsPerPoll) unpolled = 0;
      }
      Keep(f);
      if (fronts_[f].parent != Front::kRoot) AddToParent(f);
    }
    return sign;
  }

  void Solve(std::span<double> vector) override {
    const FlushDenormals flush;
    for (size_t f = 0; f < fronts_.size(); ++f) Forward(f, vector.data());
    for (size_t f = fronts_.size(); f-- > 0;) Backward(f, vector.data());
  }

 private:
  // A front's rows and columns are its pivots', its boundary's, and one for each narrow infoset's
  // lead, which is removed first. Until the leads are known, the last actions stand there.
  struct Layout {
    Index pivots, size, stride;
    size_t matrix;   // In `stack_`, after its parent's.
    size_t factors;  // In `factors_`.
    Index first_pivot;
    Index first_slot, end_slot;
    Index end_share, end_remainder;  // Both lists are in the order of elimination.
    bool leaf = true;
    bool first_child = false;
    std::vector<Index> in_parent;  // By place in the boundary.
  };

  // Multiples of a lead's row and column are added to those of another sequence.
  struct Share {
    Index lead, other;
    double row, column;
  };

  // A lead takes up what its infoset's constraint lacks.
  struct Remainder {
    Index lead, constraint;
    double factor;
  };

  bool Narrow(Index unknown) const {
    return unknown >= sequences_ && infosets_[unknown - sequences_].actions <= kWidestInFront;
  }

  FrontalMatrix Matrix(size_t f) {
    const Layout& layout = layouts_[f];
    return {stack_.data() + layout.matrix, layout.size, layout.pivots, layout.stride};
  }
  size_t Area(size_t f) const {
    return size_t{layouts_[f].stride} * (layouts_[f].size + fronts_[f].infosets.size());
  }
  FrontFactors Factors(size_t f) const {
    return {factors_.data() + layouts_[f].factors, layouts_[f].size, layouts_[f].pivots};
  }
  void Clear(size_t f) { std::fill_n(Matrix(f).data, Area(f), 0); }

  // False if it would take too much memory.
  bool Allocate() {
    size_t largest = 0;
    Index pivots = 0;
    for (size_t f = 0; f < fronts_.size(); ++f) {
      const Front& front = fronts_[f];
      Layout& layout = layouts_[f];
      layout.pivots = static_cast<Index>(front.loose.size());
      for (const Index k : front.infosets) layout.pivots += infosets_[k].actions - 1;
      layout.size = layout.pivots + static_cast<Index>(front.boundary.size());
      const size_t rows = layout.size + std::max(front.infosets.size(), kDenseSlack - 1);
      // An odd number of cache lines spreads a row over the cache's sets.
      layout.stride =
          static_cast<Index>(((rows + kDenseSlack - 1) / kDenseSlack | 1) * kDenseSlack);
      layout.factors = stored_;
      layout.first_pivot = pivots;
      stored_ += layout.pivots * (layout.size + front.boundary.size());
      pivots += layout.pivots;
      largest = std::max<size_t>(largest, layout.size);
      flops += 2 * FrontMultiplications(layout.pivots, layout.size - layout.pivots) / kKernelSpeed +
               kFlopsPerFrontEntry * static_cast<double>(Area(f));
      if (front.parent != Front::kRoot)
        layout.first_child = std::exchange(layouts_[front.parent].leaf, false);
    }
    for (size_t f = fronts_.size(); f-- > 0;) {
      const Index parent = fronts_[f].parent;
      layouts_[f].matrix = parent == Front::kRoot ? 0 : layouts_[parent].matrix + Area(parent);
      stacked_ = std::max(stacked_, layouts_[f].matrix + Area(f));
    }
    if (stored_ + stacked_ > kMostStoredEntries) return false;
    for (auto* by_pivot : {&rows_, &columns_}) by_pivot->resize(pivots);
    forward_.resize(pivots + largest + kDenseSlack);
    solution_.resize(largest);
    threaded = largest > kUpdatedColumns;
    return true;
  }

  // Calls visit(unknown, its place) for all of a front's.
  template <class Visit>
  void ForEachPlace(size_t f, Visit&& visit) const {
    const Front& front = fronts_[f];
    Index place = 0;
    auto lead = static_cast<Index>(layouts_[f].size + front.infosets.size());
    for (const Index k : front.infosets) {
      const Index last = infosets_[k].first + infosets_[k].actions - 1;
      for (Index s = infosets_[k].first; s < last; ++s) visit(s, place++);
      visit(last, --lead);
    }
    for (const Index unknown : front.loose) visit(unknown, place++);
    for (const Index unknown : front.boundary) visit(unknown, place++);
  }

  // Entries go to the first front that has their row or column, in the order of the fronts. The
  // borders come after them.
  void PlaceEntries(Index size, std::span<const Entry> entries) {
    std::vector<Index> by_unknown(size + 1);
    const auto count = static_cast<Index>(fronts_.size());
    for (Index f = count; f-- > 0;) {
      const Layout& layout = layouts_[f];
      ForEachPlace(f, [&](Index unknown, Index place) {
        if (place < layout.pivots || place >= layout.size) by_unknown[unknown] = f;
      });
    }
    const auto special = [&](Index unknown) { return unknown == size || Narrow(unknown); };
    std::vector<Index> next(count + 1);
    slots.reserve(entries.size());
    for (const auto [row, column] : entries) {
      slots.push_back(
          special(row) || special(column) ? count : std::min(by_unknown[row], by_unknown[column]));
      ++next[slots.back()];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
    places_.resize(next[count]);
    values.resize(places_.size() + 2 * size_t{size} + 1);
    std::vector<Entry> sorted(places_.size());
    for (size_t e = 0; e < entries.size(); ++e) {
      slots[e] = slots[e] == count ? BorderSlot(entries[e], size) : next[slots[e]]++;
      if (slots[e] < sorted.size()) sorted[slots[e]] = entries[e];
    }

    std::vector<std::vector<Index>> children(count);
    parent_places_.resize(infosets_.size());
    for (Index f = 0; f < count; ++f) {
      Layout& layout = layouts_[f];
      ForEachPlace(f, [&](Index unknown, Index place) { by_unknown[unknown] = place; });
      layout.first_slot = f == 0 ? 0 : next[f - 1];
      layout.end_slot = next[f];
      for (Index at = layout.first_slot; at < layout.end_slot; ++at)
        places_[at] = by_unknown[sorted[at].column] * layout.stride + by_unknown[sorted[at].row];
      for (const Index k : fronts_[f].infosets) parent_places_[k] = by_unknown[infosets_[k].parent];
      for (const Index child : children[f]) {
        layouts_[child].in_parent = fronts_[child].boundary;
        for (Index& unknown : layouts_[child].in_parent) unknown = by_unknown[unknown];
      }
      if (fronts_[f].parent != Front::kRoot) children[fronts_[f].parent].push_back(f);
    }
  }

  // A narrow infoset's own column and row are its border. Each has an entry for each action, and
  // one for the parent sequence, which is kept under the infoset's unknown.
  size_t InColumn(Index unknown) const { return places_.size() + 2 * size_t{unknown}; }
  size_t InRow(Index unknown) const { return InColumn(unknown) + 1; }
  Index BorderSlot(Entry entry, Index size) const {
    const auto [sequence, own] = std::minmax(entry.row, entry.column);
    if (own == size) return static_cast<Index>(InColumn(size));
    const Index unknown = sequence == infosets_[own - sequences_].parent ? own : sequence;
    return static_cast<Index>(own == entry.column ? InColumn(unknown) : InRow(unknown));
  }

  // Returns their share of the determinant's sign.
  int RemoveLeads(size_t f) {
    const Front& front = fronts_[f];
    FrontalMatrix matrix = Matrix(f);
    matrix.size += front.infosets.size();
    Index* const unknowns = columns_.data() + layouts_[f].first_pivot;
    Index place = 0;
    int sign = 1;
    for (const Index k : front.infosets) {
      const Index parent = infosets_[k].parent;
      const Index first = infosets_[k].first;
      const Index last = first + infosets_[k].actions - 1;
      const Index lead = leads[k];
      const double per_column = 1 / values[InColumn(lead)];
      const double per_row = 1 / values[InRow(lead)];
      if (!std::isfinite(per_column) || !std::isfinite(per_row)) return 0;
      if ((per_column < 0) == (per_row < 0)) sign = -sign;
      std::array<Substitution, kWidestInFront> others;  // NOLINT(*-member-init)
      size_t count = 0;
      const auto substitute = [&](Index unknown, Index at) {
        const Share& share = shares_.emplace_back(
            Share{lead, unknown < sequences_ ? unknown : parent,
                  -per_column * values[InColumn(unknown)], -per_row * values[InRow(unknown)]});
        others[count++] = {at, share.row, share.column};
      };
      const size_t lead_place = lead == last ? matrix.size - 1 : place + lead - first;
      for (Index s = first; s < last; ++s, ++place)
        substitute(unknowns[place] = s == lead ? last : s, place);
      if (parent != sequences_) substitute(sequences_ + k, parent_places_[k]);
      remainders_.push_back({lead, sequences_ + k, per_row});
      SubstituteLast(matrix, lead_place, std::span(others).first(count));
      --matrix.size;
    }
    layouts_[f].end_share = static_cast<Index>(shares_.size());
    layouts_[f].end_remainder = static_cast<Index>(remainders_.size());
    std::ranges::copy(front.loose, unknowns + place);
    std::copy_n(unknowns, matrix.pivots, rows_.data() + layouts_[f].first_pivot);
    return sign;
  }

  int EliminatePanel(size_t f, size_t begin) {
    const FrontalMatrix matrix = Matrix(f);
    const size_t end = std::min(begin + kPanelColumns, matrix.pivots);
    const int sign = FactorPanel(matrix, begin, end, rows_.data() + layouts_[f].first_pivot);
    const auto update = [&](size_t first) {
      UpdateColumns(matrix, begin, end, first, std::min(first + kUpdatedColumns, matrix.size));
    };
    if (matrix.size - end <= kUpdatedColumns) {
      if (end < matrix.size) update(end);
    } else {
      tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(end, matrix.size, kUpdatedColumns, [&](size_t first) {
          const FlushDenormals worker;
          update(first);
        });
      });
    }
    return sign;
  }

  void Keep(size_t f) {
    const FrontalMatrix matrix = Matrix(f);
    double* to = factors_.data() + layouts_[f].factors;
    for (size_t j = 0; j < matrix.size; ++j)
      to = std::copy_n(matrix.column(j), j < matrix.pivots ? matrix.size : matrix.pivots, to);
  }

  void AddToParent(size_t f) {
    if (layouts_[f].first_child) Clear(fronts_[f].parent);
    const FrontalMatrix own = Matrix(f);
    const FrontalMatrix parent = Matrix(fronts_[f].parent);
    const std::span<const Index> places = layouts_[f].in_parent;
    for (size_t j = 0; j < places.size(); ++j) {
      const double* from = own.column(own.pivots + j) + own.pivots;
      double* to = parent.column(places[j]);
      for (size_t i = 0; i < places.size(); ++i) to[places[i]] += from[i];
    }
  }

  // Both solves use the next fronts' part of `forward_` as scratch.
  void Forward(size_t f, double* vector) {
    const Front& front = fronts_[f];
    const Layout& layout = layouts_[f];
    for (Index at = f == 0 ? 0 : layouts_[f - 1].end_share; at < layout.end_share; ++at)
      vector[shares_[at].other] += shares_[at].row * vector[shares_[at].lead];
    double* const own = forward_.data() + layout.first_pivot;
    double* const rest = own + layout.pivots;
    for (Index i = 0; i < layout.pivots; ++i) own[i] = vector[rows_[layout.first_pivot + i]];
    for (size_t i = 0; i < front.boundary.size(); ++i) rest[i] = vector[front.boundary[i]];
    SolveLower(Factors(f), own);
    for (size_t i = 0; i < front.boundary.size(); ++i) vector[front.boundary[i]] = rest[i];
  }

  void Backward(size_t f, double* vector) {
    const Front& front = fronts_[f];
    const Layout& layout = layouts_[f];
    for (size_t i = 0; i < front.boundary.size(); ++i)
      solution_[layout.pivots + i] = vector[front.boundary[i]];
    SolveUpper(Factors(f), forward_.data() + layout.first_pivot, solution_.data());
    for (Index i = 0; i < layout.pivots; ++i)
      vector[columns_[layout.first_pivot + i]] = solution_[i];
    for (const auto [lead, constraint, factor] :
         std::span(remainders_).first(layout.end_remainder).last(front.infosets.size()))
      vector[lead] = factor * vector[constraint];
    for (Index at = layout.end_share, first = f == 0 ? 0 : layouts_[f - 1].end_share; at-- > first;)
      vector[shares_[at].lead] += shares_[at].column * vector[shares_[at].other];
  }

  std::vector<Infoset> infosets_;
  Index sequences_;
  std::vector<Front> fronts_;
  std::vector<Layout> layouts_;
  std::vector<Index> places_;         // By slot: in its front's matrix.
  std::vector<Index> parent_places_;  // By narrow infoset: its parent sequence's row in its front.
  std::vector<Share> shares_;
  std::vector<Remainder> remainders_;
  std::vector<Index> rows_;     // By pivot: the unknown whose row gave it.
  std::vector<Index> columns_;  // Likewise.
  size_t stored_ = 0;           // These two are allocated only when they are needed.
  size_t stacked_ = 0;
  std::vector<double> factors_;
  std::vector<double> stack_;  // The matrices of a front and of those above it.
  std::vector<double> forward_;
  std::vector<double> solution_;
};

}  // namespace

std::unique_ptr<Lu> FrontalLu(Index size, std::span<const Infoset> infosets,
                              std::span<const Entry> entries) {
  return std::make_unique<Multifrontal>(size, infosets, entries);
}

}  // namespace nearnash::path
