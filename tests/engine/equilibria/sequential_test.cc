#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <tuple>

#include "engine/base/random.h"
#include "engine/equilibria/equilibria.h"
#include "engine/families/builtin.h"
#include "engine/game/stakes.h"
#include "engine/game/treeplex.h"
#include "nearnash/load.h"
#include "tests/support/penalties.h"
#include "tests/support/random_game.h"
#include "tests/support/slow_sequential.h"

namespace nearnash {
namespace {

using testing::SlowTree;

const EquilibriumOptions kPlainSearch{{.threads = 1}};
const EquilibriumOptions kSequentialSearch{{.threads = 1}, /*sequential=*/true};

Game StoredTree(const std::string& name) {
  return LoadGame(ParseInstance(NEARNASH_TEST_DATA "/" + name));
}

// Two to four players, four to six moves deep, and half of them with many ties.
Game SeededTree(uint64_t k) {
  return testing::RandomGame(
      k, {.players = 2 + k % 3, .depth = static_cast<int>(4 + k / 3 % 3), .ties = k / 9 % 2 == 0});
}

std::string Refutation(const Game& game, const EquilibriumResult& result) {
  if (!result.reached) return "not reached";
  std::string faults;
  for (size_t k = 0; k < result.solutions.size(); ++k) {
    if (result.refinements[k].verified != EquilibriumKind::kSequential)
      return "not called sequential";
    faults +=
        SlowTree(game).Refute(result.solutions[k].profile, result.refinements[k], result.targets);
  }
  return faults;
}

// (player, infoset, action) wherever another action pays more at every node, by more than a little.
std::set<std::tuple<size_t, size_t, size_t>> SlowDominated(const Game& game,
                                                           const Profile& profile) {
  std::set<std::tuple<size_t, size_t, size_t>> found;
  const SlowTree tree(game);
  for (size_t i = 0; i < profile.size(); ++i) {
    for (size_t k = 0; k < game.players[i].infosets.size(); ++k) {
      const Infoset& infoset = game.players[i].infosets[k];
      const SlowTree::Play values = tree.NodeValues(SlowTree::Widen(profile), i, k);
      for (size_t a = 0; a < infoset.actions; ++a) {
        for (size_t b = 0; b < infoset.actions; ++b) {
          const auto worse = [&](const auto& own) {
            return profile[i][infoset.first + a] * (own[b] - own[a]) > 1e-8;
          };
          if (std::ranges::all_of(values, worse)) found.emplace(i, k, a);
        }
      }
    }
  }
  return found;
}

void CheckSeededTrees(uint64_t count) {
  for (uint64_t k = 0; k < count; ++k) {
    CAPTURE(k);
    const Game game = SeededTree(k);
    CHECK(Refutation(game, FindEquilibria(game, kSequentialSearch)) == "");
    const EquilibriumResult plain = FindEquilibria(game, kPlainSearch);
    CHECK(plain.refinements[0].verified >= EquilibriumKind::kSubgamePerfect);
    CHECK(SlowDominated(game, plain.solutions[0].profile).empty());
  }
}

TEST_CASE("random trees have sequential equilibria, and plain answers no dominated play") {
  CheckSeededTrees(250);
}

// Run it with --no-skip.
TEST_CASE("so do ten thousand of them" * doctest::skip()) { CheckSeededTrees(10'000); }

TEST_CASE("so have poker, impossible branches and games with large penalties") {
  for (const char* name : {"leduc", "kuhn:players=3", "sheriff"}) {
    const Game game = BuildBuiltin(ParseBuiltin(name));
    CHECK(Refutation(game, FindEquilibria(game, kSequentialSearch)) == "");
  }
  for (const char* name : {"zero_chance_branch.efg", "idle_player.efg", "off_path_threat.efg",
                           "all_equal.nfg", "shifted_1e9.efg"}) {
    const Game game = StoredTree(std::string("cases/") + name);
    CHECK(Refutation(game, FindEquilibria(game, kSequentialSearch)) == "");
  }
  for (uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Game game = testing::RandomPenalisedGame(seed).penalised;
    CHECK(Refutation(game, FindEquilibria(game, kSequentialSearch)) == "");
  }
}

TEST_CASE("the insurer contests, although it is never sued") {
  const Game game = StoredTree("faults/unused_lawsuit.efg");
  for (const EquilibriumOptions& options : {kPlainSearch, kSequentialSearch}) {
    const EquilibriumResult result = FindEquilibria(game, options);
    CHECK(result.solutions[0].profile[1] == std::vector<double>{1, 0, 1});
    CHECK(result.refinements[0].verified == EquilibriumKind::kSequential);
  }
  // A start that is an equilibrium is kept, and is called no more than it is.
  const Profile concedes = {{1, 1, 0, 1, 0}, {1, 1, 0}};
  const EquilibriumResult kept = FindEquilibria(game, {{.start = concedes}});
  CHECK(kept.solutions[0].profile == concedes);
  CHECK(kept.refinements[0].verified == EquilibriumKind::kSubgamePerfect);
  REQUIRE(kept.refinements[0].dominated.size() == 1);
  CHECK(kept.refinements[0].dominated[0].margin == 5);

  const EquilibriumResult checked = FindEquilibria(game, kSequentialSearch);
  CHECK(SlowTree(game).Refute(concedes, checked.refinements[0], checked.targets) != "");
}

TEST_CASE("no sequential equilibrium fights an entrant") {
  const Game game = StoredTree("faults/two_ways_in.efg");
  const EquilibriumResult result = FindEquilibria(game, {{.equilibria = 10}, /*sequential=*/true});
  CHECK(Refutation(game, result) == "");
  REQUIRE(result.solutions.size() == 1);
  CHECK(result.solutions[0].profile == Profile{{1, 0, 1, 0}, {1, 0, 1}});

  // Staying out for fear of a fight is a Nash equilibrium, which no mending makes sequential.
  const EquilibriumResult nash = FindEquilibria(game, {{.equilibria = 10}});
  REQUIRE(nash.solutions.size() == 2);
  const size_t out = nash.solutions[0].profile[0][1] == 1 ? 0 : 1;
  CHECK(nash.solutions[out].profile[0][1] == 1);
  CHECK(nash.refinements[out].verified == EquilibriumKind::kSubgamePerfect);
  CHECK(nash.refinements[out].dominated.size() == 1);
}

TEST_CASE("the verifier finds just the play that is worse under every belief") {
  size_t seen = 0;
  for (uint64_t k = 0; k < 60; ++k) {
    const Game game = SeededTree(k);
    Random random(k);
    Profile profile = UniformProfile(game);
    for (size_t i = 0; i < profile.size(); ++i) {
      for (double& p : profile[i]) p = std::max(0.0, random.Uniform(-0.5, 1));
      profile[i] = Normalised<double>(game.players[i].infosets, profile[i]);
    }
    std::set<std::tuple<size_t, size_t, size_t>> found;
    const std::vector<DominatedPlay> dominated =
        FindDominatedPlay(game, profile, Stakes(game)).value();
    for (const DominatedPlay& play : dominated)
      found.emplace(play.player, play.infoset, play.action);
    CHECK(found == SlowDominated(game, profile));
    seen += found.size();
  }
  CHECK(seen > 100);
}

TEST_CASE("a search that is stopped claims no sequential equilibrium") {
  const std::atomic<bool> stop = true;
  const EquilibriumResult result =
      FindEquilibria(BuildBuiltin(ParseBuiltin("leduc")), {{.stop = &stop}, /*sequential=*/true});
  CHECK(!result.reached);
  CHECK(result.stop == SolveStop::kInterrupted);
  CHECK(result.refinements[0].verified == EquilibriumKind::kNone);
}

// The player's best value over pure strategies that keep to the locks, by trying them all.
double BestWithinLocks(const Game& game, Profile profile, const Locks& locks, size_t i,
                       size_t k = 0) {
  if (k == game.players[i].infosets.size()) return ScoreProfile(game, profile).values[i];
  const auto [parent, first, actions] = game.players[i].infosets[k];
  if (locks[i][first] > 0) return BestWithinLocks(game, profile, locks, i, k + 1);
  double best = -HUGE_VAL;
  for (Index pick = 0; pick < actions; ++pick) {
    for (Index a = 0; a < actions; ++a) profile[i][first + a] = a == pick ? 1 : 0;
    best = std::max(best, BestWithinLocks(game, profile, locks, i, k + 1));
  }
  return best;
}

TEST_CASE("locked infosets play as told, are exempt from the gap, and show their cost") {
  double costs = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Game game =
        testing::RandomGame(seed, {.players = 2 + seed % 2, .depth = 4, .most_actions = 2});
    Random random(seed);
    Locks locks;
    for (const Player& player : game.players) {
      std::vector<Rational>& own = locks.emplace_back(player.sequences, 0);
      for (const auto [parent, first, actions] : player.infosets) {
        if (actions == 1 || random.Uniform(0, 1) > 0.4) continue;
        own[first] = Rational(1 + static_cast<int>(random.Uniform(0, 3))) / 3;
        own[first + 1] = 1 - own[first];
      }
    }
    const EquilibriumResult result =
        FindEquilibria(game, {{.threads = 1}, /*sequential=*/seed % 4 < 2, locks});
    REQUIRE(result.reached);
    const auto& [profile, score] = result.solutions[0];
    const Score free = ScoreProfile(game, profile);
    for (size_t i = 0; i < locks.size(); ++i) {
      for (size_t s = 1; s < locks[i].size(); ++s)
        CHECK((locks[i][s] == 0 || profile[i][s] == locks[i][s].ToDouble()));
      CHECK(score.values[i] == doctest::Approx(free.values[i]).epsilon(1e-12));
      CHECK(BestWithinLocks(game, profile, locks, i) - free.values[i] < 2e-9);
      CHECK(std::abs(result.refinements[0].lock_costs[i] - free.gains[i]) < 2e-9);
      costs += result.refinements[0].lock_costs[i];
    }
  }
  CHECK(costs > 1);
}

}  // namespace
}  // namespace nearnash
