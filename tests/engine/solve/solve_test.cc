#include "nearnash/solve.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "engine/base/hash.h"
#include "engine/families/builtin.h"
#include "engine/game/rounding.h"
#include "engine/game/subgames.h"
#include "engine/game/treeplex.h"
#include "engine/game/verify.h"
#include "engine/solve/restriction.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "tests/support/penalties.h"
#include "tests/support/random_game.h"

namespace nearnash {
namespace {

using doctest::Approx;
using testing::RandomGame;

Game Builtin(const std::string& spec) { return BuildBuiltin(ParseBuiltin(spec)); }

Game Matrix(const std::vector<size_t>& shape, std::vector<double> payoffs) {
  std::vector<std::vector<std::string>> actions;
  actions.reserve(shape.size());
  for (const size_t count : shape) actions.emplace_back(count);
  return MatrixGame("", std::vector<std::string>(shape.size()), actions, std::move(payoffs));
}

Game BattleOfTheSexes() { return Matrix({2, 2}, {3, 2, 0, 0, 0, 0, 2, 3}); }

// The gains within one subgame, by recursion over its nodes and with none of the engine's passes.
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

void CheckEquilibrium(const Game& game, const Profile& profile, const Subgame& subgame) {
  for (size_t i = 0; i < game.players.size(); ++i) {
    CHECK(SlowGains(game, profile, subgame).Of(i) <= 1e-9 * game.players[i].payoff_range());
  }
}

void CheckSolved(const Game& game, const SolveResult& result) {
  REQUIRE(result.reached);
  for (const Solution& solution : result.solutions) {
    CheckEquilibrium(game, solution.profile, FindSubgames(game)[0]);
  }
}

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

void CheckExactGains(const Game& game, const SolveResult& result, const std::vector<double>& most) {
  CHECK(result.reached);
  const Verdict verdict = Verify(game, ToExact(result.solutions[0].profile));
  for (size_t i = 0; i < most.size(); ++i) CHECK(verdict.players[i].gain.value <= 1e-8 * most[i]);
}

TEST_CASE("penalties, scales and shifts do not loosen the answer") {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    const auto [plain, game, ranges] = testing::RandomPenalisedGame(seed);
    CheckExactGains(
        game, Solve(game, {.method = seed % 3 == 0 ? SolveMethod::kPath : SolveMethod::kAuto}),
        ranges);
  }
}

TEST_CASE("penalties that are not dominated are weighed in full") {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    // In a zero-sum game, the first row would be the best but for one reply.
    std::vector<double> payoffs;
    for (uint64_t cell = 0; cell < 64; ++cell) {
      const double usual = static_cast<double>(Mix(Mix(1, seed), cell) % 1000) / 1000;
      const double payoff = cell >= 8 ? usual : cell == 3 ? -std::pow(10, 3 + seed % 10) : 3;
      payoffs.insert(payoffs.end(), {payoff, -payoff});
    }
    const Game game = Matrix({8, 8}, payoffs);
    CheckExactGains(game, Solve(game), {3, 3});
  }
}

TEST_CASE("a shift that a penalty hides costs no digits") {
  constexpr double kShift = 1e12;
  const Game game =
      Matrix({3, 2}, {kShift + 2, 0, kShift, 1, kShift, 4, kShift + 1, 0, 0, 0, 0, 0});
  const SolveResult result = Solve(game);
  CheckExactGains(game, result, {2, 4});
  CHECK(result.solutions[0].score.values[0] == kShift + 2.0 / 3);
}

TEST_CASE("the bounds on a gain hold its exact value, and ignore penalties that play avoids") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const auto [plain, game, ranges] = testing::RandomPenalisedGame(seed);
    const Profile solved = Solve(game).solutions[0].profile;
    for (const Profile& profile : {UniformProfile(game), solved}) {
      const Verdict verdict = Verify(game, ToExact(profile));
      const std::vector<GainBounds> bounds = BoundGains(game, profile);
      for (size_t i = 0; i < bounds.size(); ++i) {
        CHECK(bounds[i].low <= verdict.players[i].gain.value);
        CHECK(bounds[i].high >= verdict.players[i].gain.value);
        if (profile == solved) CHECK(bounds[i].high - bounds[i].low < 1e-10 * ranges[i]);
      }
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
  CHECK(SlowGains(game, result.solutions[0].profile, FindSubgames(game)[0]).Of(0) <= 1e-4);
}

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

TEST_CASE("threads do not change a supernodal factorisation") {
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
    solve::AddPromising(form, answer, support);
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
      CHECK(best.score.gains[0] ==
            Approx(SlowGains(game, best.profile, FindSubgames(game)[0]).Of(0)));
      CHECK(Solve(game, {.method = method, .stop = &stop}).stop == SolveStop::kInterrupted);
    }
  }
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
