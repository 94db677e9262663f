#include "engine/game/verify.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "engine/base/error.h"
#include "engine/game/subgames.h"
#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

template <class Number>
using ByPlayer = std::vector<std::vector<Number>>;

template <class Number>
struct Play {
  const Game& game;
  const std::vector<Number>& probabilities;
  const std::vector<Number>& payoffs;
  ByPlayer<Number> strategies;
};

Amount ToAmount(double number) { return {number, ""}; }
Amount ToAmount(const Rational& number) { return {number.ToDouble(), number.ToFraction()}; }

template <class Number>
ByPlayer<Number> Strategies(const Game& game, ByPlayer<Number> weights) {
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = Normalised(game.players[i].infosets, std::move(weights[i]));
  }
  return weights;
}

template <class Number>
ByPlayer<Number> Plans(const Game& game, ByPlayer<Number> strategies) {
  for (size_t i = 0; i < strategies.size(); ++i) {
    strategies[i] = RealizationPlan(game.players[i].infosets, std::move(strategies[i]));
  }
  return strategies;
}

// Calls visit(terminal, the probability that play ends there, each player's last sequence).
template <class Number, class Visit>
void ForEachEnding(const Game& game, const std::vector<Number>& probabilities,
                   const ByPlayer<Number>& plans, Visit&& visit) {
  ForEachTerminal(game, probabilities, [&](size_t z, Number reach, std::span<const Index> last) {
    for (size_t i = 0; i < plans.size(); ++i) reach *= plans[i][last[i]];
    visit(z, reach, last);
  });
}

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

// Scores the proper subgames from the leaves up. Each is cut down to a piece in which a subgame of
// its own is a terminal, worth to each player what a best response makes of it. So a node is
// visited once, and no probability is divided by that of reaching the subgame, which may be 0.
template <class Number>
class SubgameScorer {
 public:
  SubgameScorer(const Play<Number>& play, std::span<const Subgame> subgames)
      : play_(play),
        subgames_(subgames),
        players_(play.game.players.size()),
        strategies_(players_),
        origins_(players_) {
    piece_.players.resize(players_);
    piece_.chance.infosets = play.game.chance.infosets;
    for (const Player& player : play.game.players) {
      piece_infoset_.emplace_back(player.infosets.size(), kUnseen);
      piece_sequence_.emplace_back(player.sequences, 0);
    }
  }

  std::optional<SubgameVerdict> Worst() && {
    for (size_t s = subgames_.size(); s-- > 1;) {
      Cut(subgames_[s]);
      Score(subgames_[s]);
    }
    if (worst_.deviation.empty()) return std::nullopt;
    worst_.path = PathTo(play_.game, worst_root_);
    worst_.gain = ToAmount(worst_gain_);
    return std::move(worst_);
  }

 private:
  static constexpr Index kUnseen = ~Index{0};

  struct Stake {
    Number best;
    Number gain;
  };

  void Cut(const Subgame& subgame) {
    piece_.nodes.clear();
    payoffs_.clear();
    gains_below_.clear();
    for (size_t i = 0; i < players_; ++i) {
      piece_.players[i].infosets.clear();
      origins_[i].clear();
      strategies_[i].assign(1, Number(1));
    }
    size_t terminal = subgame.first_terminal;
    for (Index at = subgame.root; at < subgame.end;) {
      if (!scored_.empty() && scored_.back()->root == at) {
        at = scored_.back()->end;
        terminal = scored_.back()->end_terminal;
        AddScoredSubgame();
        continue;
      }
      Node node = play_.game.nodes[at++];
      if (node.mover == Node::kTerminal) {
        const auto own = std::span(play_.payoffs).subspan(terminal++ * players_, players_);
        payoffs_.insert(payoffs_.end(), own.begin(), own.end());
        gains_below_.resize(payoffs_.size());
      } else if (node.mover != Node::kChance) {
        node.infoset = PieceInfoset(node.mover, node.infoset);
      }
      piece_.nodes.push_back(node);
    }
  }

  void AddScoredSubgame() {
    piece_.nodes.push_back({Node::kTerminal, 0});
    for (Stake& stake : std::span(stakes_).last(players_)) {
      payoffs_.push_back(std::move(stake.best));
      gains_below_.push_back(std::move(stake.gain));
    }
    stakes_.resize(stakes_.size() - players_);
    scored_.pop_back();
  }

