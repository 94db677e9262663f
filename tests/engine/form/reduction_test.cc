#include <doctest/doctest.h>

#include <cmath>

#include "engine/families/builtin.h"
#include "engine/game/treeplex.h"
#include "engine/learn/learner.h"
#include "nearnash/game_builder.h"
#include "tests/support/every_solver.h"
#include "tests/support/random_game.h"

namespace nearnash {
namespace {

size_t Sequences(const SequenceForm& form) {
  size_t sequences = 0;
  for (const SequenceForm::Side& side : form.sides) sequences += side.sequences();
  return sequences;
}

// Returns whether anything was merged.
bool CheckSameRuns(const Game& game) {
  constexpr uint64_t kIterations = 6;
  const SequenceForm merged = Compile(game);
  const SequenceForm kept = Compile(game, Symmetries::kKeep);
  std::vector<Solver> solvers = testing::EverySolver();
  // A step of 1000 magnifies the two forms' different rounding a thousandfold in each iteration.
  for (Solver& solver : solvers) {
    if (solver.name.find("_eta") != std::string::npos)
      solver.dynamics.arguments[0] = std::min(solver.dynamics.arguments[0], 3.0);
  }
  std::erase_if(solvers, [](const Solver& solver) { return solver.start.has_value(); });
  const Measures all = Measures::Parse("all");
  Learners small(merged, solvers, kIterations, all);
  Learners large(kept, solvers, kIterations, all);
  small.AdvanceTo(kIterations);
  large.AdvanceTo(kIterations);
  for (size_t s = 0; s < solvers.size(); ++s) {
    INFO(solvers[s].name);
    const std::vector<double> got = small.Read(s).row;
    const std::vector<double> want = large.Read(s).row;
    double difference = 0;
    for (size_t k = 0; k < want.size(); ++k) difference += std::abs(got[k] - want[k]);
    CHECK(difference < 1e-8);
  }
  return Sequences(merged) < Sequences(kept);
}

TEST_CASE("merged and unmerged games give the same runs") {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    INFO("seed ", seed);
    const testing::RandomGameOptions options{.players = 1 + seed % 4};
    const Game symmetric = testing::SymmetricGame(seed, options, 3);
    const bool merged = CheckSameRuns(symmetric);
    if (options.players > 1) CHECK(merged);
    // One payoff that is off in its last digits splits the classes that it touches.
    for (const double flaw : {1e-15, 0.25}) {
      const Game flawed = testing::SymmetricGame(seed, options, 3, flaw);
      CheckSameRuns(flawed);
      CHECK(Compile(flawed).terminals() > Compile(symmetric).terminals() - (merged ? 0 : 1));
    }
  }
}

TEST_CASE("a merged form scores a symmetric profile as the game does") {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Game game =
        testing::SymmetricGame(seed, {.players = 1 + seed % 4, .depth = 4, .ties = true}, 2);
    const SequenceForm form = Compile(game);
    Profile profile;
    Profile plans;
    for (const SequenceForm::Side& side : form.sides) {
      std::vector<double> weights(side.sequences());
      for (size_t s = 0; s < weights.size(); ++s)
        weights[s] = static_cast<double>((s * 7 + seed) % 5);
      profile.push_back(Normalised(side.infosets, weights));
      plans.push_back(RealizationPlan(side.infosets, profile.back()));
    }
    const Profile expanded = Expand(game, form, profile);
    CHECK(Restrict(game, form, expanded) == profile);
    const Score got = ScorePlans(form, plans);
    const Score want = ScoreProfile(game, expanded);
    for (size_t i = 0; i < form.players(); ++i) {
      CHECK(std::abs(got.gains[i] - want.gains[i]) < 1e-14);
      CHECK(std::abs(got.values[i] - want.values[i]) < 1e-14);
    }
  }
}

TEST_CASE("infosets with equal sums of payoffs but different terminals stay apart") {
  GameBuilder builder("", {"1"});
  const std::vector<std::string_view> two = {"a", "b"};
  const Index coin = builder.AddChanceInfoset("", two, std::vector{0.5, 0.5});
  builder.Chance(coin);
  for (const double spread : {1.0, 2.0}) {
    builder.Decision(0, builder.AddInfoset(0, "", two));
    builder.Terminal(std::vector{1.0});
    builder.Chance(coin);
    builder.Terminal(std::vector{spread});
    builder.Terminal(std::vector{-spread});
  }
  CHECK(Compile(std::move(builder).Finish()).sides[0].infosets.size() == 2);
}

TEST_CASE("three-player Leduc reduces to its ranks") {
  const SequenceForm form = Compile(BuildBuiltin({"leduc", "players=3"}));
  CHECK(form.sides[2].sequences() == 5669);
  CHECK(form.terminals() == 126'996);
}

}  // namespace
}  // namespace nearnash
