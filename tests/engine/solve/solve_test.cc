#include "nearnash/solve.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "engine/game/subgames.h"
#include "engine/game/verify.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "tests/support/random_game.h"
#include "tests/support/solved.h"

namespace nearnash {
namespace {

using doctest::Approx;
using testing::Builtin;
using testing::CheckEquilibrium;
using testing::CheckSolved;
using testing::Matrix;
using testing::RandomGame;
using testing::SlowGain;

Game BattleOfTheSexes() { return Matrix({2, 2}, {3, 2, 0, 0, 0, 0, 2, 3}); }

// Each stage is a 2x2 game with no pure equilibrium, and one of its outcomes leads to the next.
Game ChainOfMatrices(size_t length) {
  GameBuilder builder("", {"", ""});
  const std::array<std::string_view, 2> actions{"a", "b"};
  for (size_t stage = 0; stage < length; ++stage) {
    builder.Decision(0, builder.AddInfoset(0, "", actions));
    const Index reply = builder.AddInfoset(1, "", actions);
    builder.Decision(1, reply);
    builder.Terminal(std::array{3.0 + static_cast<double>(stage % 7), 0.0});
    builder.Terminal(std::array{0.0, 2.0});
    builder.Decision(1, reply);
    builder.Terminal(std::array{0.0, 5.0});
  }
  builder.Terminal(std::array{1.0, 1.0});
  return std::move(builder).Finish();
}

TEST_CASE("a target within rounding error is decided in exact arithmetic") {
  // In doubles this game's mixed equilibrium has a gap of 0; as written, of 1.2e-7.
  const Game game = Matrix({2, 2}, {5e9, 0, 0, 2e9, 0, 4e9, 6e9, 0});
  const SolveResult result = Solve(game, {.target = 1e-9});
  const double exact = Verify(game, ToExact(result.solutions[0].profile)).gap.value;
  CHECK(result.solutions[0].score.gap() == exact);
  CHECK(result.reached == (exact <= 1e-9));
  CHECK(Solve(BattleOfTheSexes(), {.target = 0}).reached);
}

TEST_CASE("a start that meets the target is kept, with its play off the path") {
  const Game game = Builtin("goofspiel:cards=4");
  const Profile first = Solve(game).solutions[0].profile;
  const Verdict again = Verify(game, Solve(game, {.start = first}).solutions[0].profile);
  CHECK((again.worst_subgame ? again.worst_subgame->gain.value : 0) < 1e-12);
}

TEST_CASE("an equilibrium that a cut left short of subgame perfection says so") {
  // Chance never enters the subgame, so any play there is an equilibrium of the whole.
  GameBuilder builder("", {"1", "2"});
  const std::vector<std::string_view> two = {"a", "b"};
  builder.Chance(builder.AddChanceInfoset("", two, std::vector{1.0, 0.0}));
  builder.Terminal(std::vector{0.0, 0.0});
  builder.Decision(0, builder.AddInfoset(0, "", two));
  const Index blind = builder.AddInfoset(1, "", two);
  for (const auto& row : {std::array{3.0, 0.0}, std::array{0.0, 1.0}}) {
    builder.Decision(1, blind);
    for (const double payoff : row) builder.Terminal(std::vector{payoff, -payoff});
  }
  const Game game = std::move(builder).Finish();
  CHECK_FALSE(Solve(game).unsolved_subgame);
  const SolveResult cut = Solve(game, {.time_limit = 0});
  CHECK(cut.reached);
  CHECK(cut.stop == SolveStop::kTimeLimit);
  CHECK(cut.unsolved_subgame);
  CHECK(cut.subgame_gap == 0.5);
}

TEST_CASE("random trees are solved in every subgame") {
  for (uint64_t seed = 0; seed < 360; ++seed) {
    CAPTURE(seed);
    const Game game = RandomGame(seed, {.players = 1 + seed % 4, .ties = seed % 3 == 0});
    const SolveResult result =
        Solve(game, {.method = seed % 5 < 2 ? SolveMethod::kPath : SolveMethod::kAuto});
    REQUIRE(result.reached);
    CHECK(result.stop == SolveStop::kReached);
    for (const Subgame& subgame : FindSubgames(game)) {
      CheckEquilibrium(game, result.solutions[0].profile, subgame);
    }
  }
}

TEST_CASE("ties that are broken just above the target do not stall the path") {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Game game = RandomGame(seed, {.players = 2 + seed % 3, .ties = true});
    for (size_t at = 0; at < game.payoffs.size(); ++at) {
      if (game.payoffs[at] == 1) game.payoffs[at] += 1e-9 * static_cast<double>(at % 11);
    }
    CheckSolved(game, Solve(game, {.method = SolveMethod::kPath}));
  }
}

TEST_CASE("games with symmetries are solved as given") {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const Game game = testing::SymmetricGame(seed, {.players = 2 + seed % 2, .depth = 6}, 4);
    CheckSolved(game, Solve(game));
  }
}

