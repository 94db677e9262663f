// Rules from text: what they compute, how they fail, and what is refused.
#include "engine/learn/rule_language.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/families/builtin.h"
#include "engine/learn/batch.h"
#include "engine/learn/trajectory.h"
#include "kernels/targets.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "tests/support/random_game.h"
#include "tests/support/random_rule.h"
#include "tests/support/slow_play.h"

namespace nearnash {
namespace {

using LongNumbers = std::vector<long double>;

constexpr std::array kEverySpread = {Spread::kRuns, Spread::kInfosets, Spread::kOneLane};
constexpr uint64_t kTextHorizon = 1000;

Solver FromText(std::string_view text, const std::string& settings = "") {
  UserRules rules;
  AddRule(rules, "mine", text, "mine.rule");
  return ParseSolver("mine" + settings, rules);
}

// One solver on one unmerged game.
struct Trial {
  Trial(const Game& given, const Solver& solver, Spread spread = Spread::kOneLane)
      : game(given),
        form(Compile(game, Symmetries::kKeep)),
        arrangement(Arrange({&form}, spread, {})),
        batch(arrangement, {&solver, 1}, kTextHorizon, {Measure::kCurrentGap}) {}

  RunMeans After(uint64_t iteration) {
    batch.AdvanceTo(iteration);
    return batch.Read(0, 0);
  }
  Profile CurrentAfter(uint64_t iteration) { return Expand(game, form, After(iteration).current); }

  Game game;
  SequenceForm form;
  Arrangement arrangement;
  Batch batch;
};

Game OneChoice(const std::vector<double>& payoffs) {
  return MatrixGame("", {"1"}, {std::vector<std::string>(payoffs.size(), "a")}, payoffs);
}

LongNumbers SlowGradient(const Game& game, size_t i, const Profile& profile) {
  const LongNumbers values = testing::SlowPlay(game, false).CounterfactualValues(i, profile);
  LongNumbers gradient = values;
  for (const Infoset& infoset : game.players[i].infosets) {
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s)
      gradient[infoset.parent] -= profile[i][s] * values[s];
  }
  return gradient;
}

void CheckClose(const Profile& got, const Profile& wanted, double tolerance) {
  double furthest = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    for (size_t s = 1; s < got[i].size(); ++s)
      furthest = std::max(std::abs(got[i][s] - wanted[i][s]), furthest);
  }
  CHECK(furthest <= tolerance);
}

TEST_CASE("the built-in rules, written as text, keep their bits") {
  const std::vector<std::pair<std::string, std::string>> twins = {
      {"rm+_w2", "state R\nR = max(R + r, 0)\nplay R"},
      {"pcfr+", "parameter boost = 1\nstate R\nR = max(R + r, 0)\nplay max(R + boost * r, 0)"},
      {"dcfr", "state R\nR += r\nplay max(R, 0)\nR *= if(R > 0, t^1.5 / (t^1.5 + 1), 0.5)"},
      {"hs-dcfr",
       "p = t^(1 + 3*t/T); m = t^(-1 - 2*t/T)\nstate R\nq = R + r\nplay max(q, 0)\n"
       "R = q * if(q > 0, p / (p + 1), m / (m + 1))"},
      {"rm", "state R, S\nR += r\nS = R\nplay max(S, 0)\nS = 1"},
      {"pdcfr+", "state R\nR = t^1.5 / (t^1.5 + 1) * max(R + r, 0)\nplay max(R + r, 0)"}};
  for (const Game& game : {BuildBuiltin({"leduc", ""}), testing::RandomGame(5, {.players = 3}),
                           BuildBuiltin({"random_matrix", "seed=1;actions=700x5"})}) {
    for (const auto& twin : twins) {
      const auto& [name, text] = twin;
      INFO(twin.first, " on ", game.title);
      const Profile built_in = Trial(game, ParseSolver(name)).CurrentAfter(30);
      for (const Spread spread : kEverySpread)
        CHECK(Trial(game, FromText(text), spread).CurrentAfter(30) == built_in);
    }
  }
}

