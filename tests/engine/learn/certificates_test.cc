#include "engine/learn/certificates.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "engine/base/threads.h"
#include "engine/families/builtin.h"
#include "engine/learn/batch.h"
#include "engine/learn/learner.h"
#include "engine/learn/trajectory.h"
#include "kernels/targets.h"
#include "nearnash/game_builder.h"
#include "tests/support/every_solver.h"
#include "tests/support/random_game.h"
#include "tests/support/slow_play.h"

namespace nearnash {
namespace {

using testing::SlowPlay;

const Measures& All() {
  static const Measures all = Measures::Parse("all");
  return all;
}

struct Row {
  Row(const SequenceForm& form, const RunMeans& means, const Measures& measures = All())
      : layout(measures, form.players()), values(layout.size()) {
    Certify(form, means, layout, values);
  }
  double operator()(Column column, size_t player = 0) const {
    return layout.Of(values, column)[player];
  }

  RowLayout layout;
  std::vector<double> values;
};

void CheckOrder(const Row& row, const Solver& solver, size_t players, double gap,
                double tolerance) {
  for (const ColumnInfo& info : Columns()) {
    if (IsBound(info.column, solver, players)) CHECK(row(info.column) >= gap);
  }
  CHECK(row(Column::kC1) <= row(Column::kC0Shifted));
  CHECK(row(Column::kC0Shifted) <= row(Column::kC0) + tolerance);
  CHECK(row(Column::kC0) <= row(Column::kCMd) + tolerance);
  CHECK(std::abs(row(Column::kRecoveredGap) - gap) <= tolerance);
  CHECK(std::abs(row(Column::kGap) - gap) <= tolerance);
}

// The slow side is fed the engine's own iterates, so rounding cannot drive the two apart.
void CheckAgainstDefinitions(const Game& game, const Solver& solver, Spread spread) {
  constexpr uint64_t kRounds = 12;
  const SequenceForm form = Compile(game, solver.start ? Symmetries::kKeep : Symmetries::kMerge);
  const Arrangement arrangement =
      Arrange({&form}, spread, ExtrasFor({solver}, All(), form.players()));
  Batch batch(arrangement, {&solver, 1}, kRounds, All());
  SlowPlay slow(game, solver.dynamics.alternating);
  Profile played = Expand(game, form, batch.Read(0, 0).current);
  long double weight = 1;
  for (uint64_t t = 1; t <= kRounds; ++t) {
    batch.AdvanceTo(t);
    const Profile next = Expand(game, form, batch.Read(0, 0).current);
    slow.Add(played, next, weight);
    weight *= std::pow((t + 1.0L) / t, solver.weights.start + solver.weights.change * t / kRounds);
    played = next;
  }

  const Row row(form, batch.Read(0, 0));
  const auto expected = slow.Measure();
  for (const auto& [column, values] : expected) {
    const std::string name(Info(column).name);
    // The square root in Pinsker's term magnifies rounding where the divergence is near 0.
    const double tolerance = column == Column::kPlayerPinsker ? 1e-8 : 1e-12;
    for (size_t i = 0; i < values.size(); ++i)
      CHECK_MESSAGE(std::abs(row(column, i) - values[i]) <= tolerance, name);
  }
  CheckOrder(row, solver, form.players(),
             static_cast<double>(std::ranges::max(expected.at(Column::kPlayerGain))), 1e-14);
  CHECK(std::abs(row(Column::kCurrentGap) - std::ranges::max(slow.Gains(played))) <= 1e-13);

  if (form.players() == 2 && !solver.dynamics.alternating) {
    for (const size_t i : {0, 1}) {
      const double regret = row(Column::kPlayerExternalRegret, i) / kRounds;
      CHECK(std::abs(row(Column::kPlayerGain, i) - regret - row(Column::kPlayerCorrection, i)) <=
            1e-13);
    }
  }
}

TEST_CASE("on random trees every measure equals its definition, and every bound holds") {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const testing::RandomGameOptions options{.players = 1 + seed % 4,
                                             .depth = 5,
                                             .most_actions = 3 + static_cast<int>(seed % 5 == 0),
                                             .ties = seed % 3 == 0};
    const Game game = seed < 12
                          ? testing::RandomGame(seed, options)
                          : testing::SymmetricGame(seed, options, 2, seed % 5 == 0 ? 1e-9 : 0);
    for (const Solver& solver : testing::EverySolver()) {
      INFO("seed ", seed, ", ", solver.name);
      CheckAgainstDefinitions(game, solver, static_cast<Spread>(seed % 3));
    }
  }
}

TEST_CASE("bounds hold in long runs, where gaps fall to the level of rounding") {
  for (uint64_t seed = 100; seed < 108; ++seed) {
    const Game game = testing::RandomGame(seed, {.players = 1 + seed % 4, .depth = 4});
    const SequenceForm form = Compile(game, Symmetries::kKeep);
    const std::vector<Solver> solvers = testing::EverySolver();
    const Arrangement arrangement =
        Arrange({&form}, Spread::kOneLane, ExtrasFor(solvers, All(), form.players()));
    for (const Solver& solver : solvers) {
      INFO("seed ", seed, ", ", solver.name);
      Batch batch(arrangement, {&solver, 1}, 3000, All());
      batch.AdvanceTo(3000);
      const RunMeans means = batch.Read(0, 0);
      const auto gains = SlowPlay(game, false).Gains(Expand(game, form, means.average));
      CheckOrder(Row(form, means), solver, form.players(),
                 static_cast<double>(std::ranges::max(gains)), 1e-14);
    }
  }
}

TEST_CASE("bounds that are tight in exact arithmetic hold on wide games") {
  // After one simultaneous round of a matrix game, C1 equals the gap. These rows are summed in
  // parts.
  for (const char* shape : {"actions=3x1500", "actions=300x300"}) {
    const Game game = BuildBuiltin({"random_matrix", shape});
    const SequenceForm form = Compile(game);
    Learners learners(form, ParseSolvers("rm+_sim_w0"), 50);
    for (const uint64_t iteration : {1, 2, 50}) {
      learners.AdvanceTo(iteration);
      const Learners::Reading reading = learners.Read(0);
      const auto gap =
          std::ranges::max(SlowPlay(game, false).Gains(Expand(game, form, reading.average)));
      const double c1 = RowLayout({}, 2).Of(reading.row, Column::kC1)[0];
      CHECK(c1 >= gap);
      if (iteration == 1) CHECK(c1 - gap < 1e-12);
    }
  }
}

TEST_CASE("tight bounds hold on merged games, whose counts of members round their totals") {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Game game = testing::SymmetricGame(
        seed, {.players = 1 + seed % 2, .depth = 1 + static_cast<int>(seed % 3)}, 3 + seed % 5);
    // SlowPlay would count a strategy's distance from a sum of 1, times the offset, as a gain.
    for (Player& player : game.players) player.offset = 0;
    const SequenceForm form = Compile(game);
    Learners learners(form, ParseSolvers("rm+_sim_w0"), 3);
    for (const uint64_t iteration : {1, 3}) {
      learners.AdvanceTo(iteration);
      const Learners::Reading reading = learners.Read(0);
      const auto gap =
          std::ranges::max(SlowPlay(game, false).Gains(Expand(game, form, reading.average)));
      const double c1 = RowLayout({}, form.players()).Of(reading.row, Column::kC1)[0];
      CHECK(c1 >= gap);
    }
  }
}

