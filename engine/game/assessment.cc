#include "engine/game/assessment.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>

#include "engine/game/stakes.h"
#include "engine/game/tree_walk.h"
#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

// The leading term of a probability, as e falls to 0.
struct LeadingTerm {
  // A chance move of probability 0 counts as more than any number of trembles.
  static constexpr int64_t kImpossible = int64_t{1} << 36;

  LeadingTerm operator*(const LeadingTerm& other) const {
    return {order + other.order, log + other.log};
  }

  int64_t order = 0;
  long double log = 0;
};

// Sets the nodes' shares in the limit, and returns the leading term of their sum.
LeadingTerm ShareOut(std::span<const LeadingTerm> nodes, std::span<double> shares) {
  LeadingTerm sum = *std::ranges::min_element(
      nodes, {}, [](const LeadingTerm& node) { return std::pair(node.order, -node.log); });
  long double total = 0;
  for (size_t h = 0; h < nodes.size(); ++h) {
    shares[h] =
        nodes[h].order > sum.order ? 0 : std::exp(static_cast<double>(nodes[h].log - sum.log));
    total += shares[h];
  }
  for (double& share : shares) share = static_cast<double>(share / total);
  sum.log += std::log(static_cast<double>(total));
  return sum;
}

bool IsDecision(Node node) { return node.mover < Node::kChance; }

}  // namespace

Trembles EvenTrembles(const Game& game) {
  Trembles trembles;
  for (const Player& player : game.players) {
    trembles.orders.emplace_back(player.sequences, 1);
    trembles.log_coefficients.emplace_back(player.sequences, 0);
  }
  return trembles;
}

NodeValues::NodeValues(const Game& game, const Profile& profile) : game_(game), profile_(profile) {
  const size_t n = game.players.size();
  for (const Player& player : game.players) node_starts_.emplace_back(player.infosets.size() + 1);
  for (const Node node : game.nodes) {
    if (IsDecision(node)) ++node_starts_[node.mover][node.infoset + 1];
  }
  value_starts_.resize(n);
  size_t values = 0;
  for (size_t i = 0; i < n; ++i) {
    node_starts_[i][0] = i == 0 ? 0 : node_starts_[i - 1].back();
    std::partial_sum(node_starts_[i].begin(), node_starts_[i].end(), node_starts_[i].begin());
    value_starts_[i].reserve(game.players[i].infosets.size());
    for (size_t k = 0; k < game.players[i].infosets.size(); ++k) {
      value_starts_[i].push_back(values);
      values += Nodes(i, k) * game.players[i].infosets[k].actions;
    }
  }
  values_.resize(values);

  // No node lies below another of its infoset, so each infoset's values come in order.
  ByInfoset<size_t> next = value_starts_;
  std::vector<Wide> open;  // The players' values so far, for each node on the way down.
  size_t top = 0;
  const double* payoffs = game.payoffs.data();
  const auto visit = [&](Node node) {
    top += n;
    if (open.size() < top) open.resize(2 * top);
    for (size_t i = top - n; i < top; ++i) open[i] = node.mover == Node::kTerminal ? *payoffs++ : 0;
  };
  const auto up = [&](Node node, Index s) {
    top -= n;
    const double p = IsDecision(node) ? profile[node.mover][s] : game.probabilities[s];
    for (size_t i = top; i < top + n; ++i) open[i - n] += p * open[i];
    if (IsDecision(node)) values_[next[node.mover][node.infoset]++] = open[top + node.mover];
  };
  WalkTree(
      game, visit, [](Node, Index) {}, up);
}