// One simultaneous round of a random rule. The states are by player and infoset.
Profile SlowRound(const Game& game, const testing::RandomRule& rule, int t, const Profile& played,
                  std::vector<std::vector<testing::Names>>& states) {
  Profile next = played;
  for (size_t i = 0; i < played.size(); ++i) {
    LongNumbers values = SlowGradient(game, i, played);
    states[i].resize(game.players[i].infosets.size());
    for (size_t k = states[i].size(); k-- > 0;) {
      const auto [parent, first, n] = game.players[i].infosets[k];
      if (n == 1) {
        values[parent] += values[first];
        continue;
      }
      testing::Names& names = states[i][k];
      names["x"].assign(&played[i][first], &played[i][first] + n);
      if (t == 1) rule.start(names);
      names["r"] = names["u"] = LongNumbers(&values[first], &values[first] + n);
      const long double mean =
          std::inner_product(names["u"].begin(), names["u"].end(), names["x"].begin(), 0.0L);
      for (long double& regret : names["r"]) regret -= mean;
      names["v"].assign(n, mean);
      names["t"].assign(n, t);
      names["n"].assign(n, n);
      for (const auto& statement : rule.statements) statement(names);
      const long double total = std::accumulate(names["play"].begin(), names["play"].end(), 0.0L);
      for (Index a = 0; a < n; ++a)
        next[i][first + a] = static_cast<double>(total > 0 ? names["play"][a] / total : 1.0L / n);
      values[parent] += names["value"][0];
    }
  }
  return next;
}

TEST_CASE("random rules follow their slow versions, with the same bits in every spread") {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const testing::RandomRule rule(seed);
    INFO(rule.text);
    const Game game =
        testing::RandomGame(seed, {.players = 1 + seed % 3, .depth = 4, .most_actions = 4});
    const Solver solver = FromText(rule.text, "_sim_seed1");
    Trial trial(game, solver);
    std::vector<std::vector<testing::Names>> states(game.players.size());
    for (int t = 1; t <= 3; ++t) {
      const Profile wanted = SlowRound(game, rule, t, trial.CurrentAfter(t - 1), states);
      CheckClose(trial.CurrentAfter(t), wanted, 1e-10);
    }
    for (const Spread spread : {Spread::kRuns, Spread::kInfosets})
      CHECK(Trial(game, solver, spread).CurrentAfter(3) == trial.CurrentAfter(3));
  }
}

TEST_CASE("C1 bounds the gap of a random rule, on merged games too") {
  int finished = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const testing::RandomRule rule(seed);
    INFO(rule.text);
    const Game game = testing::SymmetricGame(seed, {.players = 1 + seed % 3, .depth = 4}, 2);
    const SequenceForm form = Compile(game);
    const Arrangement arrangement = Arrange({&form}, kEverySpread[seed / 3 % 3], {});
    const Solver solver = FromText(rule.text, seed % 2 == 0 ? "_sim_w0" : "_alt_w2");
    Batch batch(arrangement, {&solver, 1}, kTextHorizon, {});
    const RowLayout layout({}, form.players());
    std::vector<double> row(layout.size());
    try {
      for (const uint64_t t : {1, 5, 100}) {
        batch.AdvanceTo(t);
        const RunMeans means = batch.Read(0, 0);
        Certify(form, means, layout, row);
        const auto gains = testing::SlowPlay(game, false).Gains(Expand(game, form, means.average));
        CHECK(std::ranges::max(gains) <= layout.Of(row, Column::kC1)[0]);
      }
      ++finished;
    } catch (const std::runtime_error& overflow) {
      CHECK(std::string(overflow.what()).starts_with("the rule 'mine' played"));
    }
  }
  CHECK(finished > 150);
}

