// Learning on spots: against the explicit tree's learners, and against a public solver's answers.
#include "engine/holdem/spot_learner.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "engine/base/text.h"
#include "engine/base/threads.h"
#include "engine/holdem/solve_spot.h"
#include "engine/learn/learner.h"
#include "io/formats/spot_file.h"
#include "kernels/targets.h"
#include "nearnash/error.h"
#include "tests/support/every_solver.h"
#include "tests/support/random_spot.h"

namespace nearnash::holdem {
namespace {

std::vector<Solver> SolversForSpots() {
  std::vector<Solver> solvers = testing::EverySolver();
  std::erase_if(solvers, [](const Solver& solver) {
    return !solver.dynamics.rule || solver.dynamics.rule->steers;
  });
  return solvers;
}

double ExploitabilityOf(const SpotLearner& learner) {
  return ShareOfPot(learner.spot().tree, learner.Read()->gains);
}

std::vector<double> ReferenceNumbers(std::string_view cell) {
  std::vector<double> numbers;
  for (const std::string_view number : Split(cell, ';'))
    numbers.push_back(std::stod(std::string(number)));
  return numbers;
}

TEST_CASE("the sample spots have the reference's values") {
  std::ifstream table(NEARNASH_TEST_DATA "/holdem/expected.csv");
  std::string row;
  size_t rows = 0;
  for (std::getline(table, row); std::getline(table, row); ++rows) {
    const auto cells = Split(row, ',');
    INFO(cells[0]);
    const Spot spot = ReadSpot({fmt::format(NEARNASH_TEST_DATA "/holdem/{}", cells[0])});
    const Score uniform = ScoreAnswer(spot, Answer(spot, AnswerFormat{Symmetries(spot), true}));
    for (size_t p = 0; p < 2; ++p) {
      const double value = ReferenceNumbers(cells[3])[p], gain = ReferenceNumbers(cells[4])[p];
      CHECK(std::abs(uniform.values[p] - value) <= 1e-5 * (spot.pot + std::abs(value)));
      CHECK(std::abs(uniform.gains[p] - gain) <= 1e-5 * (spot.pot + gain));
    }
    if (spot.first_street() == kFlop) continue;  // Solving one takes too long for a test.

    const double target = spot.first_street() == kRiver ? 1e-5 : 4e-3;
    SpotLearner learner(spot, ParseSolver(kDefaultSolver),
                        {.narrow = NarrowSuffices(spot, target)});
    const SpotOutcome outcome = SolveSpot(learner, {.exploitability = target});
    CHECK(outcome.reason == SpotOutcome::kReached);
    // With rake the values need not be unique, but on these spots they agree all the same.
    const double slack = ReferenceNumbers(cells[6])[0] + std::ranges::max(outcome.score.gains);
    for (size_t p = 0; p < 2; ++p) {
      CHECK(std::abs(outcome.score.values[p] - ReferenceNumbers(cells[5])[p]) <= slack);
    }
  }
  CHECK(rows == 6);
}

TEST_CASE("a rule learns on a spot what it learns on the explicit tree") {
  // Under simultaneous updates both average the same strategies. Rules with a step size would see
  // payoffs of different scales.
  const std::vector<Solver> solvers =
      ParseSolvers("rm_sim,dcfr_sim,hs-dcfr_sim,pdcfr+_sim,irprm+_sim,iregprm+,lcfr_sim");
  constexpr uint64_t kIterations = 4;
  for (const auto& [kind, seed] :
       {std::pair(testing::SpotKind{2, kRiver, true}, 1), {{3, kRiver}, 2}}) {
    const Spot spot = testing::RandomSpot(kind, seed);
    const Game game = Expand(spot).game;
    const SequenceForm form = Compile(game);
    const Measures measures = {Measure::kGap};
    const RowLayout layout(measures, spot.players());
    Learners learners(form, solvers, kIterations, measures);
    learners.AdvanceTo(kIterations);
    for (size_t s = 0; s < solvers.size(); ++s) {
      INFO(solvers[s].name, " with ", spot.players());
      SpotLearner learner(spot, solvers[s], {.horizon = kIterations, .keep_c1 = true});
      learner.AdvanceTo(kIterations);
      const Score score = *learner.Read();
      const std::vector<double> row = learners.Read(s).row;
      CHECK(std::ranges::max(score.gains) ==
            doctest::Approx(layout.Of(row, Column::kGap)[0]).epsilon(1e-4));
      CHECK(std::ranges::max(score.c1) ==
            doctest::Approx(layout.Of(row, Column::kC1)[0]).epsilon(1e-4));
    }
  }
}

TEST_CASE("a rule from text passes its own values up a spot, and fails by name") {
  UserRules rules;
  // Unlike mirror descent, this does not depend on the payoffs' scale.
  AddRule(rules, "greedy", "order sim; state R; R = R + r; play max(R, 0); value max(u)", "");
  AddRule(rules, "broken", "play x * sqrt(2 - t)", "");
  const std::vector<Solver> greedy = ParseSolvers("greedy", rules);
  for (const int street : {kRiver, kTurn}) {
    const Spot spot = testing::RandomSpot({2, street, true}, 1);
    const SequenceForm form = Compile(Expand(spot).game);
    Learners learners(form, greedy, 3, {Measure::kGap});
    learners.AdvanceTo(3);
    const std::vector<double> row = learners.Read(0).row;
    const RowLayout layout({Measure::kGap}, 2);
    for (const bool keep_c1 : {false, true}) {
      SpotLearner learner(spot, greedy[0], {.keep_c1 = keep_c1});
      learner.AdvanceTo(3);
      const Score score = *learner.Read();
      CHECK(std::ranges::max(score.gains) ==
            doctest::Approx(layout.Of(row, Column::kGap)[0]).epsilon(1e-4));
      if (keep_c1)
        CHECK(std::ranges::max(score.c1) ==
              doctest::Approx(layout.Of(row, Column::kC1)[0]).epsilon(1e-4));
    }
    CHECK_THROWS_WITH(SpotLearner(spot, ParseSolver("broken", rules)).AdvanceTo(5),
                      "the rule 'broken' played a weight that is NaN in iteration 3");
  }
  CHECK_THROWS_AS(SpotLearner(testing::RandomSpot({.locked = true}, 1), greedy[0]), InputError);
}

TEST_CASE("every solver converges on a zero-sum spot, and C1 bounds its gains") {
  const Spot spot = testing::RandomSpot({2, kRiver, true}, 3);
  for (const Solver& solver : SolversForSpots()) {
    for (const bool narrow : {false, true}) {
      INFO(solver.name, " narrow ", narrow);
      SpotLearner learner(spot, solver, {.horizon = 400, .narrow = narrow, .keep_c1 = true});
      const double uniform = ExploitabilityOf(learner);
      for (const uint64_t iterations : {0, 1, 10, 400}) {
        learner.AdvanceTo(iterations);
        const Score score = *learner.Read();
        for (size_t p = 0; p < 2; ++p) CHECK(score.gains[p] <= score.c1[p]);
      }
      CHECK(ExploitabilityOf(learner) < 0.05 * uniform);
    }
  }
  CHECK_THROWS_AS(CheckSolver(ParseSolver("dprm+")), InputError);
  CHECK_THROWS_AS(CheckSolver(ParseSolver("path")), InputError);
}

TEST_CASE("the gains within locks vanish, on every street and target") {
  uint64_t seed = 0;
  for (const std::string& target : SimdTargets()) {
    UseSimdTarget(target);
    for (const testing::SpotKind kind : {testing::SpotKind{2, kRiver, false, true},
                                         {3, kRiver, true, true},
                                         {2, kTurn, true, true},
                                         {3, kTurn}}) {
      INFO(target, ", seed ", ++seed);
      const Spot spot = testing::RandomSpot(kind, seed);
      SpotLearner learner(spot, ParseSolver(kDefaultSolver), {.narrow = true, .keep_c1 = true});
      const double uniform = ExploitabilityOf(learner);
      learner.AdvanceTo(30);
      const Score score = *learner.Read();
      CHECK(ShareOfPot(spot.tree, score.gains) < 0.05 * uniform);
      CHECK(ShareOfPot(spot.tree, score.c1) < 0.25 * uniform);
      for (size_t p = 0; p < spot.players(); ++p) CHECK(score.gains[p] <= score.c1[p]);
    }
  }
  UseSimdTarget(SimdTargets()[0]);
}

TEST_CASE("neither threads nor a pause change a bit") {
  for (const auto& [street, name] :
       {std::pair(kFlop, "dcfr"), {kTurn, "pcfr+_sim_seed1"}, {kTurn, "iregprm+"}}) {
    const Spot spot = testing::RandomSpot({2, street, true}, 4);
    const Solver solver = ParseSolver(name);
    const LearnerOptions options{.narrow = true, .keep_c1 = true};
    SpotLearner whole(spot, solver, options), first(spot, solver, options),
        second(spot, solver, options);
    WithThreads(1, [&] { whole.AdvanceTo(4); });
    CHECK(!first.AdvanceTo(4, [] { return true; }));
    std::ranges::copy(first.answer().bytes(), second.answer().bytes().begin());
    size_t state_bytes = 0;
    for (size_t part = 0; part < first.State().size(); ++part) {
      std::ranges::copy(first.State()[part], second.State()[part].begin());
      state_bytes += first.State()[part].size();
    }
    CHECK(second.iterations() == 1);
    second.AdvanceTo(4);
    CHECK(std::ranges::equal(whole.answer().bytes(), second.answer().bytes()));
    WithThreads(1, [&, shared = *second.Read()] { CHECK(whole.Read()->c1 == shared.c1); });

    const Footprint footprint = FootprintOf(spot, solver, options);
    CHECK(footprint.format == whole.answer().format());
    CHECK(footprint.answer_bytes == whole.answer().bytes().size());
    CHECK(footprint.state_bytes == state_bytes);
  }
}

TEST_CASE("a solve says why it ended, and its score is that of the answer which it keeps") {
  const Spot spot = testing::RandomSpot({3, kRiver}, 1);
  SpotLearner learner(spot, ParseSolver("rm+_w30"));  // Its average is nearly the last iterate.
  const auto solve = [&](const SpotTarget& target) {
    const SpotOutcome outcome = SolveSpot(learner, target);
    const Answer& kept = outcome.earlier ? *outcome.earlier : learner.answer();
    CHECK(ScoreAnswer(spot, kept).gains == outcome.score.gains);
    CHECK(outcome.exploitability <= ExploitabilityOf(learner));
    CHECK((outcome.reason == SpotOutcome::kReached) ==
          (outcome.exploitability <= target.exploitability));
    return outcome.reason;
  };
  CHECK(solve({.exploitability = 0, .seconds = 0}) == SpotOutcome::kTimeLimit);
  CHECK(solve({.exploitability = 0, .stop = [&] { return learner.iterations() == 5; }}) ==
        SpotOutcome::kStopped);
  for (uint64_t limit = 6; limit < 30; ++limit) {
    CHECK(solve({.exploitability = 0, .iterations = limit}) == SpotOutcome::kIterationLimit);
    CHECK(learner.iterations() == limit);
  }
  CHECK(solve({.exploitability = 1}) == SpotOutcome::kReached);
  CHECK(learner.iterations() == 29);

  const Spot small = testing::RandomSpot({2, kRiver}, 0);
  SpotLearner endless(small, ParseSolver(kDefaultSolver));
  CHECK(SolveSpot(endless, {.exploitability = 0}).reason == SpotOutcome::kStalled);
}

}  // namespace
}  // namespace nearnash::holdem
