#include "engine/holdem/forest.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

namespace nearnash::holdem {
namespace {

using SeatRows = std::array<uint32_t, kMaxSeats>;
using SeatStrengths = std::array<uint32_t, kMaxSeats>;
using ByOutcomes = std::array<ByOutcome, 3>;

// A chunk ends once its rows in single precision pass this. It is about a second-level cache.
// Chunks of 96 KB were a tenth slower, since more of their sweeps had lanes to spare.
constexpr size_t kChunkBytes = 448 << 10;

// Writes a matrix as a sum of at most three products of a column and a row, by elimination.
std::vector<std::array<ByOutcome, 2>> Factorise(ByOutcomes matrix) {
  // What elimination leaves below this share of the first pivot is its own rounding.
  constexpr double kRounding = 1e-15;
  std::vector<std::array<ByOutcome, 2>> products;
  for (double least = 0; products.size() < 3;) {
    size_t row = 0, column = 0;
    for (size_t k = 0; k < 9; ++k) {
      if (std::abs(matrix[k / 3][k % 3]) > std::abs(matrix[row][column]))
        row = k / 3, column = k % 3;
    }
    const double pivot = matrix[row][column];
    if (std::abs(pivot) <= least) break;
    least = std::max(least, kRounding * std::abs(pivot));
    auto& [first, second] = products.emplace_back();
    for (size_t k = 0; k < 3; ++k) {
      first[k] = matrix[k][column];
      second[k] = matrix[row][k] / pivot;
    }
    for (size_t k = 0; k < 9; ++k) matrix[k / 3][k % 3] -= first[k / 3] * second[k % 3];
  }
  return products;
}

// Joins each fold to the call that meets the same reach.
void ShareSweeps(std::vector<Term>& terms) {
  std::map<uint32_t, Term*> calls;
  for (Term& term : terms) {
    if (term.ranks(0)) calls.emplace(term.reach[0], &term);
  }
  for (Term& term : terms) {
    const auto call = calls.find(term.reach[0]);
    if (term.ranks(0) || call == calls.end()) continue;
    call->second->fold_value = term.value;
    call->second->fold_payoff = term.factors[0][0];
    calls.erase(call);
    term.factors = {};
  }
  std::erase_if(terms, [](const Term& term) { return term.factors[0] == ByOutcome{}; });
}

class ForestBuilder {
 public:
  ForestBuilder(const Spot& spot, Goal goal, const std::vector<bool>& watched)
      : spot_(spot),
        nodes_(spot.tree.nodes),
        players_(spot.players()),
        goal_(goal),
        watched_(watched) {
    watched_.resize(nodes_.size());
    FindSettled();
  }

  std::vector<Forest> Build() {
    const size_t chunk_rows = kChunkBytes / (RowStride(spot_) * sizeof(float));
    std::vector<Forest> forests;
    exits_ = {{.node = 0, .unpaid = (1U << players_) - 1}};
    for (street_ = spot_.first_street(); !exits_.empty(); ++street_) {
      const std::vector<Line> entries = std::exchange(exits_, {});
      const auto first_row = static_cast<uint32_t>(WholeBlocks(entries.size()));
      forest_ = {.entries = entries.size()};
      for (uint32_t e = 0; e < entries.size(); ++e) {
        if (chunk_.entries++ == 0) {
          chunk_.first_entry = e;
          next_rows_.fill(first_row);
        }
        Follow(entries[e], {e, e, e});
        size_t rows = 0;
        for (const uint32_t next : next_rows_) rows += next - first_row;
        if (e + 1 == entries.size() || (street_ == kRiver && rows >= chunk_rows)) EndChunk();
      }
      forests.push_back(std::move(forest_));
    }
    return forests;
  }

 private:
  struct Line {
    uint32_t node;
    unsigned unpaid;    // A bit for each player whose payoffs below are still to be added.
    bool ends = false;  // In a showdown at that node, once the board is complete.
  };

  // A player's payoff is settled where it has no choice left and nothing can change it, as after
  // its fold. One term then stands for the whole subtree, on every later board.
  void FindSettled() {
    settled_.resize(nodes_.size());
    for (size_t id = nodes_.size(); goal_ == Goal::kPayoffs && id-- > 0;) {
      const TreeNode& node = nodes_[id];
      for (size_t p = 0; p < players_; ++p) {
        std::vector<std::optional<double>> outcomes;
        for (uint32_t k = 0; node.is_terminal() && k < 27; ++k) {
          outcomes.emplace_back(Payoff(node, p, {k % 3, k / 3 % 3, k / 9}));
        }
        for (const uint32_t child : node.children) {
          outcomes.push_back(watched_[child] ? std::nullopt : settled_[child][p]);
        }
        const bool chooses = node.children.size() > 1 && node.player == p;
        if (!chooses &&
            std::ranges::adjacent_find(outcomes, std::not_equal_to()) == outcomes.end()) {
          settled_[id][p] = outcomes[0];
        }
      }
    }
  }

  // `from_own` has the strengths of the player, the next one and the last.
  double Payoff(const TreeNode& node, size_t player, SeatStrengths from_own) const {
    SeatStrengths by_seat{};
    for (size_t k = 0; k < players_; ++k) by_seat[(player + k) % players_] = from_own[k];
    if (goal_ == Goal::kPayoffs) {
      return spot_.tree.payoff(node, Ranking(std::span(by_seat).first(players_)), player);
    }
    double winners = 0;
    for (size_t p = 0; p < players_; ++p) {
      if ((node.folded >> p & 1) != 0) continue;
      if (by_seat[p] > from_own[0]) return 0;
      if (by_seat[p] == from_own[0]) ++winners;
    }
    return (node.folded >> player & 1) != 0 ? 0 : 1 / winners;
  }