// The strategy whose plan y maximises <step, y> less its dilated entropy's distance from `from`.
std::vector<double> Prox(const Player& player, const std::vector<double>& from, LongNumbers step) {
  std::vector<double> to = from;
  for (size_t k = player.infosets.size(); k-- > 0;) {
    const auto [parent, first, n] = player.infosets[k];
    long double total = 0;
    for (Index s = first; s < first + n; ++s) total += from[s] * std::exp(step[s]);
    for (Index s = first; s < first + n; ++s)
      to[s] = static_cast<double>(from[s] * std::exp(step[s]) / total);
    step[parent] += std::log(total);
  }
  return to;
}

TEST_CASE("oomd takes the two proximal steps of its definition") {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Game game = testing::RandomGame(seed, {.players = 2 + seed % 2});
    Trial trial(game, ParseSolver("oomd_eta0.7_seed3"), kEverySpread[seed % 3]);
    Profile played = trial.CurrentAfter(0);
    Profile anchor = played;
    for (int t = 1; t <= 20; ++t) {
      const Profile seen = played;
      for (size_t i = 0; i < seen.size(); ++i) {
        LongNumbers step = SlowGradient(game, i, seen);
        for (long double& entry : step) entry *= 0.7;
        anchor[i] = Prox(game.players[i], anchor[i], step);
        played[i] = Prox(game.players[i], anchor[i], step);
      }
    }
    CheckClose(trial.CurrentAfter(20), played, 1e-11);
  }
}

TEST_CASE("hedge and lcfr follow their definitions") {
  const Game game = testing::RandomGame(11);
  for (const bool hedge : {true, false}) {
    Trial trial(game, ParseSolver(hedge ? "hedge_sim_eta2" : "lcfr_sim"));
    Profile played = trial.CurrentAfter(0);
    std::vector<std::map<Index, long double>> regrets(2);
    for (int t = 1; t <= 10; ++t) {
      const Profile seen = played;
      for (const size_t i : {0, 1}) {
        const LongNumbers u = testing::SlowPlay(game, false).CounterfactualValues(i, seen);
        for (const auto [parent, first, n] : game.players[i].infosets) {
          const long double mean =
              std::inner_product(&u[first], &u[first] + n, &seen[i][first], 0.0L);
          LongNumbers weights;
          for (Index s = first; s < first + n; ++s) {
            const long double sum = regrets[i][s] += (hedge ? 1 : t) * (u[s] - mean);
            weights.push_back(hedge ? std::exp(2 / std::sqrt(1.0L * t) * sum)
                                    : std::max(sum, 0.0L));
          }
          const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
          for (Index a = 0; a < n; ++a)
            played[i][first + a] = static_cast<double>(total > 0 ? weights[a] / total : 1.0L / n);
        }
      }
    }
    CheckClose(trial.CurrentAfter(10), played, 1e-11);
  }
}

TEST_CASE("comparisons, and functions at the ends of their ranges, hold on every target") {
  // With these payoffs, r is -1, 0 and 1.
  const std::vector<std::pair<std::string, std::vector<double>>> cases = {
      {"if(r < 0, 2, 1)", {2, 1, 1}},
      {"if(r <= 0, 3, 2)", {3, 3, 2}},
      {"if(r > 0, 2, 1)", {1, 1, 2}},
      {"if(r >= 0, 3, 2)", {2, 3, 3}},
      {"if(r == 0, 2, 1)", {1, 2, 1}},
      {"if(r != 0, 3, 2)", {3, 2, 3}},
      {"exp(log(abs(r)))", {1, 0, 1}},
      {"exp(1e5 * (r - max(r)))", {0, 0, 1}},
      {"abs(r) ** 0.3", {1, 0, 1}},
      {"abs(r)^(t - 1)", {1, 1, 1}},
      {"if(r > 0, sqrt(r), 0)", {0, 0, 1}},
      {"min(exp(1e5 * abs(r)), 2)", {2, 1, 2}},
      {"min(log(1 / abs(r)), 1)", {0, 1, 0}},
      {"2^3^2 - 511 - r^3", {2, 1, 0}},
      {"0", {1, 1, 1}}};
  for (const std::string& target : SimdTargets()) {
    UseSimdTarget(target);
    for (const auto& entry : cases) {
      const auto& [expression, weights] = entry;
      INFO(entry.first, " on ", target);
      const double total = weights[0] + weights[1] + weights[2];
      CheckClose(Trial(OneChoice({-1, 0, 1}), FromText("play " + expression), Spread::kInfosets)
                     .CurrentAfter(1),
                 {{1, weights[0] / total, weights[1] / total, weights[2] / total}}, 1e-15);
    }
  }
  UseSimdTarget(SimdTargets()[0]);
}