TEST_CASE("bounds hold where a hundred thousand nearly equal values are added up") {
  constexpr int kDeals = 127'000;
  const Game game = testing::ManyDeals(kDeals);
  const SequenceForm form = Compile(game);
  Learners learners(form, ParseSolvers("pcfr+_w8,pcfr+_w2"), 64);
  for (const uint64_t iteration : {1, 16, 40, 64}) {
    learners.AdvanceTo(iteration);
    for (const size_t s : {0, 1}) {
      const Learners::Reading reading = learners.Read(s);
      const double gap = ScoreProfile(game, Expand(game, form, reading.average)).gap();
      CHECK(RowLayout({}, 1).Of(reading.row, Column::kC1)[0] >= gap);
    }
  }
}

TEST_CASE("games with public histories give the same rows in every spread and lane") {
  // Padded and leftover types, private actions, rows in parts, and products of two plans.
  for (const char* name :
       {"leduc", "leduc:ranks=5", "liars_dice:sides=3", "blind_goofspiel:cards=4",
        "battleship:width=2,height=2", "kuhn:players=3", "random_matrix:actions=5x600"}) {
    INFO(std::string(name));
    const SequenceForm form = Compile(BuildBuiltin(ParseBuiltin(name)));
    const std::vector<Solver> solver = ParseSolvers("dprm+");
    const auto row_in = [&](Spread spread, std::vector<const SequenceForm*> forms) {
      const Arrangement arrangement =
          Arrange(std::move(forms), spread, ExtrasFor(solver, All(), form.players()));
      Batch batch(arrangement, solver, 3, All());
      batch.AdvanceTo(3);
      return Row(form, batch.Read(arrangement.forms.size() - 1, 0)).values;
    };
    const std::vector<double> want = row_in(Spread::kOneLane, {&form});
    CHECK(row_in(Spread::kInfosets, {&form}) == want);
    if (CurrentSimdTarget().width > 1) CHECK(row_in(Spread::kRuns, {&form, &form}) == want);
  }
}

