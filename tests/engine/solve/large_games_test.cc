#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "engine/game/treeplex.h"
#include "engine/solve/restriction.h"
#include "nearnash/game_builder.h"
#include "tests/support/random_game.h"
#include "tests/support/solved.h"

namespace nearnash {
namespace {

using doctest::Approx;
using testing::Builtin;
using testing::CheckSolved;

TEST_CASE("on a large game the pool leads and the path finishes") {
  const Game game = Builtin("biased_leduc:seed=5");
  const SolveResult result = Solve(game);
  CheckSolved(game, result);
  CHECK(result.work.iterations > 0);
  CHECK(result.work.factorisations > 0);
}

TEST_CASE("a constant-sum game takes a few long steps, or none for a loose target") {
  for (const std::string spec : {"leduc", "liars_dice:sides=3", "blind_goofspiel:cards=4",
                                 "random_matrix:actions=90x300,zero_sum=true"}) {
    CAPTURE(spec);
    const Game game = Builtin(spec);
    const SolveResult result = Solve(game, {.threads = 1});
    CheckSolved(game, result);
    CHECK(result.work.factorisations < 30);
    CHECK(result.work.iterations == 0);
  }
  CHECK(Solve(Builtin("leduc"), {.target = 0.1}).work.factorisations == 0);
}

TEST_CASE("the central path finishes alone where equilibria are far from unique") {
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Game game = Builtin(
        fmt::format("random_tree:depth=6,zero_sum=true,ties={},seed={}", seed % 2 == 0, seed));
    const SolveResult result = Solve(game);
    CheckSolved(game, result);
    CHECK(result.work.paths == 1);
  }
}

TEST_CASE("the central path is short even if the players' stakes differ") {
  constexpr size_t kSize = 60;
  std::vector<double> payoffs(2 * kSize * kSize);
  for (size_t a = 0; a < kSize; ++a) {
    payoffs[2 * a * (kSize + 1)] = static_cast<double>(a + 1);
    payoffs[2 * a * (kSize + 1) + 1] = -static_cast<double>(a + 1);
  }
  const Game game = testing::Matrix({kSize, kSize}, payoffs);
  const SolveResult result = Solve(game);
  CheckSolved(game, result);
  CHECK(result.work.factorisations < 50);
}

TEST_CASE("an answer from restricted games is one of the whole game") {
  for (const std::string spec :
       {"random_matrix:actions=60x560,zero_sum=true", "random_tree:depth=6,seed=1",
        "random_tree:depth=6,seed=2", "random_tree:depth=4,signals=6,seed=3"}) {
    CAPTURE(spec);
    const Game game = Builtin(spec);
    const SolveResult result = Solve(game);
    CheckSolved(game, result);
    CHECK(result.work.iterations <= 512);
  }
}

TEST_CASE("threads do not change a multifrontal factorisation") {
  const Game game = Builtin("random_matrix:actions=260x260,zero_sum=true");
  const SolveResult one = Solve(game, {.threads = 1});
  CHECK(one.reached);
  CHECK(one.solutions[0].profile == Solve(game, {.threads = 2}).solutions[0].profile);
}

TEST_CASE("a restriction to the sequences in play keeps the values") {
  int settled = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Game game = testing::SymmetricGame(seed, {.players = 2 + seed % 2}, 3);
    const SequenceForm form = Compile(game);
    const Profile answer = Restrict(game, form, Solve(game).solutions[0].profile);
    solve::Support support;
    solve::AddPromising(form, answer, 8, support);
    const solve::Restriction restriction(form, support);
    const auto& sides = restriction.form().sides;
    const Profile part = StrategiesOf(sides, restriction.Narrow(answer));
    const Score narrow = ScorePlans(restriction.form(), PlansOf(sides, part));
    const Score wide = ScorePlans(form, PlansOf(form.sides, restriction.Widen(part, answer)));
    for (size_t i = 0; i < form.players(); ++i) {
      CHECK(narrow.values[i] == Approx(wide.values[i]));
      CHECK(narrow.gains[i] <= wide.gains[i] + 1e-12);
    }
    settled += wide.gap() < 1e-8 && restriction.form().terminals() < form.terminals() ? 1 : 0;
  }
  CHECK(settled >= 20);
}

TEST_CASE("a game that is too large to factorise is left to the pool") {
  // With sixty players, each of its 14,701 terminals would put 3540 entries in the Newton matrix.
  constexpr size_t kPlayers = 60;
  constexpr size_t kCards = 241;
  const std::array<std::string_view, 2> actions{"stop", "go"};
  GameBuilder builder("", std::vector<std::string>(kPlayers));
  builder.Chance(builder.AddChanceInfoset("", std::vector<std::string_view>(kCards),
                                          std::vector<double>(kCards, 1.0 / kCards)));
  for (size_t card = 0; card < kCards; ++card) {
    for (size_t i = 0; i < kPlayers; ++i) {
      builder.Decision(i, card == 0 ? builder.AddInfoset(i, "", actions) : 0);
      builder.Terminal(std::vector<double>(kPlayers, static_cast<double>(card * (kPlayers - i))));
    }
    builder.Terminal(std::vector<double>(kPlayers, -static_cast<double>(card)));
  }
  const Game game = std::move(builder).Finish();
  CHECK(Solve(game, {.method = SolveMethod::kPath}).stop == SolveStop::kTooLarge);
  // A start rules out the quick tries.
  const SolveResult result = Solve(game, {.start = UniformProfile(game)});
  CHECK(result.reached);
  CHECK(result.work.iterations > 0);
  CHECK(result.work.factorisations == 0);
}

}  // namespace
}  // namespace nearnash