  // A parent sequence above the subgame has had no piece yet, and so maps to the empty sequence.
  Index PieceInfoset(size_t i, Index infoset) {
    Index& index = piece_infoset_[i][infoset];
    if (index != kUnseen) return index;
    const Infoset& given = play_.game.players[i].infosets[infoset];
    const auto first = static_cast<Index>(strategies_[i].size());
    piece_.players[i].infosets.push_back({piece_sequence_[i][given.parent], first, given.actions});
    for (Index a = 0; a < given.actions; ++a) {
      piece_sequence_[i][given.first + a] = first + a;
      strategies_[i].push_back(play_.strategies[i][given.first + a]);
    }
    origins_[i].push_back(infoset);
    return index = static_cast<Index>(origins_[i].size() - 1);
  }

  void Score(const Subgame& subgame) {
    const ByPlayer<Number> plans = Plans(piece_, strategies_);
    ByPlayer<Number> values = Gradients(piece_, play_.probabilities, payoffs_, plans);
    scored_.push_back(&subgame);
    stakes_.resize(stakes_.size() + players_);
    const std::span<Stake> stakes = std::span(stakes_).last(players_);
    ForEachEnding(piece_, play_.probabilities, plans, [&](size_t z, const Number& reach, auto) {
      for (size_t i = 0; i < players_; ++i)
        stakes[i].gain += reach * gains_below_[z * players_ + i];
    });
    for (Index i = 0; i < players_; ++i) {
      const std::vector<Infoset>& infosets = piece_.players[i].infosets;
      stakes[i].best = BestResponse(infosets, values[i]);
      const Number own = Gain(infosets, values[i], plans[i]);
      stakes[i].gain += own;
      // With nothing to gain in the piece itself, the gain is an average of those further down.
      if (!(own > 0 && stakes[i].gain > worst_gain_)) continue;
      worst_gain_ = stakes[i].gain;
      worst_root_ = subgame.root;
      worst_.player = i;
      worst_.deviation = FindDeviation(i, infosets, values[i], strategies_[i], plans[i]);
      for (Move& move : worst_.deviation) move.infoset = origins_[i][move.infoset];
    }
  }

  const Play<Number>& play_;
  std::span<const Subgame> subgames_;
  size_t players_;

  // The subgames that await their parent, the first in preorder on top, and each player's stake.
  std::vector<const Subgame*> scored_;
  std::vector<Stake> stakes_;

  Game piece_;
  std::vector<Number> payoffs_;      // [the piece's terminal][player]
  std::vector<Number> gains_below_;  // Likewise.
  ByPlayer<Number> strategies_;
  ByPlayer<Index> origins_;         // From the piece's infosets to the game's.
  ByPlayer<Index> piece_infoset_;   // The reverse; an infoset is in one piece only.
  ByPlayer<Index> piece_sequence_;  // Likewise.

  SubgameVerdict worst_;
  Number worst_gain_ = 0;
  Index worst_root_ = 0;
};

template <class Number>
Verdict Judge(const Play<Number>& play) {
  const Game& game = play.game;
  const ByPlayer<Number> plans = Plans(game, play.strategies);
  ByPlayer<Number> gradients = Gradients(game, play.probabilities, play.payoffs, plans);
  Verdict verdict;
  Number gap = 0;
  Number nashconv = 0;
  for (Index i = 0; i < plans.size(); ++i) {
    const std::vector<Infoset>& infosets = game.players[i].infosets;
    std::vector<Number>& values = gradients[i];
    const Number value =
        std::inner_product(values.begin(), values.end(), plans[i].begin(), Number(0));
    BestResponse(infosets, values);
    const Number gain = Gain(infosets, values, plans[i]);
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
  ByPlayer<Length> strategies;
  for (const auto& own : play.strategies) strategies.emplace_back(own.begin(), own.end());
  const std::vector<Length> chance(play.probabilities.begin(), play.probabilities.end());
  size_t bits = 0;
  ForEachEnding(play.game, chance, Plans(play.game, strategies), [&](size_t, Length path, auto) {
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
      Judge<double>({game, game.probabilities, game.payoffs, Strategies(game, profile)});
  for (size_t i = 0; i < profile.size(); ++i) {
    verdict.players[i].value.value += game.players[i].offset;
  }
  return verdict;
}

Verdict Verify(const Game& game, const ExactProfile& profile) {
  const auto numbers = ExactNumbersOf(game);
  const Play<Rational> play{game, numbers->probabilities, numbers->payoffs,
                            Strategies(game, profile)};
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

std::vector<std::vector<double>> InfosetReach(const Game& game, const Profile& profile) {
  ByPlayer<double> through;  // By sequence.
  for (const Player& player : game.players) through.emplace_back(player.sequences, 0);
  ForEachEnding(game, game.probabilities, Plans(game, Strategies(game, profile)),
                [&](size_t, double reach, std::span<const Index> last) {
                  for (size_t i = 0; i < last.size(); ++i) through[i][last[i]] += reach;
                });
  ByPlayer<double> reach;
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
