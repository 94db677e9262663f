#include "engine/game/verify.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "engine/game/pieces.h"
#include "engine/game/treeplex.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

template <class Number>
struct Play {
  const Game& game;
  const std::vector<Number>& probabilities;
  const std::vector<Number>& payoffs;
  BySequence<Number> strategies;
};

Amount ToAmount(double number) { return {number, ""}; }
Amount ToAmount(const Rational& number) { return {number.ToDouble(), number.ToFraction()}; }

// `values` are as BestResponse left them.
template <class Number>
Deviation FindDeviation(Index player, std::span<const Infoset> infosets,
                        const std::vector<Number>& values, const std::vector<Number>& strategy,
                        const std::vector<Number>& plan) {
  const auto loss = [&](size_t at, const std::vector<Number>& weights) {
    return Gain(infosets.subspan(at, 1), values, weights);
  };
  size_t start = infosets.size();
  Number most = 0;
  for (size_t at = 0; at < infosets.size(); ++at) {
    if (Number lost = loss(at, plan); lost > most) {
      most = std::move(lost);
      start = at;
    }
  }
  Deviation deviation;
  std::vector<bool> taken(values.size());
  for (size_t at = start; at < infosets.size(); ++at) {
    const Infoset& infoset = infosets[at];
    if (at != start && !taken[infoset.parent]) continue;
    Index best = infoset.first;
    for (Index s = best + 1; s < infoset.first + infoset.actions; ++s) {
      if (std::tie(values[s], strategy[s]) > std::tie(values[best], strategy[best])) best = s;
    }
    taken[best] = true;
    if (at == start || loss(at, strategy) > 0) {
      deviation.push_back({player, static_cast<Index>(at), best - infoset.first});
    }
  }
  return deviation;
}

std::vector<Move> PathTo(const Game& game, Index target) {
  const auto is_last = [&](const Move& move) {
    return move.action + 1 == game.mover({move.mover, move.infoset}).infosets[move.infoset].actions;
  };
  std::vector<Move> path;
  for (const Node node : std::span(game.nodes).first(target)) {
    if (node.mover != Node::kTerminal) {
      path.push_back({node.mover, node.infoset, 0});
      continue;
    }
    while (is_last(path.back())) path.pop_back();
    ++path.back().action;
  }
  return path;
}

// Scores the proper subgames from the leaves up. In each one's piece, a subgame of its own is a
// terminal worth to each player what a best response makes of it. So a node is visited once, and no
// probability is divided by that of reaching the subgame, which may be 0.
template <class Number>
class SubgameScorer {
 public:
  SubgameScorer(const Play<Number>& play, std::span<const Subgame> subgames)
      : play_(play),
        subgames_(subgames),
        players_(play.game.players.size()),
        pieces_(play.game, subgames),
        strategies_(players_) {}

  std::optional<SubgameVerdict> Worst() && {
    for (auto k = static_cast<Index>(subgames_.size()); k-- > 1;) {
      if (subgames_[k].end_terminal - subgames_[k].first_terminal == 1) {
        PassForcedMoves(k);
        continue;
      }
      Extract(k);
      Score(subgames_[k]);
    }
    if (worst_.deviation.empty()) return std::nullopt;
    worst_.path = PathTo(play_.game, worst_root_);
    worst_.gain = ToAmount(worst_gain_);
    return std::move(worst_);
  }

 private:
  struct Response {
    Number value;
    Number gain;
  };

  // Where the last card plays itself, these are most of the subgames. The innermost of a chain
  // responds for all of it.
  void PassForcedMoves(Index k) {
    if (k + 1 < subgames_.size() && subgames_[k + 1].parent == k) return;
    for (size_t i = 0; i < players_; ++i)
      responses_.push_back({play_.payoffs[subgames_[k].first_terminal * players_ + i], 0});
  }

