#include "engine/path/supernodes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/path/ordering.h"
#include "kernels/dense.h"

namespace nearnash::path {
namespace {

// The time of a supernode, in multiplications. Scattering its update costs as much as a few more
// columns would, and each has a fixed cost. Vertices are merged wherever that saves time.
double SupernodeCost(double width, double below) {
  constexpr double kScatterColumns = 6;
  constexpr double kFixedCost = 600;
  return (width + kScatterColumns) * (below + width / 2) * (below + width / 2) + kFixedCost;
}

// AMD leaves vertices of a degree above 10 sqrt(n) to the end, unordered; here they go by degree.
// A wide infoset's own vertex then waits for its actions, which give its row a diagonal.
std::vector<Index> EliminationOrder(const Ordering& ordering, std::span<const Infoset> infosets) {
  constexpr double kAmdDense = 10;
  std::vector<int> order = ordering.order;
  const double dense = kAmdDense * std::sqrt(static_cast<double>(order.size()));
  std::ranges::stable_sort(order, {}, [&](int v) {
    return std::max<double>(dense, ordering.graph.starts[v + 1] - ordering.graph.starts[v]);
  });
  std::vector<Index> awaited(infosets.size(), 1);
  for (const Ordering::LooseAction& action : ordering.loose) ++awaited[action.infoset];
  std::vector<Index> result;
  for (const Index v : order) {
    const bool loose = v >= infosets.size();
    if (loose) result.push_back(v);
    const Index k = loose ? ordering.loose[v - infosets.size()].infoset : v;
    if (--awaited[k] == 0) result.push_back(k);
  }
  return result;
}

// A set of vertices, each known by its rank in the order.
class VertexSet {
 public:
  explicit VertexSet(size_t vertices) : held_(vertices) {}

  bool Holds(Index rank) const { return held_[rank] != 0; }
  void Add(Index rank) {
    if (std::exchange(held_[rank], 1) == 0) ranks_.push_back(rank);
  }
  const std::vector<Index>& ranks() const { return ranks_; }
  void Clear() {
    for (const Index rank : ranks_) held_[rank] = 0;
    ranks_.clear();
  }

 private:
  std::vector<char> held_;
  std::vector<Index> ranks_;
};

// Eliminates the vertices in order. Each joins the open supernode, or closes it and opens another.
class Amalgamation {
 public:
  // `starts` is by rank: the vertex's first pivot, with the matrix's size at the end.
  explicit Amalgamation(std::vector<Index> starts)
      : starts_(std::move(starts)),
        inherited_(starts_.size()),
        open_(starts_.size()),
        own_(starts_.size()) {}

  void Eliminate(Index rank, std::span<const Index> neighbours) {
    own_.Clear();
    Touch(rank, neighbours);
    Touch(rank, std::exchange(inherited_[rank], {}));
    Index alone = 0;
    Index merged = open_below_ - (open_.Holds(rank) ? Width(rank) : 0);
    for (const Index other : own_.ranks()) {
      alone += Width(other);
      if (!open_.Holds(other)) merged += Width(other);
    }
    if (open_.Holds(rank)) alone = merged;
    const Index width = starts_[rank] - first_;
    const bool joins = width + Width(rank) <= kMostPanelColumns &&
                       SupernodeCost(width + Width(rank), merged) <=
                           SupernodeCost(width, open_below_) + SupernodeCost(Width(rank), alone);
    if (!joins && width > 0) {
      Close(rank);
      Touch(rank, std::exchange(inherited_[rank], {}));
    }
    open_below_ = joins ? merged : alone;
    for (const Index other : own_.ranks()) open_.Add(other);
  }

  std::vector<Supernode> Finish() && {
    Close(static_cast<Index>(starts_.size() - 1));
    return std::move(nodes_);
  }

 private:
  Index Width(Index rank) const { return starts_[rank + 1] - starts_[rank]; }

  void Touch(Index rank, std::span<const Index> others) {
    for (const Index other : others) {
      if (other > rank) own_.Add(other);
    }
  }

  // The first later vertex that a supernode touches comes to touch all the others.
  void Close(Index end) {
    std::vector<Index> later = open_.ranks();
    std::erase_if(later, [&](Index rank) { return rank < end; });
    std::ranges::sort(later);
    Supernode& node = nodes_.emplace_back(Supernode{first_, starts_[end] - first_});
    node.below.reserve(open_below_);
    for (const Index rank : later) {
      for (Index p = starts_[rank]; p < starts_[rank + 1]; ++p) node.below.push_back(p);
    }
    if (!later.empty()) {
      inherited_[later[0]].insert(inherited_[later[0]].end(), later.begin(), later.end());
    }
    open_.Clear();
    first_ = starts_[end];
  }

  std::vector<Index> starts_;
  std::vector<std::vector<Index>> inherited_;  // By rank: what closed supernodes have passed on.
  VertexSet open_;                             // What the open supernode touches.
  VertexSet own_;                              // Likewise, the vertex in hand.
  Index first_ = 0;                            // The open supernode's first pivot.
  Index open_below_ = 0;                       // The later pivots that it touches.
  std::vector<Supernode> nodes_;
};

}  // namespace

Supernodes FindSupernodes(Index size, std::span<const Infoset> infosets,
                          std::span<const Entry> entries) {
  const Ordering ordering = OrderVertices(size, infosets, entries);
  const std::vector<Index> order = EliminationOrder(ordering, infosets);
  Supernodes result{.pivot_of = std::vector<Index>(size)};
  std::vector<Index> rank_of(order.size());
  std::vector<Index> starts = {0};
  for (Index pivot = 0; const Index v : order) {
    rank_of[v] = static_cast<Index>(starts.size() - 1);
    if (v >= infosets.size()) {
      result.pivot_of[ordering.loose[v - infosets.size()].sequence] = pivot++;
    } else {
      const Index own = infosets[v].actions < kWideInfoset ? infosets[v].actions : 0;
      for (Index a = 0; a < own; ++a) result.pivot_of[infosets[v].first + a] = pivot++;
      result.pivot_of[size - infosets.size() + v] = pivot++;
    }
    starts.push_back(pivot);
  }
  Amalgamation amalgamation(std::move(starts));
  std::vector<Index> neighbours;
  for (const Index v : order) {
    neighbours.clear();
    for (int at = ordering.graph.starts[v]; at < ordering.graph.starts[v + 1]; ++at) {
      neighbours.push_back(rank_of[ordering.graph.rows[at]]);
    }
    amalgamation.Eliminate(rank_of[v], neighbours);
  }
  result.nodes = std::move(amalgamation).Finish();
  return result;
}

}  // namespace nearnash::path