TEST_CASE("a bad weight fails the run by name, even behind a max") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"play r", "a negative weight in iteration 1"},
      {"play 3 - t", "a negative weight in iteration 4"},
      {"play exp(1000 * r)", "a weight that overflows in iteration 1"},
      {"play max(log(r), 0)", "a weight that is NaN in iteration 1"},
      {"play max(1, sqrt(r))", "a weight that is NaN in iteration 1"},
      {"play min(sqrt(r), 1)", "a weight that is NaN in iteration 1"},
      {"play exp(max(sqrt(-r)))", "a weight that is NaN in iteration 1"},
      {"play max(sqrt(2 - t), 1)", "a weight that is NaN in iteration 3"}};
  for (const auto& [text, cause] : cases) {
    for (const Spread spread : kEverySpread) {
      const std::string message = "the rule 'mine' played " + cause;
      CHECK_THROWS_WITH(Trial(OneChoice({-1, 0, 1}), FromText(text), spread).After(9),
                        message.c_str());
    }
  }
}

TEST_CASE("a failed run harms no other lane, and stays failed when it is restored") {
  if (CurrentSimdTarget().width == 1) return;
  const Solver solver = FromText("play x * (2 + u)");
  const Game sound = OneChoice({1, 0});
  const SequenceForm good = Compile(sound);
  const SequenceForm bad = Compile(OneChoice({1, -3}));
  const Arrangement arrangement = Arrange({&bad, &good}, Spread::kRuns, {});
  Batch batch(arrangement, {&solver, 1}, kTextHorizon, {Measure::kCurrentGap});
  batch.AdvanceTo(5);
  CHECK(batch.Read(1, 0).average == Trial(sound, solver).After(5).average);
  std::vector<double> state;
  batch.Save(0, 0, state);
  CHECK(state.size() == Batch::StateSize(bad, solver, {}));
  Trial restored(sound, solver);
  REQUIRE(restored.batch.Restore(0, 0, 5, state));
  CHECK_THROWS_WITH(restored.After(6), "the rule 'mine' played a negative weight in iteration 1");
}

