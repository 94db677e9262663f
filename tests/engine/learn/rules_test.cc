// The learning rules, beyond the reference checkpoints.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/families/builtin.h"
#include "engine/learn/batch.h"
#include "engine/learn/learner.h"
#include "engine/learn/trajectory.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "tests/support/every_solver.h"
#include "tests/support/random_game.h"
#include "tests/support/slow_play.h"

namespace nearnash {
namespace {

using Reals = testing::SlowPlay::Reals;

// One solver on the unmerged game, one iteration at a time.
class Watch {
 public:
  Watch(const Game& game, std::string_view solver)
      : form_(Compile(game, Symmetries::kKeep)),
        learners_(form_, ParseSolvers(solver), 1 << 20, Wanted()) {}

  void Step(uint64_t iterations = 1) {
    learners_.AdvanceTo(iteration_ += iterations);
    reading_ = learners_.Read(0);
  }
  double operator()(Column column, size_t player = 0) const {
    return RowLayout(Wanted(), form_.players()).Of(reading_.row, column)[player];
  }
  const Profile& current() const { return reading_.current; }
  const Profile& average() const { return reading_.average; }

 private:
  static Measures Wanted() { return {Measure::kGap, Measure::kCurrentGap, Measure::kRegretNorm}; }

  SequenceForm form_;
  Learners learners_;
  Learners::Reading reading_;
  uint64_t iteration_ = 0;
};

Game Scaled(Game game, double factor) {
  for (double& payoff : game.payoffs) payoff *= factor;
  return game;
}

Game Choice(const std::vector<double>& payoffs) {
  return MatrixGame("", {"1"}, {std::vector<std::string>(payoffs.size(), "a")}, payoffs);
}

template <class F>
long double Bisect(F&& falling) {
  long double low = -1e6, high = 1e6;
  for (int step = 0; step < 120; ++step)
    (falling((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
  return low;
}

long double PositiveSum(const Reals& v, long double shift, int power) {
  long double sum = 0;
  for (const long double x : v) sum += std::pow(std::max(x - shift, 0.0L), power);
  return sum;
}

// One player's rule in a matrix game, with its shifts found by bisection.
struct SlowRule {
  void Play(const Reals& weights) {
    const long double total = PositiveSum(weights, 0, 1);
    for (size_t a = 0; a < weights.size(); ++a)
      strategy[a] = total > 0 ? std::max(weights[a], 0.0L) / total : 1.0L / weights.size();
  }
  Reals Plus(const Reals& u, long double eta) const {
    const long double mean = std::inner_product(u.begin(), u.end(), strategy.begin(), 0.0L);
    Reals sum = state;
    for (size_t a = 0; a < u.size(); ++a) sum[a] += eta * (u[a] - mean);
    return sum;
  }
  Reals Projected(const Reals& u) const {
    Reals z = Plus(u, 0.5);
    const long double shift =
        std::min(0.0L, Bisect([&](long double s) { return PositiveSum(z, s, 1) - 1; }));
    for (long double& x : z) x = std::max(x - shift, 0.0L);
    return z;
  }
  void Learn(std::string_view rule, Reals u) {
    if (rule == "exrm+") return Play(state = Projected(u));
    if (rule == "rm") return Play(state = Plus(u, 1));
    for (size_t a = 0; a < u.size(); ++a) u[a] -= prediction[a];
    state = Plus(u, 1);
    for (long double& x : state) x = std::max(x, 0.0L);
    Play(state);
  }
  void LookAhead(std::string_view rule, const Reals& u) {
    if (rule == "exrm+") return Play(Projected(u));
    const long double square_norm = PositiveSum(state, 0, 2);
    prediction = square_norm > 0 ? u : Reals(u.size());
    if (square_norm > 0) {
      for (size_t a = 0; a < u.size(); ++a) state[a] += u[a];
      const long double gamma =
          Bisect([&](long double s) { return PositiveSum(state, s, 2) - square_norm; });
      for (long double& x : state) x -= gamma;
    }
    Play(state);
  }

  Reals state, prediction, strategy;
};

void CheckAgainstSlowRule(const Game& game, const std::string& name) {
  const Dynamics dynamics = ParseSolver(name).dynamics;
  const std::string& rule = dynamics.rule->name;
  std::vector<SlowRule> rules;
  for (const Player& player : game.players) {
    const size_t k = player.sequences - 1;
    const long double first = name.ends_with("_unit") ? 1 / std::sqrt(1.0L * k)
                              : rule == "exrm+"       ? 1.0L / k
                                                      : 0;
    rules.push_back({Reals(k, first), Reals(k), Reals(k, 1.0L / k)});
  }
  const testing::SlowPlay slow(game, false);
  const auto each_sees = [&](auto&& act) {
    Profile profile;
    for (const SlowRule& own : rules) {
      profile.emplace_back(1, 1);
      profile.back().insert(profile.back().end(), own.strategy.begin(), own.strategy.end());
    }
    for (size_t i = 0; i < rules.size(); ++i) {
      const Reals values = slow.CounterfactualValues(i, profile);
      act(rules[i], Reals(values.begin() + 1, values.end()));
    }
  };
  const auto look_ahead = [&] {
    if (dynamics.rule->looks_ahead)
      each_sees([&](SlowRule& own, const Reals& u) { own.LookAhead(rule, u); });
  };
  Watch watch(game, name);
  look_ahead();
  for (int t = 1; t <= 10; ++t) {
    each_sees([&](SlowRule& own, const Reals& u) {
      own.Learn(rule, u);
      if (rule == "irprm+") own.LookAhead(rule, u);
    });
    look_ahead();
    watch.Step();
    for (size_t i = 0; i < rules.size(); ++i) {
      for (size_t a = 0; a < rules[i].strategy.size(); ++a)
        CHECK(std::abs(watch.current()[i][a + 1] - rules[i].strategy[a]) < 1e-8);
    }
  }
}

TEST_CASE("rules follow their equations at every width of infoset") {
  for (const char* shape : {"2x3", "5x7", "60x4", "3x2x4"}) {
    const Game game = BuildBuiltin({"random_matrix", std::string("seed=3;actions=") + shape});
    for (const char* name :
         {"rm_sim", "irprm+_sim", "irprm+_sim_unit", "iregprm+", "iregprm+_unit", "exrm+_eta0.5"}) {
      INFO(std::string(shape), " ", std::string(name));
      CheckAgainstSlowRule(game, name);
    }
  }
}

TEST_CASE("every solver approaches the value of Kuhn poker") {
  const Game game = BuildBuiltin({"kuhn", ""});
  for (const Solver& solver : testing::EverySolver()) {
    INFO(solver.name);
    Watch watch(game, solver.name);
    watch.Step(20'000);
    const Score score = ScoreProfile(game, watch.average());
    // DPRM+'s steering and a large fixed step come with no promise of a rate.
    CHECK(score.gap() < 0.02);
    CHECK(std::abs(score.values[0] + 1.0 / 18) <= score.nashconv() + 1e-12);
  }
}

TEST_CASE("IR-PRM+'s regret norm never falls, and stays bounded") {
  for (const char* name : {"irprm+_sim_w0", "irprm+_alt_w0", "irprm+_sim_w0_unit",
                           "irprm+_alt_w0_unit", "iregprm+_w0"}) {
    for (const int seed : {0, 1, 2}) {
      INFO(std::string(name), " seed ", seed);
      Watch watch(
          BuildBuiltin({"random_matrix", "zero_sum=true;actions=6x5;seed=" + std::to_string(seed)}),
          name);
      std::vector<double> before = {0, 0};
      for (int t = 0; t < 300; ++t) {
        watch.Step();
        for (const size_t i : {0, 1}) {
          CHECK(watch(Column::kPlayerRegretNorm, i) >= before[i] * (1 - 1e-14));
          before[i] = watch(Column::kPlayerRegretNorm, i);
        }
      }
      watch.Step(30'000);
      CHECK(watch(Column::kPlayerRegretNorm) < 1.5 * before[0]);
    }
  }
}

TEST_CASE(
    "IR-PRM+ from the zero start ignores the payoffs' scale, down to norms whose squares "
    "underflow") {
  const Game game = testing::RandomGame(7);
  Watch plain(game, "irprm+");
  plain.Step(200);
  for (const double factor : {0x1p-700, 0x1p-30, 0x1p200}) {
    Watch scaled(Scaled(game, factor), "irprm+");
    scaled.Step(200);
    CHECK(scaled.current() == plain.current());
    CHECK(scaled(Column::kPlayerRegretNorm) == factor * plain(Column::kPlayerRegretNorm));
  }
}

TEST_CASE("IR-PRM+'s shift keeps the norm at ties and at breakpoints") {
  // Tied best actions: rt = (1, 1, 0) / 3, and the shift leaves just them.
  Watch tied(Choice({1, 1, 0}), "irprm+");
  tied.Step();
  CHECK(tied.current()[0] == std::vector<double>{1, 0.5, 0.5, 0});
  CHECK(tied(Column::kPlayerRegretNorm) == doctest::Approx(std::sqrt(2.0) / 3).epsilon(1e-15));

  // From (1, 1, 1, 1) / 2, rt = (7, 3, 3, 3) / 8 and rt + m - gamma puts the last three near 0.
  for (const double payoff : {0.5, 0.6, 0.7, 1.0})
    CheckAgainstSlowRule(Choice({payoff, 0, 0, 0}), "irprm+_sim_unit");

  // All tied: rt = 0, so the strategy stays uniform.
  Watch flat(Choice({2, 2, 2, 2}), "irprm+");
  flat.Step(3);
  CHECK(flat.current()[0][1] == 0.25);
  CHECK(flat(Column::kPlayerRegretNorm) == 0);

  // A norm of 2^-41 beside payoffs of 1.
  Watch tiny(MatrixGame("", {"1"}, {{"a", "b"}}, {1 + 0x1p-40, 1}, std::vector<double>{0}),
             "irprm+");
  tiny.Step();
  CHECK(tiny(Column::kPlayerRegretNorm) == 0x1p-41);
}

TEST_CASE("the size of a saved state is known beforehand") {
  for (const size_t players : {1, 2, 3}) {
    const SequenceForm form =
        Compile(testing::RandomGame(3, {.players = players}), Symmetries::kKeep);
    for (const Solver& solver : testing::EverySolver()) {
      for (const Measures& measures : {Measures(), Measures::Default(), Measures::Parse("all")}) {
        const Arrangement arrangement =
            Arrange({&form}, Spread::kInfosets, ExtrasFor({solver}, measures, players));
        std::vector<double> state;
        Batch(arrangement, {&solver, 1}, 1, measures).Save(0, 0, state);
        CHECK(state.size() == Batch::StateSize(form, solver, measures));
      }
    }
  }
}

TEST_CASE("a state does not depend on where the run paused") {
  // Single steps pair no rounds. The steep weights rescale their sums several times.
  const SequenceForm form = Compile(BuildBuiltin({"kuhn", ""}));
  for (const char* names :
       {"pcfr+_w1,pcfr+_w100,hs-pcfr+,pcfr+_w0", "rm+_sim_w100", "dprm+_w100", "exrm+", "dcfr"}) {
    INFO(std::string(names));
    const std::vector<Solver> members = ParseSolvers(names);
    const Arrangement arrangement = Arrange({&form}, Spread::kInfosets, ExtrasFor(members, {}, 2));
    const auto state_by = [&](uint64_t step) {
      constexpr uint64_t kRounds = 60;
      Batch batch(arrangement, members, kRounds, {});
      while (batch.iteration() < kRounds) batch.AdvanceTo(batch.iteration() + step);
      std::vector<double> state;
      for (size_t member = 0; member < members.size(); ++member) batch.Save(0, member, state);
      return state;
    };
    for (const uint64_t step : {2, 5, 60}) CHECK(state_by(step) == state_by(1));
  }
}

TEST_CASE("steep weights do not overflow") {
  for (const char* name : {"pcfr+_w100", "dprm+_w100", "hs-pcfr+_g100"}) {
    Watch watch(BuildBuiltin({"kuhn", ""}), name);
    watch.Step(20'000);
    CHECK(watch(Column::kGap) <= watch(Column::kC1));
    CHECK(watch(Column::kC1) < 0.1);
  }
}

TEST_CASE("solver names have one spelling, and bad ones are refused with the cause") {
  for (const Pool& pool : Pools()) {
    for (const std::string_view name : pool.solvers)
      CHECK(ParseSolver(name).name == std::string(name));
  }
  CHECK(ParseSolver("dprm+_lam.50_alt_w2.0").name == "dprm+_alt_w2_lam0.5");
  CHECK(ParseSolver("dcfr_alt_a1.5_b-1").name == "dcfr_alt_b-1_w2");
  CHECK(ParseSolvers("pool7, pool16,rm+").size() == 16);
  for (const char* name :
       {"mccfr-es_sim", "mccfr-es_w1", "mccfr-os_eps0", "_", "rm+_alt_lam1", "rm+_alt_w-1",
        "rm+_alt_wnan", "rm+_w1_w2", "exrm+_alt", "sprm+_eta0", "rm+_dir2", "rm+_seed1.5",
        "path_alt", "iregprm+_seed1", "irprm+_unit1", ""}) {
    CHECK_THROWS_AS(ParseSolvers(name), InputError);
  }
  CHECK(ParseSolver("cfr").name == "rm_alt_w0");
  CHECK(ParseSolver("cfr+_sim").name == "rm+_sim_w1");
  CHECK(ParseSolver("mccfr-os_seed3").name == "mccfr-os_alt_eps0.6_seed3");
  CHECK_THROWS_WITH(ParseSolver("pdcfr_alt"), doctest::Contains("did you mean 'pdcfr+'?"));
  CHECK_THROWS_WITH(ParseSolver("dprm+_lamb1"), doctest::Contains("did you mean 'lam'?"));
}

}  // namespace
}  // namespace nearnash
