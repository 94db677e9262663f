#include "engine/game/assessment.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/base/huge_pages.h"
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
  LeadingTerm sum = nodes[0];
  for (const LeadingTerm& node : nodes) {
    if (node.order < sum.order || (node.order == sum.order && node.log > sum.log)) sum = node;
  }
  long double total = 0;
  for (size_t h = 0; h < nodes.size(); ++h) {
    const auto below = static_cast<double>(nodes[h].log - sum.log);
    shares[h] = nodes[h].order > sum.order ? 0 : below == 0 ? 1 : std::exp(below);
    total += shares[h];
  }
  if (total == 1) return sum;
  for (double& share : shares) share = static_cast<double>(share / total);
  sum.log += std::log(static_cast<double>(total));
  return sum;
}

bool IsDecision(Node node) { return node.mover < Node::kChance; }

// [player, and last chance][sequence]: the probability of its last move.
BySequence<LeadingTerm> TermsOfMoves(const Game& game, const Profile& profile,
                                     const Trembles& trembles) {
  BySequence<LeadingTerm> moves(profile.size() + 1);
  for (size_t i = 0; i < profile.size(); ++i) {
    moves[i].resize(profile[i].size());
    for (size_t s = 1; s < moves[i].size(); ++s) {
      // A probability that has lost digits to underflow must be given as a tremble of order 0.
      const double p = profile[i][s];
      moves[i][s] = std::isnormal(p) ? LeadingTerm{0, std::log(p)}
                                     : LeadingTerm{static_cast<int64_t>(trembles.orders[i][s]),
                                                   trembles.log_coefficients[i][s]};
    }
  }
  moves.back().reserve(game.probabilities.size());
  for (const double p : game.probabilities) {
    moves.back().push_back(p > 0 ? LeadingTerm{0, std::log(p)}
                                 : LeadingTerm{LeadingTerm::kImpossible, 0});
  }
  return moves;
}

// Of each decision node. `next` is where each infoset's nodes begin.
std::vector<LeadingTerm> ReachesOfNodes(const Game& game, const BySequence<LeadingTerm>& moves,
                                        ByInfoset<size_t> next) {
  struct Open {
    LeadingTerm reach;
    const LeadingTerm* move;
    const LeadingTerm* end;
  };
  auto reaches = HugeVector<LeadingTerm>(next.back().back());
  const LeadingTerm certain;
  std::vector<Open> open = {{certain, &certain, &certain + 1}};
  for (const Node node : game.nodes) {
    while (open.back().move == open.back().end) open.pop_back();
    const LeadingTerm& move = *open.back().move++;
    if (node.mover == Node::kTerminal) continue;
    const LeadingTerm reach = open.back().reach * move;
    if (IsDecision(node)) reaches[next[node.mover][node.infoset]++] = reach;
    const Infoset& infoset = game.mover(node).infosets[node.infoset];
    const LeadingTerm* first =
        &(IsDecision(node) ? moves[node.mover] : moves.back())[infoset.first];
    open.emplace_back() = {reach, first, first + infoset.actions};
  }
  return reaches;
}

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
  values_ = HugeVector<Wide>(values);
  if (game.nodes.size() > 1) BackUp();
}