TEST_CASE("random matrices of any shape are solved") {
  for (const std::string shape : {"3x3", "25x25", "2x300", "20x90", "6x6x6", "3x3x3x3", "4x1x4"}) {
    for (int seed = 0; seed < 6; ++seed) {
      CAPTURE(shape);
      CAPTURE(seed);
      const Game game = Builtin("random_matrix:actions=" + shape + ",seed=" + std::to_string(seed));
      CheckSolved(game, Solve(game));
      CheckSolved(game, Solve(game, {.method = SolveMethod::kPath}));
    }
  }
}

TEST_CASE("known answers") {
  CHECK(Solve(Builtin("kuhn")).solutions[0].score.values[0] == Approx(-1.0 / 18).epsilon(1e-12));
  CHECK(Solve(Builtin("leduc")).solutions[0].score.values[0] == Approx(-0.085606424).epsilon(1e-8));

  const Profile pennies = Solve(Matrix({2, 2}, {2, 0, 0, 1, 0, 4, 1, 0})).solutions[0].profile;
  CHECK(pennies[0][1] == Approx(4.0 / 5).epsilon(1e-14));
  CHECK(pennies[1][1] == Approx(1.0 / 3).epsilon(1e-14));
}

TEST_CASE("a pure equilibrium reads 1 and 0") {
  const Game dilemma = Matrix({2, 2}, {3, 3, 0, 5, 5, 0, 1, 1});
  for (const SolveMethod method : {SolveMethod::kAuto, SolveMethod::kPath, SolveMethod::kPool}) {
    CHECK(Solve(dilemma, {.method = method}).solutions[0].profile == Profile{{1, 0, 1}, {1, 0, 1}});
  }
}

TEST_CASE("instances that the paper's pool leaves unsolved reach 1e-9") {
  for (const std::string spec : {"biased_leduc:seed=5", "biased_leduc:seed=76", "goofspiel:seed=1",
                                 "sheriff:seed=0", "biased_shapley"}) {
    CAPTURE(spec);
    const Game game = Builtin(spec);
    const SolveResult result = Solve(game, {.target = 1e-9});
    CheckSolved(game, result);
    CHECK(result.solutions[0].score.gap() <= 1e-9);
  }
}

TEST_CASE("a player's scale and shift do not move the answer") {
  for (int seed = 0; seed < 10; ++seed) {
    const Game game = Builtin("random_matrix:actions=6x6,seed=" + std::to_string(seed));
    std::vector<double> payoffs = game.payoffs;
    for (size_t at = 0; at < payoffs.size(); at += 2) payoffs[at] = 1e9 * (payoffs[at] + 100);
    const Game scaled = Matrix({6, 6}, payoffs);
    const SolveResult result = Solve(scaled, {.method = SolveMethod::kPath});
    CheckSolved(scaled, result);
    const Profile plain = Solve(game, {.method = SolveMethod::kPath}).solutions[0].profile;
    for (size_t s = 1; s <= 6; ++s) {
      CHECK(result.solutions[0].profile[0][s] == Approx(plain[0][s]).epsilon(1e-9));
      CHECK(result.solutions[0].profile[1][s] == Approx(plain[1][s]).epsilon(1e-9));
    }
  }
}

TEST_CASE("an exploitability bounds the mean gain") {
  for (const std::string spec : {"leduc", "goofspiel:cards=4"}) {
    const SolveResult result = Solve(Builtin(spec), {.exploitability = 1e-3});
    CHECK(result.reached);
    CHECK(result.solutions[0].score.nashconv() <= 2e-3);
  }
  // At this start one player gains 3 and the other 2.
  const Profile apart = {{1, 0, 1}, {1, 1, 0}};
  const Game game = Matrix({2, 2}, {3, 2, 0, 0, 0, 0, 2, 2});
  CHECK(Solve(game, {.exploitability = 2.5, .start = apart}).solutions[0].profile == apart);
  CHECK(Solve(game, {.exploitability = 2.4, .start = apart}).solutions[0].profile != apart);
  CHECK_THROWS_AS(Solve(game, {.target = 1, .exploitability = 1}), InputError);
}

TEST_CASE("equal subgames are solved once, and threads do not change the answer") {
  const Game game = Builtin("goofspiel:seed=3");
  const SolveResult one = Solve(game, {.seed = 7, .threads = 1});
  // Of 4026 subgames with a choice, 226 differ by more than the prizes already won.
  CHECK(one.work.subgames <= 240);
  CHECK(one.solutions[0].profile == Solve(game, {.seed = 7, .threads = 2}).solutions[0].profile);
}

TEST_CASE("deep chains of subgames need no recursion, and their errors do not add up") {
  CHECK(Solve(Builtin("centipede:length=200000")).solutions[0].score.gap() == 0);
  const SolveResult chain = Solve(ChainOfMatrices(3000));
  CHECK(chain.reached);
  CHECK(chain.work.subgames == 3000);
}

