// A vertex is a narrow infoset with its actions, or a loose unknown. It goes by the number of its
// infoset's unknown, or by its own. A boundary holds single sequences. So in a game of public moves
// and private types, a front is about one public node, and its boundary is the players' last
// sequences before that.
#include "engine/path/fronts.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "engine/path/ordering.h"

namespace nearnash::path {
namespace {

// What a front costs beside its elimination, in multiplications: clearing its Schur complement and
// adding it to the parent's, and a fixed part.
double FrontOverhead(double boundary) {
  constexpr double kPerEntry = 20;
  constexpr double kFixed = 1200;
  return kPerEntry * boundary * boundary + kFixed;
}

// Merging saves overheads but multiplies zeros, and the best balance is where those cost about the
// same. They may cost this many overheads, since the kernels are faster on wider fronts.
constexpr double kMostWaste = 2;

class UnknownSet {
 public:
  explicit UnknownSet(size_t size) : held_(size) {}

  bool Holds(Index unknown) const { return held_[unknown] != 0; }
  void Add(Index unknown) {
    if (std::exchange(held_[unknown], 1) == 0) members_.push_back(unknown);
  }
  const std::vector<Index>& members() const { return members_; }
  void Clear() {
    for (const Index unknown : members_) held_[unknown] = 0;
    members_.clear();
  }

 private:
  std::vector<char> held_;
  std::vector<Index> members_;
};

// Consecutive vertices of the order, which make one front.
struct Group {
  Index begin;
  Index end;
  std::vector<Index> boundary;
  uint64_t earliest;  // The boundary's first unknown, and in the high half its vertex's rank.
  Index parent;
};

class FrontFinder {
 public:
  FrontFinder(Index size, std::span<const Infoset> infosets, std::span<const Entry> entries)
      : infosets_(infosets),
        sequences_(size - static_cast<Index>(infosets.size())),
        vertices_(size),
        ranks_(size),
        open_(size),
        own_(size) {
    std::iota(vertices_.begin(), vertices_.end(), 0);
    for (Index v = sequences_; v < size; ++v) {
      const auto [first, count] = Unknowns(v);
      std::fill_n(vertices_.begin() + first, count, v);
    }
    SetOrder(ChildrenFirst(WantedOrder(entries)));
    FindLaterNeighbours(entries);
  }

  // The first pass gives the elimination tree. Its postorder puts alike vertices side by side, and
  // the second pass merges those.
  std::vector<Front> Find() && {
    Eliminate(/*merge=*/false);
    std::vector<Index> order(order_.size());
    for (Index rank = 0; const Index place : Postorder()) order[place] = order_[rank++];
    SetOrder(std::move(order));
    Eliminate(/*merge=*/true);

    const std::vector<Index> places = Postorder();
    std::vector<Front> fronts(groups_.size());
    for (size_t g = 0; g < groups_.size(); ++g) {
      Front& front = fronts[places[g]];
      for (Index rank = groups_[g].begin; rank < groups_[g].end; ++rank) {
        const Index v = order_[rank];
        Narrow(v) ? front.infosets.push_back(v - sequences_) : front.loose.push_back(v);
      }
      front.boundary = std::move(groups_[g].boundary);
      std::ranges::sort(front.boundary, {}, [&](Index u) { return std::pair(ranks_[u], u); });
      if (groups_[g].parent != Front::kRoot) front.parent = places[groups_[g].parent];
    }
    return fronts;
  }

 private:
  bool Narrow(Index v) const {
    return v >= sequences_ && infosets_[v - sequences_].actions <= kWidestInFront;
  }

  // The first of a vertex's unknowns that can lie on a boundary, and their number.
  std::pair<Index, Index> Unknowns(Index v) const {
    if (!Narrow(v)) return {v, 1};
    return {infosets_[v - sequences_].first, infosets_[v - sequences_].actions};
  }

