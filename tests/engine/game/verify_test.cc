#include "engine/game/verify.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <sstream>

#include "engine/families/builtin.h"
#include "engine/form/sequence_form.h"
#include "engine/game/subgames.h"
#include "io/formats/game_file.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "nearnash/load.h"
#include "tests/support/random_game.h"

namespace nearnash {
namespace {

Game AnyGame(uint64_t seed) {
  return testing::RandomGame(seed, {.players = 1 + seed % 3, .ties = seed % 4 == 0});
}

// With zeros, so that parts of the tree are not reached.
Profile AnyProfile(const Game& game, uint64_t seed) {
  std::mt19937_64 random(seed);
  Profile profile = UniformProfile(game);
  for (auto& strategy : profile) {
    for (double& weight : strategy) weight = static_cast<double>(random() % 3);
  }
  return profile;
}

Index EndOf(const Game& game, Index root) {
  const Node node = game.nodes[root];
  Index end = root + 1;
  if (node.mover == Node::kTerminal) return end;
  for (Index a = 0; a < game.mover(node).infosets[node.infoset].actions; ++a)
    end = EndOf(game, end);
  return end;
}

Index TerminalsBefore(const Game& game, Index at) {
  return std::count_if(game.nodes.begin(), game.nodes.begin() + at,
                       [](Node node) { return node.mover == Node::kTerminal; });
}

std::vector<Index> RootsByDefinition(const Game& game) {
  std::vector<Index> roots;
  for (Index root = 0; root < game.nodes.size(); ++root) {
    if (game.nodes[root].mover == Node::kTerminal) continue;
    const Index end = EndOf(game, root);
    std::set<std::pair<Index, Index>> inside, outside;
    for (Index at = 0; at < game.nodes.size(); ++at) {
      const Node node = game.nodes[at];
      if (node.mover >= Node::kChance) continue;
      (at >= root && at < end ? inside : outside).emplace(+node.mover, +node.infoset);
    }
    if (std::ranges::none_of(inside, [&](auto infoset) { return outside.contains(infoset); })) {
      roots.push_back(root);
    }
  }
  return roots;
}

// The gap of a subtree that is copied out as a game of its own.
double GapOfSubtree(const Game& game, const Profile& profile, Index root) {
  const size_t n = game.players.size();
  GameBuilder builder("", std::vector<std::string>(n));
  Profile part(n, {1});
  std::vector<std::vector<Index>> seen(n);
  size_t terminal = TerminalsBefore(game, root);
  for (Index at = root; !builder.complete(); ++at) {
    const Node node = game.nodes[at];
    if (node.mover == Node::kTerminal) {
      builder.Terminal(std::span(game.payoffs).subspan(n * terminal++, n));
      continue;
    }
    const Infoset& infoset = game.mover(node).infosets[node.infoset];
    const std::vector<std::string_view> actions(infoset.actions);
    if (node.mover == Node::kChance) {
      const auto odds = std::span(game.probabilities).subspan(infoset.first, infoset.actions);
      builder.Chance(builder.AddChanceInfoset("", actions, odds));
      continue;
    }
    std::vector<Index>& own = seen[node.mover];
    const size_t index = std::ranges::find(own, +node.infoset) - own.begin();
    if (index == own.size()) {
      own.push_back(node.infoset);
      builder.AddInfoset(node.mover, "", actions);
      const auto first = profile[node.mover].begin() + infoset.first;
      part[node.mover].insert(part[node.mover].end(), first, first + infoset.actions);
    }
    builder.Decision(node.mover, index);
  }
  return ScoreProfile(std::move(builder).Finish(), part).gap();
}

Index NodeAfter(const Game& game, const std::vector<Move>& path) {
  Index at = 0;
  for (const Move& move : path) {
    ++at;
    for (Index a = 0; a < move.action; ++a) at = EndOf(game, at);
  }
  return at;
}

Game ThroughFile(const Game& game, const std::string& name = "game.efg") {
  std::ostringstream out;
  (name.ends_with(".efg") ? WriteEfg : WriteNfg)(out, game);
  return LoadGame({name, "", std::make_shared<const std::string>(out.str())});
}

std::vector<std::string_view> Listed(const Labels& labels) {
  std::vector<std::string_view> list(labels.size());
  for (size_t at = 0; at < list.size(); ++at) list[at] = labels[at];
  return list;
}

TEST_CASE("subgames are those of the definition") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Game game = AnyGame(seed);
    const std::vector<Subgame> subgames = FindSubgames(game);
    std::vector<Index> roots;
    for (const Subgame& subgame : subgames) {
      CHECK(subgame.end == EndOf(game, subgame.root));
      CHECK(subgame.first_terminal == TerminalsBefore(game, subgame.root));
      CHECK(subgame.end_terminal == TerminalsBefore(game, subgame.end));
      size_t parent = 0;
      for (size_t s = 0; s < roots.size(); ++s)
        parent = subgames[s].end > subgame.root ? s : parent;
      CHECK(subgame.parent == parent);
      roots.push_back(subgame.root);
    }
    CHECK(roots == RootsByDefinition(game));
  }
}