  void Follow(Line line, SeatRows rows) {
    if (line.ends) return AddShowdown(line, rows);
    const TreeNode& node = nodes_[line.node];
    if (watched_[line.node]) {
      SeatRows own_rows{};
      for (size_t p = 0; p < players_; ++p) own_rows[p] = AddDecision(p, line.node, 1, rows[p]);
      if (goal_ == Goal::kPayoffs) rows = own_rows;
      if (goal_ == Goal::kEquity) AddShowdown(line, own_rows);
      for (size_t p = 0; goal_ == Goal::kPresence && p < players_; ++p) AddFlat(p, own_rows, 1);
    }
    for (size_t p = 0; p < players_; ++p) {
      if ((line.unpaid >> p & 1) == 0 || !settled_[line.node][p]) continue;
      AddFlat(p, rows, *settled_[line.node][p]);
      line.unpaid ^= 1U << p;
    }
    const auto end = watched_.begin() + node.end;
    if (goal_ != Goal::kPayoffs && std::find(watched_.begin() + line.node + 1, end, true) == end)
      return;

    if (node.is_terminal()) return AddShowdown(line, rows);
    if (node.kind == TreeNode::kDeal) return AddExit({node.children[0], line.unpaid}, rows);
    uint32_t& row = rows[node.player];
    if (node.children.size() > 1)
      row = AddDecision(node.player, line.node, node.children.size(), row);
    for (const uint32_t child : node.children) {
      Follow({child, line.unpaid}, rows);
      ++row;
    }
  }

  uint32_t AddDecision(size_t player, uint32_t node, size_t actions, uint32_t parent) {
    const Decision decision{node, static_cast<uint32_t>(actions), parent, next_rows_[player]};
    chunk_.decisions[player].push_back(decision);
    next_rows_[player] += decision.actions;
    return decision.first;
  }

  void AddExit(Line line, const SeatRows& rows) {
    exits_.push_back(line);
    for (size_t p = 0; p < players_; ++p) forest_.exits[p].push_back(rows[p]);
  }

  Term MakeTerm(size_t player, const SeatRows& rows,
                const std::array<ByOutcome, 2>& factors) const {
    return {.value = rows[player],
            .reach = {rows[(player + 1) % players_], rows[(player + 2) % players_]},
            .factors = factors,
            .fold_value = rows[player]};
  }

  void AddFlat(size_t player, const SeatRows& rows, double payoff) {
    if (payoff == 0) return;
    chunk_.terms[player].products.push_back(
        MakeTerm(player, rows, {{{payoff, payoff, payoff}, {1, 1, 1}}}));
  }

  void AddShowdown(Line line, const SeatRows& rows) {
    if (line.unpaid == 0) return;
    if (street_ < kRiver) return AddExit({line.node, line.unpaid, true}, rows);
    constexpr uint32_t kOwn = 2;  // Leaves room for two different strengths on either side.
    for (size_t p = 0; p < players_; ++p) {
      if ((line.unpaid >> p & 1) == 0) continue;
      Terms& terms = chunk_.terms[p];
      const auto payoff = [&](uint32_t next, uint32_t last) {
        return Payoff(nodes_[line.node], p, {kOwn, next, last});
      };
      ByOutcomes matrix{};
      for (uint32_t k = 0; k < 9; ++k)
        matrix[k / 3][k % 3] = payoff(kOwn - 1 + k / 3, kOwn - 1 + k % 3);
      for (const auto& factors : Factorise(matrix))
        terms.products.push_back(MakeTerm(p, rows, factors));
      for (size_t k = 0; k < kOrderings.size(); ++k) {
        const uint32_t middle = kOrderings[k].ascending ? kOwn - 1 : kOwn + 1;
        const uint32_t outer = 2 * middle - kOwn;
        const double apart =
            kOrderings[k].middle == 0 ? payoff(middle, outer) : payoff(outer, middle);
        const double excess = apart - payoff(middle, middle);
        if (players_ == 3 && excess != 0)
          terms.ordered[k].push_back(MakeTerm(p, rows, {{{excess}}}));
      }
    }
  }

  void EndChunk() {
    for (Terms& terms : chunk_.terms) {
      if (players_ == 2) ShareSweeps(terms.products);
      std::ranges::stable_sort(terms.products, std::greater(), [](const Term& term) {
        // In this order, the terms that rank either opponent lie together.
        const int ranks = term.ranks(0) ? 3 - term.ranks(1) : term.ranks(1);
        return std::pair(ranks, term.fold_payoff != 0);
      });
    }
    forest_.rows = std::max<size_t>(forest_.rows, std::ranges::max(next_rows_));
    forest_.chunks.push_back(std::exchange(chunk_, {}));
  }

  const Spot& spot_;
  const std::vector<TreeNode>& nodes_;
  size_t players_;
  Goal goal_;
  std::vector<bool> watched_;
  std::vector<std::array<std::optional<double>, kMaxSeats>> settled_;  // By node and player.

  int street_ = 0;
  Forest forest_;
  Chunk chunk_;
  SeatRows next_rows_{};
  std::vector<Line> exits_;
};

}  // namespace

std::vector<Forest> MakeForests(const Spot& spot, Goal goal, const std::vector<bool>& watched) {
  return ForestBuilder(spot, goal, watched).Build();
}

size_t RowStride(const Spot& spot) {
  constexpr size_t kLine = 64 / sizeof(float);
  size_t hands = 0;
  for (const Range& range : spot.ranges) hands = std::max(hands, range.size());
  return ((hands + kLine - 1) / kLine | 1) * kLine;
}

}  // namespace nearnash::holdem