TEST_CASE("a start leads to the equilibrium beside it") {
  const Game game = BattleOfTheSexes();
  const auto from = [&](double row, double column) {
    return Solve(game, {.start = {{1, row, 1 - row}, {1, column, 1 - column}}})
        .solutions[0]
        .profile;
  };
  CHECK(from(0.9, 0.9) == Profile{{1, 1, 0}, {1, 1, 0}});
  CHECK(from(0.1, 0) == Profile{{1, 0, 1}, {1, 0, 1}});
  CHECK(from(0.601, 0.399)[0][1] == Approx(0.6).epsilon(1e-9));

  const Profile exact = {{1, 0, 1}, {1, 0, 1}};
  CHECK(Solve(game, {.start = exact}).work.factorisations == 0);
}

TEST_CASE("any start leads to an equilibrium") {
  for (uint64_t seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    const Game game = RandomGame(seed, {.players = 1 + seed % 3, .ties = seed % 2 == 0});
    Profile start = UniformProfile(game);
    for (size_t i = 0; i < start.size(); ++i) {
      for (const Infoset& infoset : game.players[i].infosets) {
        for (Index a = 0; a < infoset.actions; ++a) start[i][infoset.first + a] = a == 0 ? 1 : 0;
      }
    }
    CheckSolved(game, Solve(game, {.method = SolveMethod::kPath, .start = start}));
  }
}

TEST_CASE("a distant start falls back on the subgames") {
  const Game game = Builtin("stacked_matrix:stages=3");
  CheckSolved(game, Solve(game, {.start = UniformProfile(game)}));
  const Game goofspiel = Builtin("goofspiel:seed=1");
  const SolveResult result = Solve(goofspiel, {.start = UniformProfile(goofspiel)});
  CheckSolved(goofspiel, result);
  CHECK(result.work.subgames > 1);
}

TEST_CASE("several equilibria") {
  const Game sexes = BattleOfTheSexes();
  const SolveResult all = Solve(sexes, {.equilibria = 10});
  CheckSolved(sexes, all);
  CHECK(all.stop == SolveStop::kExhausted);
  std::multiset<double> values;
  for (const Solution& solution : all.solutions)
    values.insert(std::round(10 * solution.score.values[0]));
  CHECK(values == std::multiset<double>{12, 20, 30});

  CHECK(Solve(sexes, {.equilibria = 2}).stop == SolveStop::kReached);
  CHECK(Solve(Builtin("biased_shapley"), {.target = 0.1, .equilibria = 3}).solutions.size() == 1);
}

TEST_CASE("the pool stops at the target") {
  const Game game = Builtin("kuhn");
  const SolveResult result = Solve(game, {.method = SolveMethod::kPool, .target = 1e-4});
  CHECK(result.reached);
  CHECK(result.work.factorisations == 0);
  CHECK(result.work.iterations < 16 * 4096);
  CHECK(SlowGain(game, result.solutions[0].profile, FindSubgames(game)[0], 0) <= 1e-4);
}

TEST_CASE("twins share a strategy") {
  const Game chicken = Matrix({2, 2}, {0, 0, -1, 1, 1, -1, -10, -10});
  const SolveResult result = Solve(chicken, {.twins = {0, 0}});
  CheckSolved(chicken, result);
  CHECK(result.solutions[0].profile[0] == result.solutions[0].profile[1]);
  CHECK(result.solutions[0].profile[0][1] == Approx(0.9));
}

TEST_CASE("a search that is cut short says so, and reports its true gap") {
  const std::atomic<bool> stop = true;
  for (const std::string spec : {"leduc", "goofspiel"}) {
    const Game game = Builtin(spec);
    for (const SolveMethod method : {SolveMethod::kAuto, SolveMethod::kPath, SolveMethod::kPool}) {
      const SolveResult late = Solve(game, {.method = method, .time_limit = 0});
      CHECK(late.stop == SolveStop::kTimeLimit);
      CHECK_FALSE(late.reached);
      const Solution& best = late.solutions.at(0);
      CHECK(best.score.gains[0] == Approx(SlowGain(game, best.profile, FindSubgames(game)[0], 0)));
      CHECK(Solve(game, {.method = method, .stop = &stop}).stop == SolveStop::kInterrupted);
    }
  }
}

TEST_CASE("a target below rounding ends the search honestly") {
  const Game game = Builtin("random_matrix:actions=20x20,zero_sum=true");
  const SolveResult result = Solve(game, {.target = 1e-30});
  CHECK_FALSE(result.reached);
  CHECK(result.stop == SolveStop::kExhausted);
  CHECK(result.limited_by_rounding);
  CHECK(result.solutions[0].score.gap() < 1e-14);
}

TEST_CASE("options that make no sense are refused") {
  const Game game = BattleOfTheSexes();
  CHECK_THROWS_AS(Solve(game, {.target = -1}), InputError);
  CHECK_THROWS_AS(Solve(game, {.target = NAN}), InputError);
  CHECK_THROWS_AS(Solve(game, {.time_limit = -1}), InputError);
  CHECK_THROWS_AS(Solve(game, {.equilibria = 0}), InputError);
  CHECK_THROWS_AS(Solve(game, {.start = {{1, 1, 0}}}), InputError);
  CHECK_THROWS_AS(Solve(game, {.start = {{1, 2, -1}, {1, 1, 0}}}), InputError);
  CHECK_THROWS_AS(ParseSolveMethod("simplex"), InputError);
}

}  // namespace
}  // namespace nearnash