TEST_CASE("a retired solver stays where it was, and the others go on") {
  const SequenceForm form = Compile(BuildBuiltin({"kuhn", ""}));
  Learners learners(form, ParseSolvers("rm+,pcfr+"), 20);
  learners.AdvanceTo(10);
  const std::array before = {learners.Read(0).row, learners.Read(1).row};
  learners.Retire(0);
  learners.AdvanceTo(20);
  CHECK(learners.Read(0).row == before[0]);
  CHECK(learners.Read(1).row != before[1]);
}

TEST_CASE("solvers that share an auditor read as they do alone, from several threads too") {
  const std::vector<Solver> solvers = ParseSolvers("pcfr+_alt,rm+_sim,dprm+,exrm+");
  for (const char* players : {"players=2", "players=3"}) {
    const SequenceForm form = Compile(BuildBuiltin({"kuhn", players}));
    Learners pool(form, solvers, 9, All());
    pool.AdvanceTo(9);
    std::vector<std::vector<double>> rows(4 * solvers.size());
    WithThreads(0, [&] {
      ParallelFor(rows.size(), [&](size_t k) { rows[k] = pool.Read(k % solvers.size()).row; });
    });
    for (size_t s = 0; s < solvers.size(); ++s) {
      Learners alone(form, {solvers[s]}, 9, All());
      alone.AdvanceTo(9);
      const std::vector<double> want = alone.Read(0).row;
      for (size_t k = s; k < rows.size(); k += solvers.size()) CHECK(rows[k] == want);
    }
  }
}

TEST_CASE("a measure does not depend on which others are recorded") {
  const SequenceForm form = Compile(BuildBuiltin({"kuhn", "players=3"}));
  const std::vector<Solver> solvers = ParseSolvers("pcfr+_alt,pcfr+_sim");
  Learners all(form, solvers, 20, All());
  all.AdvanceTo(20);
  for (const ColumnInfo& info : Columns()) {
    Learners one(form, solvers, 20, {info.measure});
    one.AdvanceTo(20);
    for (const size_t s : {0, 1}) {
      const std::vector<double> alone = one.Read(s).row;
      const std::vector<double> together = all.Read(s).row;
      CHECK(RowLayout({info.measure}, 3).Of(alone, info.column)[0] ==
            RowLayout(All(), 3).Of(together, info.column)[0]);
    }
  }
}