void NodeValues::BackUp() {
  struct Open {
    const double* played;  // The probabilities of the actions that are left.
    const double* end;
    Wide* values;  // Where the mover's values of those go; null for chance.
    Index mover;
  };
  const size_t n = game_.players.size();
  ByInfoset<size_t> next = value_starts_;
  std::vector<Open> open;
  std::vector<Wide> sums;  // [node on the way down][player]: its value so far.
  const double* payoffs = game_.payoffs.data();
  // Adds the next actions of the deepest node, given what they are worth by [action][player].
  const auto add = [&](const auto* worth, size_t actions) {
    Open& top = open.back();
    Wide* const own = &sums[(open.size() - 1) * n];
    for (size_t i = 0; i < n; ++i) {
      Wide sum = own[i];
      for (size_t a = 0; a < actions; ++a) sum += Wide{top.played[a]} * worth[a * n + i];
      own[i] = sum;
    }
    top.played += actions;
    if (top.values == nullptr) return;
    for (size_t a = 0; a < actions; ++a) *top.values++ = worth[a * n + top.mover];
  };
  for (const Node* node = game_.nodes.data();;) {
    if (node->mover != Node::kTerminal) {
      const Infoset& infoset = game_.mover(*node).infosets[node->infoset];
      const bool decision = IsDecision(*node);
      const double* played =
          &(decision ? profile_[node->mover] : game_.probabilities)[infoset.first];
      Wide* values = nullptr;
      if (decision) {
        // No node lies below another of its infoset, so each infoset's values come in order.
        size_t& at = next[node->mover][node->infoset];
        values = &values_[std::exchange(at, at + infoset.actions)];
      }
      open.emplace_back() = {played, played + infoset.actions, values, node->mover};
      if (sums.size() < open.size() * n) sums.resize(2 * open.size() * n);
      std::fill_n(&sums[(open.size() - 1) * n], n, 0);
      ++node;
      continue;
    }
    const auto left = static_cast<size_t>(open.back().end - open.back().played);
    size_t terminals = 1;
    while (terminals < left && node[terminals].mover == Node::kTerminal) ++terminals;
    add(payoffs, terminals);
    payoffs += terminals * n;
    node += terminals;
    while (open.back().played == open.back().end) {
      open.pop_back();
      if (open.empty()) return;
      add(&sums[open.size() * n], 1);
    }
  }
}

std::vector<DominatedPlay> NodeValues::FindDominated(std::span<const double> tolerances) const {
  std::vector<DominatedPlay> found;
  std::vector<Wide> means;
  std::vector<Index> best_first;
  for (Index i = 0; i < game_.players.size(); ++i) {
    for (Index k = 0; k < game_.players[i].infosets.size(); ++k) {
      const auto [parent, first, actions] = game_.players[i].infosets[k];
      if (actions == 1) continue;
      const size_t nodes = Nodes(i, k);
      const Wide* const values = Values(i, k);
      // A margin is at most the difference of the means, which rules out most pairs unseen.
      means.resize(actions);
      for (Index a = 0; a < actions; ++a) {
        Wide sum = 0;
        for (size_t h = 0; h < nodes; ++h) sum += values[h * actions + a];
        means[a] = sum / nodes;
      }
      const Wide best = std::ranges::max(means);
      bool suspect = false;
      for (Index a = 0; a < actions; ++a)
        suspect = suspect || profile_[i][first + a] * (best - means[a]) > tolerances[i];
      if (!suspect) continue;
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
  const BySequence<LeadingTerm> moves = TermsOfMoves(game_, profile_, trembles);
  const std::vector<LeadingTerm> reaches = ReachesOfNodes(game_, moves, node_starts_);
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
      const Wide* const by_node = Values(i, k);
      for (Index a = 0; a < actions; ++a) {
        Wide value = 0;
        for (size_t h = 0; h < beliefs.size(); ++h) value += beliefs[h] * by_node[h * actions + a];
        values[first + a] = value;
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
      if (parent != 0 && loss != 0 && infoset_reach[k].order == own_reach[parent].order) {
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
                                                            const Profile& profile,
                                                            std::span<const double> stakes) {
  constexpr double kNegligibleCost = 1e-9;
  if (game.nodes.size() > kMostAssessedNodes) return std::nullopt;
  std::vector<double> tolerances(stakes.begin(), stakes.end());
  for (double& tolerance : tolerances)
    tolerance = tolerance > 0 ? kNegligibleCost * tolerance : HUGE_VAL;
  return NodeValues(game, profile).FindDominated(tolerances);
}

std::optional<std::vector<DominatedPlay>> FindDominatedPlay(const Game& game,
                                                            const ExactProfile& profile,
                                                            std::span<const double> stakes) {
  Profile rounded(profile.size());
  for (size_t i = 0; i < profile.size(); ++i) {
    for (const Rational& p : Normalised(game.players[i].infosets, profile[i]))
      rounded[i].push_back(p.ToDouble());
  }
  return FindDominatedPlay(game, rounded, stakes);
}

}  // namespace nearnash