  void Extract(Index k) {
    pieces_.Extract(k, piece_);
    pieces_.Restrict(piece_, Node::kChance, play_.probabilities, probabilities_);
    for (Index i = 0; i < players_; ++i) {
      pieces_.Restrict(piece_, i, play_.strategies[i], strategies_[i]);
    }
    payoffs_.clear();
    gains_below_.clear();
    for (const Leaf leaf : piece_.leaves) {
      if (!leaf.subgame) {
        const auto own = std::span(play_.payoffs).subspan(leaf.index * players_, players_);
        payoffs_.insert(payoffs_.end(), own.begin(), own.end());
        gains_below_.resize(payoffs_.size());
        continue;
      }
      for (Response& response : std::span(responses_).last(players_)) {
        payoffs_.push_back(std::move(response.value));
        gains_below_.push_back(std::move(response.gain));
      }
      responses_.resize(responses_.size() - players_);
    }
  }

  void Score(const Subgame& subgame) {
    const Game& game = piece_.game;
    plans_ = strategies_;  // Into the last piece's memory.
    plans_ = PlansOf(game.players, std::move(plans_));
    BySequence<Number> values = Gradients(game, probabilities_, payoffs_, plans_);
    responses_.resize(responses_.size() + players_);
    const std::span<Response> responses = std::span(responses_).last(players_);
    if (!std::ranges::all_of(gains_below_, [](const Number& gain) { return gain == 0; })) {
      ForEachEnding(game, probabilities_, plans_, [&](size_t z, const Number& reach, auto) {
        for (size_t i = 0; i < players_; ++i)
          responses[i].gain += reach * gains_below_[z * players_ + i];
      });
    }
    for (Index i = 0; i < players_; ++i) {
      const std::vector<Infoset>& infosets = game.players[i].infosets;
      const Number own = BestGain(infosets, values[i], plans_[i]);
      responses[i].value = values[i][0];
      responses[i].gain += own;
      // With nothing to gain in the piece itself, the gain is an average of those further down.
      if (!(own > 0 && responses[i].gain > worst_gain_)) continue;
      worst_gain_ = responses[i].gain;
      worst_root_ = subgame.root;
      worst_.player = i;
      worst_.deviation = FindDeviation(i, infosets, values[i], strategies_[i], plans_[i]);
      for (Move& move : worst_.deviation) move.infoset = piece_.origins[i][move.infoset];
    }
  }

  const Play<Number>& play_;
  std::span<const Subgame> subgames_;
  size_t players_;
  Pieces pieces_;
  // [subgame that awaits its parent][player], with the first in preorder on top.
  std::vector<Response> responses_;

  Piece piece_;
  std::vector<Number> probabilities_;
  BySequence<Number> strategies_;
  BySequence<Number> plans_;
  std::vector<Number> payoffs_;      // [the piece's terminal][player]
  std::vector<Number> gains_below_;  // Likewise.

  SubgameVerdict worst_;
  Number worst_gain_ = 0;
  Index worst_root_ = 0;
};

template <class Number>
Verdict Judge(const Play<Number>& play) {
  const Game& game = play.game;
  const BySequence<Number> plans = PlansOf(game.players, play.strategies);
  BySequence<Number> gradients = Gradients(game, play.probabilities, play.payoffs, plans);
  Verdict verdict;
  verdict.players.reserve(plans.size());
  Number gap = 0;
  Number nashconv = 0;
  for (Index i = 0; i < plans.size(); ++i) {
    const std::vector<Infoset>& infosets = game.players[i].infosets;
    std::vector<Number>& values = gradients[i];
    const Number value =
        std::inner_product(values.begin(), values.end(), plans[i].begin(), Number(0));
    const Number gain = BestGain(infosets, values, plans[i]);
    gap = std::max(gap, gain);
    nashconv += gain;
    verdict.players.push_back({ToAmount(value), ToAmount(gain),
                               FindDeviation(i, infosets, values, play.strategies[i], plans[i])});
  }
  verdict.gap = ToAmount(gap);
  verdict.nashconv = ToAmount(nashconv);
  verdict.exploitability = ToAmount(nashconv / Number(plans.size()));
  const std::vector<Subgame> subgames = FindSubgames(game);
  verdict.subgames = subgames.size() - 1;
  if (verdict.subgames > 0) verdict.worst_subgame = SubgameScorer<Number>(play, subgames).Worst();
  return verdict;
}