std::vector<DominatedPlay> NodeValues::FindDominated(std::span<const double> tolerances) const {
  std::vector<DominatedPlay> found;
  std::vector<Wide> means;
  std::vector<Index> best_first;
  for (Index i = 0; i < game_.players.size(); ++i) {
    for (Index k = 0; k < game_.players[i].infosets.size(); ++k) {
      const auto [parent, first, actions] = game_.players[i].infosets[k];
      const size_t nodes = Nodes(i, k);
      const Wide* const values = Values(i, k);
      // A margin is at most the difference of the means, which rules out most pairs unseen.
      means.assign(actions, 0);
      for (size_t h = 0; h < nodes; ++h) {
        for (Index a = 0; a < actions; ++a) means[a] += values[h * actions + a];
      }
      for (Wide& mean : means) mean /= nodes;
      best_first.resize(actions);
      std::iota(best_first.begin(), best_first.end(), 0);
      std::ranges::sort(best_first, {}, [&](Index a) { return std::pair(-means[a], a); });

      for (Index a = 0; a < actions; ++a) {
        std::optional<DominatedPlay> worst;
        double to_beat = tolerances[i];
        const double p = profile_[i][first + a];
        for (const Index b : best_first) {
          Wide margin = means[b] - means[a];
          if (!(p * margin > to_beat)) break;
          for (size_t h = 0; h < nodes && p * margin > to_beat; ++h) {
            margin = std::min(margin, values[h * actions + b] - values[h * actions + a]);
          }
          if (!(p * margin > to_beat)) continue;
          worst = {i, k, a, b, p, static_cast<double>(margin)};
          to_beat = worst->cost();
        }
        if (worst) found.push_back(*worst);
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &DominatedPlay::cost);
  return found;
}

Assessment NodeValues::Assess(const Trembles& trembles) const {
  std::vector<std::vector<LeadingTerm>> moves(profile_.size());
  for (size_t i = 0; i < moves.size(); ++i) {
    moves[i].resize(profile_[i].size());
    for (size_t s = 1; s < moves[i].size(); ++s) {
      // A probability that has lost digits to underflow must be given as a tremble of order 0.
      const double p = profile_[i][s];
      moves[i][s] = std::isnormal(p) ? LeadingTerm{0, std::log(p)}
                                     : LeadingTerm{static_cast<int64_t>(trembles.orders[i][s]),
                                                   trembles.log_coefficients[i][s]};
    }
  }
  std::vector<LeadingTerm> reaches(node_starts_.back().back());
  ByInfoset<size_t> next = node_starts_;
  std::vector<LeadingTerm> open(1);
  const auto visit = [&](Node node) {
    if (IsDecision(node)) reaches[next[node.mover][node.infoset]++] = open.back();
  };
  const auto down = [&](Node node, Index s) {
    LeadingTerm reach = open.back();
    if (IsDecision(node)) {
      reach = reach * moves[node.mover][s];
    } else if (game_.probabilities[s] > 0) {
      reach.log += std::log(game_.probabilities[s]);
    } else {
      reach.order += LeadingTerm::kImpossible;
    }
    open.push_back(reach);
  };
  WalkTree(game_, visit, down, [&](Node, Index) { open.pop_back(); });

  Assessment assessment{.beliefs = std::vector<double>(reaches.size()), .starts = node_starts_};
  for (size_t i = 0; i < game_.players.size(); ++i) {
    const Player& player = game_.players[i];
    std::vector<LeadingTerm> own_reach(player.sequences);  // Of an infoset, and then its action.
    std::vector<LeadingTerm> infoset_reach(player.infosets.size());
    std::vector<Wide> values(player.sequences);
    for (size_t k = 0; k < player.infosets.size(); ++k) {
      const auto [parent, first, actions] = player.infosets[k];
      const auto beliefs = std::span(assessment.beliefs).subspan(node_starts_[i][k], Nodes(i, k));
      infoset_reach[k] =
          ShareOut(std::span(reaches).subspan(node_starts_[i][k], Nodes(i, k)), beliefs);
      for (Index s = first; s < first + actions; ++s) own_reach[s] = infoset_reach[k] * moves[i][s];
      const Wide* value = Values(i, k);
      for (const double belief : beliefs) {
        for (Index s = first; s < first + actions; ++s) values[s] += belief * *value++;
      }
    }
    assessment.action_values.emplace_back(values.begin(), values.end());

    // A best response also gains the losses of the next infosets, as far as it comes to them.
    std::vector<double>& losses = assessment.losses.emplace_back(player.infosets.size());
    std::vector<Wide> later(player.sequences);
    for (size_t k = player.infosets.size(); k-- > 0;) {
      const auto [parent, first, actions] = player.infosets[k];
      Wide best = -std::numeric_limits<Wide>::infinity();
      for (Index s = first; s < first + actions; ++s) best = std::max(best, values[s] + later[s]);
      Wide loss = 0;
      for (Index s = first; s < first + actions; ++s) loss += profile_[i][s] * (best - values[s]);
      losses[k] = static_cast<double>(loss);
      if (parent != 0 && infoset_reach[k].order == own_reach[parent].order) {
        later[parent] +=
            loss * std::exp(static_cast<double>(infoset_reach[k].log - own_reach[parent].log));
      }
    }
  }
  return assessment;
}

std::span<const double> Assessment::Beliefs(size_t player, size_t infoset) const {
  const std::vector<size_t>& own = starts[player];
  return std::span(beliefs).subspan(own[infoset], own[infoset + 1] - own[infoset]);
}

std::vector<double> Assessment::LargestLosses() const {
  std::vector<double> largest;
  largest.reserve(losses.size());
  for (const std::vector<double>& own : losses) {
    double& most = largest.emplace_back(0);
    // Written so that a NaN is kept, and fails every comparison with a target.
    for (const double loss : own) most = loss > most || std::isnan(loss) ? loss : most;
  }
  return largest;
}

std::optional<std::vector<DominatedPlay>> FindDominatedPlay(const Game& game,
                                                            const Profile& profile) {
  constexpr double kNegligibleCost = 1e-9;
  if (game.nodes.size() > kMostAssessedNodes) return std::nullopt;
  std::vector<double> tolerances = Stakes(game);
  for (double& tolerance : tolerances)
    tolerance = tolerance > 0 ? kNegligibleCost * tolerance : HUGE_VAL;
  return NodeValues(game, profile).FindDominated(tolerances);
}

std::optional<std::vector<DominatedPlay>> FindDominatedPlay(const Game& game,
                                                            const ExactProfile& profile) {
  Profile rounded(profile.size());
  for (size_t i = 0; i < profile.size(); ++i) {
    for (const Rational& p : Normalised(game.players[i].infosets, profile[i]))
      rounded[i].push_back(p.ToDouble());
  }
  return FindDominatedPlay(game, rounded);
}

}  // namespace nearnash
