#include "engine/equilibria/qre.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/random.h"
#include "engine/families/builtin.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "tests/support/random_game.h"
#include "tests/support/slow_sequential.h"

namespace nearnash {
namespace {

using testing::SlowTree;

// How far any probability is from its logit response, by the definition.
double SlowLogitError(const Game& game, const QrePoint& point) {
  const SlowTree tree(game);
  const SlowTree::Play play = SlowTree::Widen(point.profile);
  long double error = 0;
  for (size_t i = 0; i < play.size(); ++i) {
    for (size_t k = 0; k < game.players[i].infosets.size(); ++k) {
      const auto [parent, first, actions] = game.players[i].infosets[k];
      const auto beliefs = tree.Beliefs(play, i, k);
      const auto values = tree.NodeValues(play, i, k);
      std::vector<long double> weights(actions);
      long double total = 0;
      for (Index a = 0; a < actions; ++a) {
        for (size_t h = 0; h < beliefs.size(); ++h) weights[a] += beliefs[h] * values[h][a];
        total += weights[a] = std::exp(point.lambda * weights[a]);
      }
      for (Index a = 0; a < actions; ++a)
        error += std::abs(weights[a] / total - play[i][first + a]);
    }
  }
  return static_cast<double>(error);
}

Game TwoByTwo(std::vector<double> payoffs) {
  return MatrixGame("", {"row", "column"}, {{"a", "b"}, {"a", "b"}}, std::move(payoffs));
}

TEST_CASE("points meet the logit equations, in the order asked for") {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const testing::RandomGameOptions options{.players = 2 + seed % 3, .ties = seed % 2 == 0};
    const Game game = seed % 5 == 0 ? testing::SymmetricGame(seed, options, 3)
                                    : testing::RandomGame(seed, options);
    const QreResult result = Qre(game, {.lambdas = {30, 0, 2, 2.001}});
    REQUIRE(result.points.size() == 4);
    CHECK(result.points[0].lambda == 30);
    for (const QrePoint& point : result.points) CHECK(SlowLogitError(game, point) < 1e-9);
  }
  const Game leduc = BuildBuiltin(ParseBuiltin("leduc"));
  CHECK(SlowLogitError(leduc, Qre(leduc, {.lambdas = {3}}).points.at(0)) < 1e-9);
}

TEST_CASE("the branch ends at a Nash equilibrium, whatever a forbidden move costs") {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    std::vector<double> payoffs;
    for (int cell = 0; cell < 16; ++cell) {
      for (const int own : {cell / 4, cell % 4})
        payoffs.push_back(random.Uniform(0, 1) - (own == 3 ? std::pow(10, seed) : 0));
    }
    const std::vector<std::string> actions = {"a", "b", "c", "forbidden"};
    const QreResult result =
        Qre(MatrixGame("", {"row", "column"}, {actions, actions}, payoffs), {});
    REQUIRE(result.stop == QreStop::kReached);
    CHECK(result.points.back().score.gap() < 1e-3);
  }
}

TEST_CASE("the branch goes straight through a bifurcation, and round one that is not quite") {
  // In pure coordination, even play loses its stability at lambda = 2.
  const QreResult even = Qre(TwoByTwo({1, 1, 0, 0, 0, 0, 1, 1}), {.lambdas = {50}});
  CHECK(even.points.at(0).profile[0][1] == doctest::Approx(0.5));
  REQUIRE(even.bifurcations.size() == 1);
  CHECK(even.bifurcations[0] == doctest::Approx(2).epsilon(1e-3));
  for (const double edge : {1e-2, 1e-4, 1e-6}) {
    const QreResult uneven =
        Qre(TwoByTwo({1, 1, 0, 0, 0, 0, 1 + edge, 1 + edge}), {.lambdas = {50}});
    CHECK(uneven.points.at(0).profile[0][2] == doctest::Approx(1));
    CHECK(uneven.bifurcations.empty());
  }
}

TEST_CASE("and through several at once, as in a battle of the sexes that is played twice") {
  GameBuilder builder("", {"row", "column"});
  const std::vector<std::string_view> actions = {"a", "b"};
  const auto stage = [&](auto&& then) {
    builder.Decision(0, builder.AddInfoset(0, "", actions));
    const Index column = builder.AddInfoset(1, "", actions);
    for (int cell = 0; cell < 4; ++cell) {
      if (cell % 2 == 0) builder.Decision(1, column);
      then(std::array{0.0, 1.0, 3.0, 0.0}[cell], std::array{0.0, 3.0, 1.0, 0.0}[cell]);
    }
  };
  stage([&](double a, double b) {
    stage([&](double c, double d) { builder.Terminal(std::array{a + c, b + d}); });
  });
  const QreResult result = Qre(std::move(builder).Finish(), {.lambdas = {1000}});
  CHECK(result.points.at(0).profile[0][1] == doctest::Approx(0.25).epsilon(1e-3));
}

TEST_CASE("a lambda is taken where the branch first comes to it") {
  int bends = 0;
  for (int seed = 0; seed < 30; ++seed) {
    const Game game =
        BuildBuiltin(ParseBuiltin("random_matrix:actions=8x8,seed=" + std::to_string(seed)));
    const std::vector<QrePoint> branch = Qre(game, {.max_lambda = 200}).points;
    const auto top = std::ranges::adjacent_find(branch, std::greater(), &QrePoint::lambda);
    if (top == branch.end()) continue;
    ++bends;
    // The last step that is clearly before the bend. Later parts of the branch come back to it.
    const QrePoint& before = *(top - 1);
    const Profile found = Qre(game, {.lambdas = {before.lambda}}).points.at(0).profile;
    for (size_t s = 1; s < found[0].size(); ++s)
      CHECK(std::abs(found[0][s] - before.profile[0][s]) < 1e-8);
  }
  CHECK(bends >= 3);
}

TEST_CASE("the estimate recovers the lambda that made the counts") {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const Game game = testing::RandomGame(seed, {.players = 2 + seed % 2, .depth = 4});
    const double lambda = 0.5 + static_cast<double>(seed);
    const QreResult result =
        Qre(game, {.counts = Qre(game, {.lambdas = {lambda}}).points.at(0).profile});
    CHECK(result.fit.value().point.lambda == doctest::Approx(lambda).epsilon(1e-8));
  }
}

TEST_CASE("a lone choice has the estimate and the error of a logistic regression") {
  const Game game = MatrixGame("", {"player"}, {{"good", "bad"}}, {2, 0});
  const QreFit fit = Qre(game, {.counts = {{0, 75, 25}}}).fit.value();
  CHECK(fit.point.lambda == doctest::Approx(std::log(3) / 2).epsilon(1e-10));
  CHECK(fit.standard_error.value() == doctest::Approx(1 / (2 * std::sqrt(100 * 0.75 * 0.25))));
  CHECK(!fit.at_end);
  CHECK(Qre(game, {.counts = {{0, 25, 75}}}).fit.value().point.lambda == 0);
  CHECK(Qre(game, {.counts = {{0, 10, 0}}}).fit.value().at_end);
  CHECK(Qre(game, {.counts = {{0, 75, 25}}, .max_lambda = 0.5}).fit.value().at_end);
  CHECK_THROWS_AS(Qre(game, {.counts = {{0, 0, 0}}}), InputError);
  CHECK_THROWS_AS(Qre(game, {.lambdas = {-1}}), InputError);
  const QreResult late = Qre(game, {.lambdas = {0, 1}, .time_limit = 0});
  CHECK(late.stop == QreStop::kTimeLimit);
  CHECK(late.points.size() == 1);
}

}  // namespace
}  // namespace nearnash