  // Later moves go first, which keeps a boundary to what is known at one time. AMD breaks the ties.
  // It leaves unknowns of a degree above 10 sqrt(n) to the end, unordered; here they go by degree.
  std::vector<int> WantedOrder(std::span<const Entry> entries) const {
    constexpr double kAmdDense = 10;
    const Columns pattern = Graph(entries, vertices_);
    std::vector<int> wanted = MinimumDegree(pattern).order;
    const double dense = kAmdDense * std::sqrt(static_cast<double>(wanted.size()));
    std::ranges::stable_sort(wanted, {}, [&](int u) {
      return std::max<double>(dense, pattern.starts[u + 1] - pattern.starts[u]);
    });
    const std::vector<Index> times = Times(entries);
    std::ranges::stable_sort(wanted, std::greater(), [&](int u) { return times[u]; });
    return wanted;
  }

  // By unknown: about how many moves its player and another have made when its infoset comes, to
  // judge by the soonest ending after it.
  std::vector<Index> Times(std::span<const Entry> entries) const {
    std::vector<Index> depths(sequences_ + 1);
    for (const auto [parent, first, actions] : infosets_)
      std::fill_n(depths.begin() + first, actions, depths[parent] + 1);
    std::vector<Index> times(vertices_.size(), std::numeric_limits<Index>::max());
    for (const auto [row, column] : entries) {
      const bool own = column >= sequences_ || row == column;
      if (row < sequences_ && !own) times[row] = std::min(times[row], depths[row] + depths[column]);
    }
    for (size_t k = infosets_.size(); k-- > 0;) {
      const auto [parent, first, actions] = infosets_[k];
      const auto own = std::span(times).subspan(first, actions);
      std::ranges::fill(own, times[sequences_ + k] = std::ranges::min(own));
      if (parent != sequences_) times[parent] = std::min(times[parent], own[0] - 1);
    }
    return times;
  }

  // A sequence waits for the infosets that follow it, and an infoset for its actions.
  std::vector<Index> ChildrenFirst(const std::vector<int>& wanted) const {
    const auto top = static_cast<Index>(wanted.size());
    std::vector<Index> above(top);
    std::vector<Index> awaited(top + 1, 1);
    for (Index u = sequences_; u < top; ++u) {
      const auto [parent, first, actions] = infosets_[u - sequences_];
      std::fill_n(above.begin() + first, actions, u);
      awaited[u] += actions;
      ++awaited[above[u] = parent == sequences_ ? top : parent];
    }
    std::vector<Index> order;
    for (Index u : wanted) {
      for (; --awaited[u] == 0; u = above[u]) {
        if (vertices_[u] == u) order.push_back(u);
      }
    }
    return order;
  }

  void SetOrder(std::vector<Index> order) {
    order_ = std::move(order);
    for (Index rank = 0; rank < order_.size(); ++rank) ranks_[order_[rank]] = rank;
    for (Index s = 0; s < sequences_; ++s) ranks_[s] = ranks_[vertices_[s]];
  }

  // A postorder of the elimination tree leaves these as they are.
  void FindLaterNeighbours(std::span<const Entry> entries) {
    const auto for_each_edge = [&](auto visit) {
      for (auto [early, late] : entries) {
        if (std::max(early, late) == ranks_.size() || ranks_[early] == ranks_[late]) continue;
        if (ranks_[early] > ranks_[late]) std::swap(early, late);
        visit(vertices_[early], late);
      }
    };
    later_starts_.assign(ranks_.size() + 1, 0);
    for_each_edge([&](Index v, Index) { ++later_starts_[v]; });
    std::partial_sum(later_starts_.begin(), later_starts_.end(), later_starts_.begin());
    later_.resize(later_starts_.back());
    for_each_edge([&](Index v, Index late) { later_[--later_starts_[v]] = late; });
  }

