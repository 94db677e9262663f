#include "io/experiment/experiment.h"

#include <doctest/doctest.h>

#include <cmath>

#include "nearnash/error.h"

namespace nearnash {
namespace {

Grid GridOf(std::string_view toml, const ExperimentOptions& overrides = {}) {
  return LoadExperiment(ShippedExperiment{"x.toml", toml}, overrides).grid;
}

std::string Refusal(std::string_view toml) {
  try {
    GridOf(toml);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("lists of seeds") {
  CHECK(ParseSeeds("3, 0 - 2,1") == std::vector<uint64_t>{3, 0, 1, 2});
  CHECK(ParseSeeds("18446744073709551615") == std::vector<uint64_t>{UINT64_MAX});
  for (const char* list :
       {"", "a", "-1", "3-1", "1-", "1,,2", "1.5", "1 2", "0-1000000", "0-18446744073709551615"}) {
    CAPTURE(list);
    CHECK_THROWS_AS(ParseSeeds(list), InputError);
  }
}

TEST_CASE("plain values take defaults") {
  const Grid grid = MakeExperiment({.games = {"kuhn", "kuhn:players=2"}}).grid;
  CHECK(grid.instances.size() == 1);
  CHECK(grid.solvers.size() == 16);
  CHECK(grid.iterations() == kDefaultIterations);
  CHECK(grid.measures == Measures::Default());
  CHECK(MakeExperiment({.games = {"kuhn"}, .iterations = 5}).grid.checkpoints.size() == 5);
  CHECK_THROWS_AS(MakeExperiment({}), InputError);
  CHECK_THROWS_AS(MakeExperiment({.games = {"kuhn"}, .iterations = -1}), InputError);
  CHECK_THROWS_AS(MakeExperiment({.games = {"kuhn"}, .stop_at = NAN}), InputError);
}

TEST_CASE("seeds pass by the games that take none") {
  CHECK(MakeExperiment({.games = {"kuhn", "sheriff"}, .seeds = "0-3"}).grid.instances.size() == 5);
  CHECK(GridOf("games = ['sheriff', 'kuhn']\nseeds = '0-3'").instances.size() == 5);
  CHECK_THROWS_AS(MakeExperiment({.games = {"kuhn"}, .seeds = "0-3"}), InputError);
}

TEST_CASE("sweeps and solver grids") {
  const Grid grid = GridOf(R"(
    solvers = "rm+_alt_w1"
    iterations = 1e3
    checkpoints = 4
    spacing = "log"
    measures = ["c_md"]
    stop_at = 1e-6
    [[game]]
    family = "biased_leduc"
    beta = {from = 0.1, to = 0.4, count = 4}
    [[game]]
    family = "sheriff"
    seeds = [7, "1-2"]
    [[solver]]
    rule = "irprm+"
    order = ["sim", "alt"]
    w = 0
    unit = [false, true]
  )");
  std::vector<std::string> params;
  std::vector<std::string> names;
  for (const Instance& instance : grid.instances) params.push_back(instance.params);
  for (const Solver& solver : grid.solvers) names.push_back(solver.name);
  CHECK(params == std::vector<std::string>{"beta=0.1", "beta=0.2", "beta=0.3", "beta=0.4", "seed=7",
                                           "seed=1", "seed=2"});
  CHECK(names == std::vector<std::string>{"rm+_alt_w1", "irprm+_sim_w0", "irprm+_sim_w0_unit",
                                          "irprm+_alt_w0", "irprm+_alt_w0_unit"});
  CHECK(grid.checkpoints == std::vector<uint64_t>{1, 10, 100, 1000});
  CHECK(grid.measures == Measures{Measure::kCMd});
  CHECK(grid.stop_at == 1e-6);
}

TEST_CASE("a mistake is refused with its line") {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"iteratons = 5", "x.toml:2: unknown key 'iteratons'"},
      {"iterations = '5'", "x.toml:2: 'iterations' needs a number"},
      {"iterations = 2.5", "x.toml:2: 'iterations' needs a whole number"},
      {"iterations = 5\ncheckpoints = 6", "x.toml:3: checkpoints must be"},
      {"solvers = ['crf']", "x.toml:2: unknown solver 'crf'"},
      {"solvers = []", "x.toml:2: 'solvers' is an empty list"},
      {"measures = 'c2'", "x.toml:2: unknown measure 'c2'"},
      {"seeds = '5-1'", "x.toml:2: the seeds 5-1 run backwards"},
      {"game = 'kuhn'", "x.toml:2: 'game' heads a [[game]] section"},
      {"[[game]]\nfamily = 'biased_leduc'\nbeat = 1", "x.toml:4: unknown key 'beat'"},
      {"[[game]]\nfamily = 'kuhn'\nplayers = [2, 1]", "x.toml:2: "},
      {"[[solver]]\nrule = 'rm+'\nlambda = 1", "x.toml:4: unknown key 'lambda'"},
      {"[[solver]]\nrule = 'rm+'\nw = {from = 0, to = 1, count = 20000}", "x.toml:4: too many"},
      {"spacing = log", "x.toml:2: not valid TOML"},
      {"a = " + std::string(100'000, '['), "x.toml:2: not valid TOML"},
      {"a" + std::string(100'000, '.'), "x.toml:2: a line may hold"},
  };
  for (const auto& mistake : mistakes) {
    const std::string message = Refusal("games = 'kuhn'\n" + mistake.first);
    CAPTURE(message);
    CHECK(message.starts_with(mistake.second));
  }
}

TEST_CASE("every shipped experiment loads, and can be cut down") {
  for (const ShippedExperiment& shipped : ShippedExperiments()) {
    CAPTURE(shipped.name);
    CHECK_FALSE(LoadExperiment(shipped).description.empty());
    CHECK(LoadExperiment(shipped, {.iterations = 8}).grid.checkpoints.size() == 8);
  }
  const Grid paper = LoadExperiment("biased_leduc").grid;
  CHECK(paper.instances.size() == 64);
  CHECK(paper.solvers.size() == 19);
  CHECK(paper.checkpoints[0] == 2048);
  CHECK(paper.iterations() == 1 << 18);
  CHECK(LoadExperiment("sheriff", {.seeds = "9"}).grid.instances[0].params == "seed=9");
  CHECK_THROWS_AS(LoadExperiment("no_such_experiment"), InputError);
}

}  // namespace
}  // namespace nearnash