TEST_CASE("the worst subgame is the worst of the subgames scored one by one") {
  int with_a_gain = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Game game = AnyGame(seed);
    const Profile profile = AnyProfile(game, seed);
    double worst = 0;
    for (const Subgame& subgame : FindSubgames(game)) {
      if (subgame.root > 0) worst = std::max(worst, GapOfSubtree(game, profile, subgame.root));
    }
    for (const Verdict& verdict : {Verify(game, profile), Verify(game, ToExact(profile))}) {
      CHECK(std::abs(verdict.gap.value - ScoreProfile(game, profile).gap()) < 1e-14);
      const SubgameVerdict found = verdict.worst_subgame.value_or(SubgameVerdict{});
      CHECK(std::abs(found.gain.value - worst) < 1e-14);
      if (!verdict.worst_subgame) continue;
      ++with_a_gain;
      CHECK(std::abs(GapOfSubtree(game, profile, NodeAfter(game, found.path)) - worst) < 1e-14);
    }
  }
  CHECK(with_a_gain > 100);
}

TEST_CASE("a subgame's gain passes through the forced moves that end it") {
  const auto text = std::make_shared<const std::string>(R"(EFG 2 R "" { "A" "B" }
      p "" 1 1 "" { "out" "in" } 0  t "" 1 "" { 9 9 }
      p "" 2 1 "" { "low" "high" } 0
      p "" 1 2 "" { "must" } 0  p "" 2 2 "" { "must" } 0  t "" 2 "" { 0 1 }
      c "" 1 "" { "sure" 1 } 0  t "" 3 "" { 0 4 })");
  const Game game = LoadGame({.game = "forced.efg", .text = text});
  const SubgameVerdict worst = WorstSubgame(game, {{1, 1, 0, 1}, {1, 1, 0, 1}}, FindSubgames(game))
                                   .value_or(SubgameVerdict{});
  CHECK(worst.player == 1);
  CHECK(worst.gain.value == 3);
}

TEST_CASE("a game is one-shot only if every play has every player's move") {
  const auto one_shot = [](const std::string& second_branch) {
    const auto text = std::make_shared<const std::string>(
        R"(EFG 2 R "" { "A" "B" } p "" 1 1 "" { "l" "r" } 0 p "" 2 1 "" { "only" } 0 t "" 0 )" +
        second_branch);
    return IsOneShot(LoadGame({.game = "a.efg", .text = text}));
  };
  CHECK(one_shot(R"(p "" 2 1 0 t "" 0)"));
  CHECK_FALSE(one_shot(R"(t "" 0)"));
}

TEST_CASE("the deviation pays") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Game game = AnyGame(seed);
    const Profile profile = AnyProfile(game, seed);
    const Verdict verdict = Verify(game, profile);
    for (size_t i = 0; i < profile.size(); ++i) {
      const PlayerVerdict& player = verdict.players[i];
      CHECK(player.deviation.empty() == (player.gain.value == 0));
      if (player.gain.value < 1e-12) continue;
      Profile changed = profile;
      for (const Move& move : player.deviation) {
        const Infoset& infoset = game.players[i].infosets[move.infoset];
        for (Index a = 0; a < infoset.actions; ++a)
          changed[i][infoset.first + a] = a == move.action;
      }
      CHECK(ScoreProfile(game, changed).values[i] > player.value.value);
    }
  }
}

TEST_CASE("a deep chain is verified in doubles, and refused in fractions") {
  const Game game = ThroughFile(LoadGame(ParseInstance("centipede:length=100000")));
  const Verdict verdict = Verify(game, UniformProfile(game));
  CHECK(verdict.subgames == 99'999);
  CHECK(verdict.gap.value > 0);
  CHECK_THROWS_WITH_AS(Verify(game, ExactUniformProfile(game)), doctest::Contains("too deep"),
                       InputError);
}

TEST_CASE("exact verification can be stopped") {
  const Game game = LoadGame(ParseInstance("centipede:length=200"));
  CHECK(Verify(game, ExactUniformProfile(game), std::atomic<bool>(false)));
  CHECK(!Verify(game, ExactUniformProfile(game), std::atomic<bool>(true)));
}

TEST_CASE("every built-in game comes back from its file with the same bits") {
  for (const Family& family : Families()) {
    CAPTURE(family.name);
    const Game game = LoadGame(ParseInstance(family.name));
    const Game again = ThroughFile(game);
    CHECK(Fingerprint(again) == Fingerprint(game));
    CHECK(Shape(Compile(again)) == Shape(Compile(game)));
    for (size_t i = 0; i < game.players.size(); ++i) {
      CHECK(Listed(again.players[i].infoset_labels) == Listed(game.players[i].infoset_labels));
      CHECK(Listed(again.players[i].action_labels) == Listed(game.players[i].action_labels));
    }
    if (IsOneShot(game)) CHECK(Fingerprint(ThroughFile(game, "game.nfg")) == Fingerprint(game));
  }
}

TEST_CASE("so do centred payoffs, and chance whose fractions are not simple") {
  GameBuilder builder("", {"A"});
  const std::vector<std::string_view> actions(3);
  const double p = std::sqrt(0.5);
  builder.Chance(builder.AddChanceInfoset("", actions, std::vector{p, 0.0, 1 - p}));
  for (const double payoff : {0.1, 0.7, 1 / 3.0}) builder.Terminal(std::vector{1e9 + payoff});
  const Game game = std::move(builder).Finish();
  CHECK(Fingerprint(ThroughFile(game)) == Fingerprint(game));
}

}  // namespace
}  // namespace nearnash
