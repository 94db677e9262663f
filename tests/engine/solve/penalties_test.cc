#include "tests/support/penalties.h"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "engine/base/hash.h"
#include "engine/game/rounding.h"
#include "engine/game/verify.h"
#include "tests/support/solved.h"

namespace nearnash {
namespace {

using testing::Matrix;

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

}  // namespace
}  // namespace nearnash
