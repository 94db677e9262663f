#include "tests/support/slow_sequential.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace nearnash::testing {

SlowTree::SlowTree(const Game& game) : game_(game) {
  for (const Player& player : game.players) members_.emplace_back(player.infosets.size());
  size_t terminals = 0;
  Grow(0, 0, terminals);
}

size_t SlowTree::Grow(size_t parent, Index sequence, size_t& terminals) {
  const size_t at = vertices_.size();
  const Node node = game_.nodes[at];
  vertices_.push_back({node, node.mover == Node::kTerminal ? terminals++ : 0, parent, sequence});
  if (node.mover == Node::kTerminal) return at;
  if (node.mover != Node::kChance) members_[node.mover][node.infoset].push_back(at);
  const Infoset& infoset = game_.mover(node).infosets[node.infoset];
  for (Index a = 0; a < infoset.actions; ++a) {
    const size_t child = Grow(at, infoset.first + a, terminals);
    vertices_[at].children.push_back(child);
  }
  return at;
}

SlowTree::Play SlowTree::Widen(const Profile& profile) {
  Play play;
  for (const auto& strategy : profile) play.emplace_back(strategy.begin(), strategy.end());
  return play;
}

// Of the move that leads to the vertex.
SlowTree::Real SlowTree::Probability(const Play& play, size_t vertex) const {
  const Index mover = vertices_[vertices_[vertex].parent].node.mover;
  const Index s = vertices_[vertex].sequence;
  return mover == Node::kChance ? game_.probabilities[s] : play[mover][s];
}

SlowTree::Real SlowTree::Value(const Play& play, size_t player, size_t vertex) const {
  const Vertex& at = vertices_[vertex];
  if (at.children.empty()) return game_.payoffs[at.terminal * game_.players.size() + player];
  Real value = 0;
  for (const size_t child : at.children) {
    if (const Real p = Probability(play, child); p > 0) value += p * Value(play, player, child);
  }
  return value;
}

// The most that the player can make of these vertices, all of which follow one sequence of its own.
SlowTree::Real SlowTree::BestValue(const Play& play, size_t player, Weighted vertices) const {
  Real value = 0;
  std::map<Index, Weighted> infosets;
  while (!vertices.empty()) {
    const auto [vertex, weight] = vertices.back();
    vertices.pop_back();
    const Vertex& at = vertices_[vertex];
    if (weight == 0) continue;
    if (at.children.empty()) value += weight * Value(play, player, vertex);
    if (at.node.mover == player) {
      infosets[at.node.infoset].emplace_back(vertex, weight);
      continue;
    }
    for (const size_t child : at.children)
      vertices.emplace_back(child, weight * Probability(play, child));
  }
  for (const auto& [infoset, members] : infosets) {
    Real best = -HUGE_VALL;
    for (Index a = 0; a < game_.players[player].infosets[infoset].actions; ++a) {
      Weighted after = members;
      for (auto& [vertex, weight] : after) vertex = vertices_[vertex].children[a];
      best = std::max(best, BestValue(play, player, after));
    }
    value += best;
  }
  return value;
}

std::vector<SlowTree::Real> SlowTree::Beliefs(const Play& play, size_t player, size_t infoset,
                                              Real impossible) const {
  std::vector<Real> beliefs;
  for (size_t vertex : members_[player][infoset]) {
    Real& reach = beliefs.emplace_back(1);
    for (; vertex != 0; vertex = vertices_[vertex].parent) {
      if (vertices_[vertices_[vertex].parent].node.mover == player) continue;  // The same for all.
      const Real p = Probability(play, vertex);
      reach *= p > 0 ? p : impossible;
    }
  }
  const Real total = std::accumulate(beliefs.begin(), beliefs.end(), Real{0});
  for (Real& belief : beliefs) belief /= total;
  return beliefs;
}

SlowTree::Play SlowTree::NodeValues(const Play& play, size_t player, size_t infoset) const {
  Play values;
  for (const size_t vertex : members_[player][infoset]) {
    std::vector<Real>& own = values.emplace_back();
    for (const size_t child : vertices_[vertex].children) own.push_back(Value(play, player, child));
  }
  return values;
}

std::string SlowTree::Refute(const Profile& profile, const Refinement& claim,
                             const std::vector<double>& targets) const {
  const Play play = Widen(profile);
  for (const Real e : {1e-30L, 1e-45L}) {
    Play mixed = play;
    for (size_t i = 0; i < play.size(); ++i) {
      for (size_t s = 1; s < play[i].size(); ++s) {
        if (play[i][s] > 0) continue;
        mixed[i][s] = std::exp(Real{claim.trembles.log_coefficients[i][s]}) *
                      std::pow(e, claim.trembles.orders[i][s]);
        if (!(mixed[i][s] > 0 && mixed[i][s] < 1e-15)) return "a tremble is 0, or does not vanish";
      }
    }
    for (size_t i = 0; i < play.size(); ++i) {
      for (size_t k = 0; k < members_[i].size(); ++k) {
        const auto near = [](Real a, double b) { return std::abs(a - b) < 1e-12; };
        if (!std::ranges::equal(Beliefs(mixed, i, k, 1e-1000L), claim.infosets[i][k].beliefs,
                                near)) {
          return fmt::format("the beliefs of player {} at infoset {} are not the limit", i, k);
        }
      }
    }
  }
  for (size_t i = 0; i < play.size(); ++i) {
    for (size_t k = 0; k < members_[i].size(); ++k) {
      Weighted believed;
      Real value = 0;
      for (size_t h = 0; h < members_[i][k].size(); ++h) {
        believed.emplace_back(members_[i][k][h], claim.infosets[i][k].beliefs[h]);
        value += believed[h].second * Value(play, i, members_[i][k][h]);
      }
      const auto loss = static_cast<double>(BestValue(play, i, believed) - value);
      // The probabilities are doubles, and sum to 1 only as nearly as those can.
      const double rounding = 1e-13 * std::max(1.0, std::abs(static_cast<double>(value)));
      if (!(loss <= targets[i] + rounding &&
            std::abs(loss - claim.infosets[i][k].loss) <= rounding)) {
        return fmt::format("player {} loses {} at infoset {}, not {}", i, loss, k,
                           claim.infosets[i][k].loss);
      }
    }
  }
  return "";
}

}  // namespace nearnash::testing
