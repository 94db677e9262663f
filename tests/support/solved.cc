#include "tests/support/solved.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/families/builtin.h"
#include "nearnash/game_builder.h"

namespace nearnash::testing {
namespace {

class SlowGains {
 public:
  SlowGains(const Game& game, const Profile& profile, const Subgame& subgame)
      : game_(game), profile_(profile), subgame_(subgame) {}

  double Of(size_t player) {
    player_ = player;
    worth_.assign(game_.players[player].sequences, 0);
    children_.assign(worth_.size(), {});
    node_ = subgame_.root;
    terminal_ = subgame_.first_terminal;
    const double value = Walk(1, 0);
    return Best(0) - value;
  }

 private:
  double Walk(double others, Index last) {
    const Node node = game_.nodes[node_++];
    if (node.mover == Node::kTerminal) {
      const double payoff = game_.payoffs[terminal_++ * game_.players.size() + player_];
      worth_[last] += others * payoff;
      return payoff;
    }
    const Infoset& infoset = game_.mover(node).infosets[node.infoset];
    if (node.mover == player_) children_[last].insert(node.infoset);
    double value = 0;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      const double p =
          node.mover == Node::kChance ? game_.probabilities[s] : profile_[node.mover][s];
      value += p * (node.mover == player_ ? Walk(others, s) : Walk(others * p, last));
    }
    return value;
  }

  double Best(Index sequence) const {
    double total = worth_[sequence];
    for (const Index child : children_[sequence]) {
      const Infoset& infoset = game_.players[player_].infosets[child];
      double best = Best(infoset.first);
      for (Index a = 1; a < infoset.actions; ++a) best = std::max(best, Best(infoset.first + a));
      total += best;
    }
    return total;
  }

  const Game& game_;
  const Profile& profile_;
  Subgame subgame_;
  size_t player_ = 0;
  size_t node_ = 0;
  size_t terminal_ = 0;
  std::vector<double> worth_;
  std::vector<std::set<Index>> children_;
};

}  // namespace

Game Builtin(const std::string& spec) { return BuildBuiltin(ParseBuiltin(spec)); }

Game Matrix(const std::vector<size_t>& shape, std::vector<double> payoffs) {
  std::vector<std::vector<std::string>> actions;
  actions.reserve(shape.size());
  for (const size_t count : shape) actions.emplace_back(count);
  return MatrixGame("", std::vector<std::string>(shape.size()), actions, std::move(payoffs));
}

double SlowGain(const Game& game, const Profile& profile, const Subgame& subgame, size_t player) {
  return SlowGains(game, profile, subgame).Of(player);
}

void CheckEquilibrium(const Game& game, const Profile& profile, const Subgame& subgame) {
  for (size_t i = 0; i < game.players.size(); ++i) {
    CHECK(SlowGain(game, profile, subgame, i) <= 1e-9 * game.players[i].payoff_range());
  }
}

void CheckSolved(const Game& game, const SolveResult& result) {
  REQUIRE(result.reached);
  for (const Solution& solution : result.solutions) {
    CheckEquilibrium(game, solution.profile, FindSubgames(game)[0]);
  }
}

}  // namespace nearnash::testing