Row PlayTwice(const Game& game, const Profile& first, const Profile& second) {
  SlowPlay slow(game, false);
  slow.Add(first, second, 1);
  slow.Add(second, second, 1);
  const SequenceForm form = Compile(game, Symmetries::kKeep);
  const Arrangement arrangement = Arrange({&form}, Spread::kOneLane, {.products = true});
  const Measures measures{Measure::kGap, Measure::kC0, Measure::kPinsker};
  return {form, Auditor(arrangement, measures).Complete(slow.Means()), measures};
}

TEST_CASE("coordinating on both actions in turn leaves a gap of 0 and certificates of 1") {
  const Game game =
      MatrixGame("", {"1", "2"}, {{"a", "b"}, {"a", "b"}}, {1, 1, -1, -1, -1, -1, 1, 1});
  const Row row = PlayTwice(game, {{1, 1, 0}, {1, 1, 0}}, {{1, 0, 1}, {1, 0, 1}});
  CHECK(row(Column::kGap) == 0);
  CHECK(row(Column::kC1) == doctest::Approx(1).epsilon(1e-14));
  CHECK(row(Column::kC0) == doctest::Approx(1).epsilon(1e-14));
}

TEST_CASE("correlation off the path escapes regret and KL, but not C1 and C0") {
  GameBuilder builder("", {"1", "2", "3"});
  const std::vector<std::string_view> two = {"a", "b"};
  builder.Decision(0, builder.AddInfoset(0, "", two));
  builder.Terminal(std::vector<double>{0, 0, 0});
  builder.Decision(1, builder.AddInfoset(1, "", two));
  const Index blind = builder.AddInfoset(2, "", two);
  for (const int second : {0, 1}) {
    builder.Decision(2, blind);
    for (const int third : {0, 1})
      builder.Terminal(std::vector<double>{second != third ? 1.0 : 0.0, 0, 0});
  }
  const Row row = PlayTwice(std::move(builder).Finish(), {{1, 1, 0}, {1, 1, 0}, {1, 1, 0}},
                            {{1, 1, 0}, {1, 0, 1}, {1, 0, 1}});
  CHECK(row(Column::kRegretBound) < 1e-14);
  CHECK(row(Column::kPinsker) < 1e-14);
  CHECK_FALSE(IsBound(Column::kPinsker, ParseSolver("rm+_sim"), 3));
  for (const Column column : {Column::kGap, Column::kC1, Column::kC0})
    CHECK(row(column) == doctest::Approx(0.5).epsilon(1e-14));
}

TEST_CASE("a shift of 1e9 costs C1 and the gap no digits, and C0 still bounds them") {
  const std::vector<double> payoffs = {3, 1, 0, 2, 1, 4, 2, 0};
  std::vector<std::vector<double>> rows;
  for (const double shift : {0.0, 1e9}) {
    std::vector<double> shifted = payoffs;
    for (double& payoff : shifted) payoff += shift;
    const SequenceForm form =
        Compile(MatrixGame("", {"1", "2"}, {{"a", "b"}, {"a", "b"}}, shifted));
    Learners learners(form, ParseSolvers("rm+"), 10, Measures::Default());
    learners.AdvanceTo(10);
    rows.push_back(learners.Read(0).row);
  }
  const RowLayout layout(Measures::Default(), 2);
  for (const Column column : {Column::kGap, Column::kC1})
    CHECK(std::abs(layout.Of(rows[0], column)[0] - layout.Of(rows[1], column)[0]) < 1e-13);
  CHECK(layout.Of(rows[1], Column::kC0)[0] > 1e6);
}

}  // namespace
}  // namespace nearnash