  // Each vertex joins the open group, or closes it and opens another.
  void Eliminate(bool merge) {
    groups_.clear();
    children_.assign(order_.size(), {});
    double pivots = 0, boundary = 0, needed = 0;  // Of the open group; the last in multiplications.
    for (Index rank = 0; rank < order_.size(); ++rank) {
      const Index v = order_[rank];
      own_.Clear();
      Touch(rank, {later_.data() + later_starts_[v], later_.data() + later_starts_[v + 1]});
      for (const Index g : children_[rank]) Touch(rank, groups_[g].boundary);
      const auto [first, count] = Unknowns(v);
      const double width = Narrow(v) ? count - 1 : 1;
      double held = 0;
      for (Index u = first; u < first + count; ++u) held += open_.Holds(u) ? 1 : 0;
      const auto fresh =
          std::ranges::count_if(own_.members(), [&](Index u) { return !open_.Holds(u); });
      const double merged = boundary - held + static_cast<double>(fresh);
      const double alone = held > 0 ? merged : static_cast<double>(own_.members().size());
      const double least = FrontMultiplications(width, alone);
      const double joined = FrontMultiplications(pivots + width, merged);
      const double added = joined - FrontMultiplications(pivots, boundary) - least;
      const double saved = FrontOverhead(boundary) + FrontOverhead(alone) - FrontOverhead(merged);
      const bool joins =
          merge && (added <= 0 || (added <= saved &&
                                   joined - needed - least <= kMostWaste * FrontOverhead(merged)));
      if (!joins && rank > 0) {
        Close(rank);
        if (held > 0) Touch(rank, groups_.back().boundary);
        pivots = needed = 0;
      }
      pivots += width;
      needed += least;
      boundary = joins ? merged : alone;
      for (const Index u : own_.members()) open_.Add(u);
    }
    Close(static_cast<Index>(order_.size()));
    for (Index g = 0; g < groups_.size(); ++g) {
      for (Index rank = groups_[g].begin; rank < groups_[g].end; ++rank) {
        for (const Index child : children_[rank]) groups_[child].parent = g;
      }
    }
  }

  void Touch(Index rank, std::span<const Index> unknowns) {
    for (const Index u : unknowns) {
      if (ranks_[u] > rank) own_.Add(u);
    }
  }

  // The first later vertex that a group touches comes to touch all the others.
  void Close(Index end) {
    Group group{groups_.empty() ? 0 : groups_.back().end, end, open_.members(),
                std::numeric_limits<uint64_t>::max(), Front::kRoot};
    open_.Clear();
    std::erase_if(group.boundary, [&](Index u) { return ranks_[u] < end; });
    for (const Index u : group.boundary)
      group.earliest = std::min(group.earliest, uint64_t{ranks_[u]} << 32 | u);
    if (!group.boundary.empty())
      children_[group.earliest >> 32].push_back(static_cast<Index>(groups_.size()));
    groups_.push_back(std::move(group));
  }

  // By group: its place, with siblings in the order of their boundaries' first unknowns.
  std::vector<Index> Postorder() const {
    const auto count = static_cast<Index>(groups_.size());
    const auto parent = [&](Index g) { return std::min(groups_[g].parent, count); };
    std::vector<Index> sizes(count + 1, 1);
    for (Index g = 0; g < count; ++g) sizes[parent(g)] += sizes[g];
    std::vector<Index> parents_last(count);
    std::iota(parents_last.begin(), parents_last.end(), 0);
    std::ranges::stable_sort(parents_last, {}, [&](Index g) { return groups_[g].earliest; });
    std::vector<Index> places(count);
    std::vector<Index> free_before(count + 1, count);
    for (Index at = count; at-- > 0;) {
      const Index g = parents_last[at];
      places[g] = free_before[g] = free_before[parent(g)] - 1;
      free_before[parent(g)] -= sizes[g];
    }
    return places;
  }

  std::span<const Infoset> infosets_;
  Index sequences_;
  std::vector<Index> vertices_;      // By unknown.
  std::vector<Index> order_;         // By rank: the vertex.
  std::vector<Index> ranks_;         // By unknown: its vertex's.
  std::vector<Index> later_starts_;  // By vertex, in `later_`.
  std::vector<Index> later_;         // The unknowns of later vertices that its entries touch.
  std::vector<Group> groups_;
  std::vector<std::vector<Index>> children_;  // By rank: the groups whose boundaries begin there.
  UnknownSet open_;                           // What the open group touches.
  UnknownSet own_;                            // Likewise, the vertex in hand.
};

}  // namespace

std::vector<Front> FindFronts(Index size, std::span<const Infoset> infosets,
                              std::span<const Entry> entries) {
  return FrontFinder(size, infosets, entries).Find();
}

}  // namespace nearnash::path