TEST_CASE("a mistake gets its line, column and cause") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1:1: the rule needs a line 'play"},
      {"state R\r\nR = R + regret\r\nplay R", "2:9: unknown name 'regret'"},
      {"parameter boost = 2\nplay bost", "2:6: unknown name 'bost' (did you mean 'boost'?)"},
      {"paramter k = 1", "1:1: expected '=' after 'paramter' (did you mean 'parameter'?)"},
      {"play max(r, 0\nq = 1", "2:1: expected ')' to close line 1, column 6"},
      {"play 2r", "1:6: expected a number, not '2r'"},
      {"play r r", "1:8: expected the end of the line"},
      {"play\xc2\xa0r \xe2\x88\x92 1", "1:8: outside comments"},
      {"play [r]", "1:6: '[' has no meaning"},
      {"play ln(x)", "1:6: unknown function 'ln'"},
      {"play exp(r, 1)", "1:6: 'exp' takes one argument"},
      {"play if(r, 1, 0)", "1:10: 'if' starts with a comparison"},
      {"play 1; play 2", "1:9: 'play' is given twice"},
      {"play 1\nq = play", "2:5: unknown name 'play'"},
      {"value = 1", "1:1: 'value' already has a meaning"},
      {"r = 1", "1:1: 'r' already has a meaning"},
      {"q += r", "1:1: unknown name 'q'"},
      {"value u", "1:1: 'value' takes one number for the infoset"},
      {"state P per infoset\nP = r", "2:1: 'P' takes one number"},
      {"state P = x per infoset", "1:7: a state per infoset cannot start from x"},
      {"state R = u", "1:11: a state's first value can depend only"},
      {"state R = sum(x)", "1:11: a state's first value cannot range"},
      {"parameter k = 1\nk = 2", "2:1: the parameter 'k' cannot change"},
      {"parameter k2 = 1", "1:11: a parameter's name has only letters"},
      {"parameter w = 1", "1:11: 'w' has a meaning in every solver's name"},
      {"parameter k = 3 from 0 to 1", "1:11: the range must rise"},
      {"order both", "1:7: the order is alt or sim"},
      {"average t^-1", "1:9: the weights' exponent is from 0"},
      {"state a, b, c, d, e, f, g, h, i", "1:31: a rule may have at most 8 states"},
      {"play " + std::string(10'000, '('), "1:70: expressions may nest at most 64"},
      {"play " + std::string(10'000, '-'), "1:70: expressions may nest at most 64"},
      {std::string(kMaxRuleBytes + 1, '#'), " a rule may hold at most 65536 bytes"}};
  for (const auto& [text, message] : cases) {
    const std::string wanted = "mine.rule:" + message;
    CHECK_THROWS_WITH_AS(FromText(text), doctest::Contains(wanted.c_str()), InputError);
  }
  std::string long_sum = "play x";
  for (size_t k = 0; k < 2 * kMaxRuleOperations; ++k) long_sum += "+x";
  CHECK_THROWS_WITH(FromText(long_sum), doctest::Contains("at most 1000 operations"));
}

TEST_CASE("a rule's name and parameters make its solvers' names") {
  UserRules rules;
  const std::string bold =
      "parameter boost = 2\nstate R\nR = max(R + r, 0)\nplay max(R + boost * r, 0)";
  AddRule(rules, "bold", bold, "");
  AddRule(rules, "bold", bold, "");
  AddRule(rules, "rm_timid", "order sim\naverage t\nparameter k = -1 from -2 to 0\nplay t / T", "");
  AddRule(rules, "hedge", "play 1", "");
  CHECK(ParseSolver("bold", rules).name == "bold_alt_w2_boost2");
  CHECK(ParseSolver("bold_boost1e-3_w0", rules).name == "bold_alt_w0_boost0.001");
  CHECK(ParseSolver("rm_timid", rules).name == "rm_timid_sim_w1_k-1");
  CHECK(ParseSolver("rm_timid", rules).DependsOnHorizon());
  CHECK(ParseSolver("hedge", rules).source() == "play 1");
  CHECK(ParseSolver("rm_sim", rules).source().empty());
  const std::vector<Solver> solvers = ParseSolvers("bold,bold_w1,bold_boost3,rm_timid,rm", rules);
  CHECK(Trajectories(solvers).size() == 4);
  CHECK(RulesOf(solvers).size() == 2);
  CHECK_THROWS_WITH(ParseSolver("rm_timid_k1", rules), doctest::Contains("from -2 to 0"));
  CHECK_THROWS_WITH(ParseSolver("blod_alt", rules), doctest::Contains("did you mean 'bold'?"));
  for (const char* name :
       {"bold", "dcfr", "cfr", "pool16", "path", "my rule", "a,b", "=1", "", "x_alt"})
    CHECK_THROWS_WITH(AddRule(rules, name, "play 1", ""), doctest::Contains("another name"));
}

}  // namespace
}  // namespace nearnash