// The length of a fraction, standing in for it in products.
struct Length {
  Length(const Rational& number) : bits(number == 0 || number == 1 ? 0 : number.bits() - 2) {}
  Length(int whole) : Length(Rational(whole)) {}
  Length& operator*=(Length other) {
    bits += other.bits;
    return *this;
  }
  friend Length operator*(Length a, Length b) { return a *= b; }

  size_t bits;
};

// A path's probability grows with its depth, so a chain needs memory in the square of its length.
void CheckExactIsFeasible(const Play<Rational>& play) {
  constexpr size_t kFreeBits = 4096;
  constexpr size_t kMostBits = 1'000'000'000;
  BySequence<Length> strategies;
  for (const auto& own : play.strategies) strategies.emplace_back(own.begin(), own.end());
  const std::vector<Length> chance(play.probabilities.begin(), play.probabilities.end());
  size_t bits = 0;
  ForEachEnding(play.game, chance, PlansOf(play.game.players, strategies),
                [&](size_t, Length path, auto) {
                  bits += std::max(path.bits, kFreeBits) - kFreeBits;
                  if (bits > kMostBits) {
                    throw InputError(
                        "the tree is too deep for exact arithmetic: the probabilities of its paths "
                        "would take over 10^9 bits");
                  }
                });
}

}  // namespace

Verdict Verify(const Game& game, const Profile& profile) {
  Verdict verdict =
      Judge<double>({game, game.probabilities, game.payoffs, StrategiesOf(game.players, profile)});
  for (size_t i = 0; i < profile.size(); ++i) {
    verdict.players[i].value.value += game.players[i].offset;
  }
  return verdict;
}

Verdict Verify(const Game& game, const ExactProfile& profile) {
  const auto numbers = ExactNumbersOf(game);
  const Play<Rational> play{game, numbers->probabilities, numbers->payoffs,
                            StrategiesOf(game.players, profile)};
  CheckExactIsFeasible(play);
  return Judge(play);
}

std::optional<Verdict> Verify(const Game& game, const ExactProfile& profile,
                              const std::atomic<bool>& stop) {
  try {
    const StopExactArithmetic watch(stop);
    return Verify(game, profile);
  } catch (const StopExactArithmetic::Raised&) {
    return std::nullopt;
  }
}

std::optional<SubgameVerdict> WorstSubgame(const Game& game, const Profile& profile,
                                           std::span<const Subgame> subgames) {
  if (subgames.size() == 1) return std::nullopt;
  const Play<double> play{game, game.probabilities, game.payoffs,
                          StrategiesOf(game.players, profile)};
  return SubgameScorer<double>(play, subgames).Worst();
}

std::vector<std::vector<double>> InfosetReach(const Game& game, const Profile& profile) {
  BySequence<double> through;
  for (const Player& player : game.players) through.emplace_back(player.sequences, 0);
  ForEachEnding(game, game.probabilities,
                PlansOf(game.players, StrategiesOf(game.players, profile)),
                [&](size_t, double reach, std::span<const Index> last) {
                  for (size_t i = 0; i < last.size(); ++i) through[i][last[i]] += reach;
                });
  std::vector<std::vector<double>> reach;
  for (size_t i = 0; i < through.size(); ++i) {
    const std::vector<Infoset>& infosets = game.players[i].infosets;
    std::vector<double>& own = reach.emplace_back(infosets.size());
    for (size_t at = infosets.size(); at-- > 0;) {
      const auto first = through[i].begin() + infosets[at].first;
      own[at] = std::min(1.0, std::accumulate(first, first + infosets[at].actions, 0.0));
      through[i][infosets[at].parent] += own[at];
    }
  }
  return reach;
}

}  // namespace nearnash
