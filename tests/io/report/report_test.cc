// Reports on results that are set by hand, so that every expected figure can be seen in the test.
#include "io/report/report.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/report/export.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using Two = std::array<double, 2>;

// Two players; every run is finished, with all gains 0.5 and all bounds 1 until they are set.
class HandMade {
 public:
  HandMade(size_t instances, std::string_view solvers,
           const Measures& measures = Measures::Default(),
           std::vector<uint64_t> checkpoints = {10, 20, 30}) {
    results.grid = {.solvers = ParseSolvers(solvers),
                    .checkpoints = std::move(checkpoints),
                    .measures = measures};
    results.players = 2;
    for (size_t i = 0; i < instances; ++i) {
      results.grid.instances.push_back({"biased_leduc", "seed=" + std::to_string(i)});
      results.facts.push_back(
          {.payoff_ranges = {26, 26}, .stakes = {26, 26}, .in_payoff_units = true});
    }
    const size_t count = results.grid.checkpoints.size();
    results.runs.resize(
        instances * results.grid.solvers.size(),
        {.finished = true, .checkpoints = count, .cost = {.cpu_seconds = 3, .gradients = 60}});
    for (const ColumnInfo& info : Columns()) {
      if (!measures.Has(info.measure)) continue;
      results.columns[info.column].assign(results.runs.size() * count * (info.per_player ? 2 : 1),
                                          0);
    }
    for (Pair pair{0, 0}; pair.instance < instances; ++pair.instance) {
      for (pair.solver = 0; pair.solver < results.grid.solvers.size(); ++pair.solver) {
        for (size_t k = count; k-- > 0;) Set(pair, k, {0.5, 0.5}, {1, 1});
        if (!results.grid.solvers[pair.solver].iterates) {
          run(pair).checkpoints = 1;
          Put(Column::kPlayerRegret, pair, 0, {NAN, NAN});
        }
      }
    }
  }

  RunRecord& run(Pair pair) { return results.runs[results.index(pair)]; }

  void Rename(const Instance& first) {
    const InstanceList old = std::exchange(results.grid.instances, {first});
    for (size_t i = 1; i < old.size(); ++i) results.grid.instances.push_back(old[i]);
  }

  // Makes the first instance a game from a file.
  void SetStakes(Two stakes, double penalty = 0) {
    Rename({"mine.efg"});
    results.facts[0] = {{stakes[0] + penalty, stakes[1] + penalty}, {stakes[0], stakes[1]}};
  }

  void Put(Column column, Pair pair, size_t k, Two values) {
    if (!results.columns.contains(column)) return;
    std::vector<double>& data = results.columns[column];
    const size_t row = results.index(pair) * results.grid.checkpoints.size() + k;
    if (Info(column).per_player) {
      std::ranges::copy(values, &data[2 * row]);
    } else {
      data[row] = std::max(values[0], values[1]);
    }
  }

  // The last checkpoint that is set stands as the verified one, so set the best one last.
  void Set(Pair pair, size_t k, Two gains, Two bounds) {
    for (const Column column : {Column::kGap, Column::kPlayerGain}) Put(column, pair, k, gains);
    for (const Column column : {Column::kC1, Column::kC0, Column::kRegretBound, Column::kPinsker,
                                Column::kPlayerRegret, Column::kPlayerPinsker}) {
      Put(column, pair, k, bounds);
    }
    Put(Column::kNashConv, pair, k, {gains[0] + gains[1], 0});
    run(pair).verified.gains = {gains[0], gains[1]};
  }

  Cell Headline(const std::string& key, const ReportOptions& options = {}) const {
    const std::vector<Field> fields = Report(results, options).Fields();
    return std::ranges::find(fields, key, &Field::first)->second;
  }
  Table Get(std::string_view name, const ReportOptions& options = {}) const {
    Table table = Report(results, options).Get(name);
    std::vector<std::vector<Cell>> rows;
    table.ForEachRow([&](const std::vector<Cell>& row) { rows.push_back(row); });
    table.rows = std::move(rows);
    return table;
  }
  std::string Exported(std::string_view table) const {
    std::ostringstream out;
    Export(out, results, table);
    return out.str();
  }

  Results results;
};

// The cell in the first row that starts with these keys.
Cell Find(const Table& table, const std::vector<Cell>& keys, std::string_view column) {
  const auto row = std::ranges::find_if(table.rows, [&](const std::vector<Cell>& cells) {
    return std::equal(keys.begin(), keys.end(), cells.begin());
  });
  return table.at(row - table.rows.begin(), column);
}

double Number(const Cell& cell) { return std::get<double>(cell.value); }

TEST_CASE("C1 selects without reading the gap, and the oracle reads it") {
  HandMade file(1, "rm+,pcfr+");
  file.Set({0, 0}, 2, {1e-6, 0}, {0.1, 0});
  file.Set({0, 1}, 1, {1e-3, 0}, {2e-3, 0});
  CHECK(file.Get("selected").at(0, "solver") == "pcfr+_alt_w2");
  CHECK(file.Get("selected").at(0, "iteration") == 20);
  CHECK(file.Headline("solved") == 0);
  CHECK(file.Headline("oracle_solved") == 1);
  CHECK(file.Headline("solved", {.threshold = 1e-3}) == 1);
  CHECK(file.Headline("certified", {.threshold = 1e-3}) == 0);
  CHECK(file.Headline("solved", {.solvers = "rm+"}) == 1);
  CHECK(Number(Find(file.Get("loss"), {"all", "c1"}, "median")) == doctest::Approx(1000));

  const Table rules = file.Get("rules");
  CHECK(Find(rules, {"all", "final"}, "solved") == 1.0);
  CHECK(Find(rules, {"all", "regret"}, "certified").empty());
  CHECK(Number(Find(rules, {"all", "random"}, "solved")) == doctest::Approx(1.0 / 6));
}

TEST_CASE("ties go to the earliest checkpoint, then to the first name") {
  HandMade file(1, "rm+,pcfr+,dcfr");
  file.Set({0, 0}, 1, {0, 0}, {0.1, 0.1});
  file.Set({0, 1}, 1, {0, 0}, {0.1, 0.1});
  file.Set({0, 2}, 2, {0, 0}, {0.1, 0.1});
  CHECK(file.Get("selected").at(0, "solver") == "pcfr+_alt_w2");
}

TEST_CASE("without the audit, the verified gap decides") {
  HandMade file(2, "rm+", Measures());
  file.Set({0, 0}, 1, {1e-6, 0}, {1e-3, 0});
  file.Set({1, 0}, 1, {1e-3, 0}, {1e-6, 0});
  CHECK(file.Headline("solved") == 1);
  CHECK(file.Headline("violations") == 1);
  CHECK(file.Headline("oracle_solved").empty());
  CHECK_THROWS_AS(file.Get("loss"), InputError);
  CHECK_THROWS_AS(file.Get("pools", {.rule = "regret"}), InputError);
}

TEST_CASE("thresholds and violations go by each player's own stakes") {
  HandMade file(1, "rm+");
  file.SetStakes({1e4, 1e-3});
  file.Set({0, 0}, 1, {1e-2, 1e-9}, {2e-2, 1e-7});
  CHECK(file.Headline("solved") == 1);
  CHECK(file.Headline("certified") == 0);
  CHECK(file.Headline("solved", {.threshold = 1e-5}) == 0);

  file.Set({0, 0}, 1, {1e-2, 1e-6}, {1e-2 - 1e-9, 1e-6});
  CHECK(file.Headline("solved") == 0);
  CHECK(file.Headline("violations") == 0);
  file.Set({0, 0}, 1, {1e-2, 1e-6}, {1e-2, 1e-6 - 1e-14});
  CHECK(file.Headline("violations") == 1);
  CHECK(file.Get("violations").at(0, "player") == 2);

  file.SetStakes({1e4, 0});
  file.Set({0, 0}, 1, {1e-2, 0}, {2e-2, -1e-17});
  CHECK(file.Headline("certified") == 1);
  CHECK(file.Headline("violations") == 0);
}

TEST_CASE("a penalty loosens neither the threshold nor the audit") {
  HandMade file(1, "rm+");
  file.SetStakes({2, 2}, 1e12);
  file.Set({0, 0}, 1, {0.04, 0}, {0.05, 0});
  CHECK(file.Headline("solved") == 0);
  CHECK(file.Headline("certified") == 0);
  CHECK(file.Headline("solved", {.threshold = 0.02, .relative = true}) == 1);
  CHECK(file.Get("selected").at(0, "relative_gap") == 0.02);
  CHECK(file.Get("selected").at(0, "stakes_2") == 2.0);
  file.Set({0, 0}, 1, {0.04, 0}, {0.039, 0});
  CHECK(file.Headline("violations") == 1);
}

TEST_CASE("a pool selects by the yardstick that it is judged by") {
  HandMade file(1, "rm+,pcfr+");
  file.SetStakes({1e12, 1});
  file.Set({0, 0}, 1, {0.01, 1e-7}, {0.01, 1e-7});
  file.Set({0, 1}, 1, {1e-3, 1e-3}, {1e-3, 1e-3});
  for (const char* rule : {"c1", "c0", "regret", "corrected_regret", "oracle"}) {
    CHECK(file.Headline("solved", {.rule = rule}) == 1);
    CHECK(file.Headline("solved", {.threshold = 2e-3, .rule = rule}) == 1);
  }
}

TEST_CASE("by C1 a run offers the average that it kept") {
  HandMade file(1, "rm+", Measures());
  file.SetStakes({100, 1});
  file.Set({0, 0}, 0, {0, 0}, {0.5, 1e-3});
  file.Set({0, 0}, 2, {0, 0.1}, {0.1, 0.1});
  file.run({0, 0}).best_checkpoint = 2;  // As format 1 chose it, in payoff units.
  CHECK(file.Get("selected").at(0, "iteration") == 30);
  CHECK(file.Get("selected").at(0, "gap") == 0.1);
}

std::vector<std::string> TextsOf(const Table& table, std::string_view column) {
  std::vector<std::string> texts;
  for (size_t r = 0; r < table.rows.size(); ++r) {
    const auto& text = std::get<std::string>(table.at(r, column).value);
    if (texts.empty() || texts.back() != text) texts.push_back(text);
  }
  return texts;
}

TEST_CASE("only seeds, or a sweep of real numbers, are pooled") {
  HandMade file(10, "rm+");
  file.results.grid.instances = {{"a.efg"},
                                 {"b.efg"},
                                 {"kuhn", "players=2"},
                                 {"kuhn", "players=3"},
                                 {"sheriff", "seed=0"},
                                 {"sheriff", "seed=1"},
                                 {"auction.efg", "bids=4;risk=0.5"},
                                 {"auction.efg", "bids=4;risk=1"},
                                 {"auction.efg", "bids=8;risk=0.5"},
                                 {"auction.efg", "bids=8;risk=1"}};
  const std::vector<std::string> games = {"a.efg",
                                          "b.efg",
                                          "kuhn:players=2",
                                          "kuhn:players=3",
                                          "sheriff",
                                          "auction.efg:bids=4",
                                          "auction.efg:bids=8"};
  for (const char* name : {"curves", "compute", "ratios", "cost", "games"}) {
    CHECK(TextsOf(file.Get(name), "game") == games);
  }
  const Table labels = file.Get("labels");
  CHECK(Find(labels, {"game", "kuhn:players=2"}, "label") == "kuhn:players=2");
  CHECK(Find(labels, {"game", "sheriff"}, "pooled") == "2 seeds");
  CHECK(Find(labels, {"game", "auction.efg:bids=8"}, "pooled") == "2 values of risk");
  CHECK(file.Get("solvers").title.ends_with("all 7 games together"));
}

TEST_CASE("the overview follows the experiment") {
  const auto overview = [](const HandMade& file) {
    std::string names;
    for (const Table& table : Report(file.results).Tables()) names += table.name + ' ';
    return names;
  };
  CHECK(overview(HandMade(2, "pool7")) == "summary selected pools solvers certificates looseness ");
  HandMade mine(2, "rm+,pcfr+");
  CHECK(overview(mine) == "exploitability summary selected ");
  mine.Set({0, 1}, 2, {1e-6, 3e-6}, {1e-5, 1e-5});
  CHECK(overview(mine) == "exploitability summary selected solvers ");
  CHECK(Number(mine.Get("exploitability").at(1, "biased_leduc")) == doctest::Approx(0.250001));

  mine.results.report = "[report]\noverview = 'certificates'\nsets = ['odd=1', 'even=0']";
  CHECK(overview(mine) == "summary selected pools sets solvers certificates looseness ");
  CHECK(TextsOf(mine.Get("sets"), "set") == std::vector<std::string>{"odd", "even"});

  HandMade three(1, "pool16,controls");
  CHECK(std::ranges::count(TextsOf(three.Get("pools"), "pool"), "leduc3") == 0);
  three.Rename({"leduc", "players=3"});
  CHECK(three.Get("looseness").at(0, "pool") == "leduc3");
}

TEST_CASE("solvers are compared on the same instances, and a failed one holds none back") {
  HandMade file(3, "rm+,pcfr+,dcfr");
  for (size_t i = 0; i < 3; ++i) file.run({i, 2}) = {.checkpoints = 1};
  file.run({0, 1}) = {};
  file.Set({0, 0}, 2, {0, 0}, {0, 0});
  file.Set({1, 0}, 2, {0.25, 0.25}, {1, 1});
  const Table table = file.Get("exploitability");
  CHECK(table.at(0, "biased_leduc") == 0.375);
  CHECK(table.at(2, "biased_leduc").empty());
  CHECK(table.notes.back() == "biased_leduc is the median of 2 of 3 seeds.");
}

TEST_CASE("labels name solvers, whole rules and games") {
  HandMade file(1, "rm+,dcfr,dcfr_a2,pcfr+");
  file.Rename({"leduc", "players=3"});
  file.results.report = "[report.labels]\n'rm+' = 'CFR+'\n'pcfr+' = 'old'\nirprm = 'absent'";
  const Table table = file.Get(
      "exploitability", {.labels = {"dcfr=DCFR", "pcfr+_w2=P, w=2", "leduc:players=3=Leduc, n=3"}});
  CHECK(TextsOf(table, "label") ==
        std::vector<std::string>{"CFR+", "DCFR, a=1.5", "DCFR, a=2", "P, w=2"});
  CHECK(table.columns.back().name == "Leduc, n=3");
  CHECK_THROWS_AS(file.Get("labels", {.labels = {"sheriff=S"}}), InputError);
  CHECK_THROWS_AS(file.Get("labels", {.labels = {"pcfr+=CFR+"}}), InputError);
}

TEST_CASE("Pinsker counts as a bound only under simultaneous updates") {
  HandMade file(1, "rm+_alt,rm+_sim", {Measure::kGap, Measure::kPinsker});
  file.Put(Column::kPinsker, {0, 0}, 1, {1e-9, 0});
  CHECK(file.Headline("violations") == 0);
  CHECK(file.Headline("certified", {.rule = "pinsker"}) == 0);
  CHECK(file.Headline("certified", {.rule = "pinsker", .solvers = "rm+_alt"}).empty());
  CHECK(Find(file.Get("certificates"), {"all", "pinsker", false}, "violations").empty());
  CHECK(file.Exported("checkpoints").find(",,1e-09,") != std::string::npos);
  file.Put(Column::kPinsker, {0, 1}, 1, {1e-9, 0});
  CHECK(file.Headline("violations") == 1);
}

TEST_CASE("unfinished work is neither unsolved nor zero") {
  HandMade file(3, "rm+,pcfr+");
  file.Set({0, 0}, 0, {0, 0}, {0, 0});
  file.Set({1, 0}, 0, {0, 0}, {0, 0});
  file.run({1, 1}) = {.checkpoints = 1};
  file.run({2, 0}) = file.run({2, 1}) = {};
  CHECK(file.Headline("complete") == false);
  CHECK(file.Headline("finished_instances") == 1);
  CHECK(file.Headline("solved") == 1);
  CHECK(file.Headline("unsolved") == 0);
  CHECK(file.Headline("unfinished_but_certified") == 1);
  CHECK(Find(file.Get("solvers"), {"rm+_alt_w1"}, "instances") == 2);
  CHECK(file.Get("pools").at(3, "solved_fraction") == 1.0);
  CHECK(file.Exported("selected")
            .ends_with("biased_leduc,seed=1,false,rm+_alt_w1,10,0,0,0,0,0,,,0,26,26\n"
                       "biased_leduc,seed=2,false,,,,,,,,,,,,\n"));
  CHECK(std::ranges::count(file.Exported("checkpoints"), '\n') == 1 + 10);

  std::ranges::fill(file.results.runs, RunRecord());
  const Report empty(file.results);
  for (const std::string_view name : empty.Available()) CHECK(file.Get(name).name == name);
  CHECK(empty.Get("pools").at(0, "solved").empty());
}

TEST_CASE("a shard is never complete, and may be empty") {
  for (const size_t instances : {0, 1}) {
    HandMade file(instances, "rm+");
    file.results.shards = 2;
    CHECK(file.Headline("complete") == false);
    CHECK(file.Headline("shard_complete") == true);
    CHECK(Report(file.results).Tables("all,ratios,curves,compute").at(0).name == "summary");
  }
}

TEST_CASE("the path and the controls leave the published pools as they are") {
  HandMade file(2, "pool16,controls,path");
  file.Set({0, 10}, 1, {1e-6, 0}, {2e-6, 0});
  file.Set({1, 19}, 0, {1e-9, 0}, {1e-9, 0});
  const Table pools = file.Get("pools");
  CHECK(Find(pools, {"all", 1e-5}, "certified") == 2);
  CHECK(Find(pools, {"pool16", 1e-5}, "certified") == 1);
  CHECK(Find(pools, {"learners", 1e-5}, "certified") == 1);
  CHECK(Find(pools, {"pool7", 1e-5}, "certified") == 0);
  CHECK(Find(file.Get("ablation"), {"hs-pcfr+", "without"}, "solved") == 0);
  CHECK(Find(file.Get("certificates"), {"pool16", "c1"}, "checkpoints") == 2 * 16 * 3);
  CHECK(file.Exported("selected").find("seed=1,true,path,,1e-09,") != std::string::npos);
  CHECK(file.Exported("checkpoints").find("seed=1,path,,1e-09,1e-09,") != std::string::npos);
}

TEST_CASE("sets of seeds are compared in pairs") {
  HandMade file(70, "pool16");
  for (size_t i = 60; i < 70; ++i) file.Set({i, i == 64 ? 0U : 10U}, 1, {0, 0}, {0, 0});
  CHECK(Find(file.Get("sets"), {"in-sample", "pool16"}, "solved") == 4);
  CHECK(Find(file.Get("sets", {.sets = {"odd=61,69,1"}}), {"odd"}, "solved") == 2);
  const Table tests = file.Get("comparisons");
  CHECK(Find(tests, {"held-out", "solved", "pool7"}, "only_first") == 5);
  CHECK(Number(Find(tests, {"held-out", "solved", "pool7"}, "p_value")) ==
        doctest::Approx(1. / 16));
  CHECK(Find(tests, {"all", "solved", "hs-pcfr+_alt_g30"}, "second") == 9);
  CHECK(file.Headline("instances", {.game = "biased_leduc:seed=5"}) == 1);
  CHECK_THROWS_AS(file.Get("pools", {.seeds = "500"}), InputError);
  CHECK_THROWS_AS(file.Get("pools", {.solvers = "controls"}), InputError);
}

TEST_CASE("the term that carries the excess is named") {
  HandMade file(1, "rm+");
  for (size_t k = 0; k < 3; ++k) {
    file.Put(Column::kPlayerC0Term, {0, 0}, k, {0, 4});
    file.Put(Column::kC0, {0, 0}, k, {1, 5});
  }
  const Table table = file.Get("looseness");
  CHECK(Find(table, {"all", "c1"}, "loosened_by") == "regret bound");
  CHECK(Find(table, {"all", "c0"}, "loosened_by") == "comparator term");
  CHECK(Find(table, {"all", "c0"}, "ratio") == 10.0);
}

TEST_CASE("the data behind the figures") {
  HandMade file(2, "rm+,pcfr+");
  file.Set({0, 0}, 1, {0, 0}, {0, 0});
  const Table compute = file.Get("compute");
  CHECK(Find(compute, {"biased_leduc", "all", "pool", 10}, "solved_fraction") == 0.0);
  CHECK(Find(compute, {"biased_leduc", "all", "pool", 30}, "solved_fraction") == 0.5);
  CHECK(Number(Find(compute, {"biased_leduc", "all", "pool", 20}, "gradients")) ==
        doctest::Approx(80));
  CHECK(Find(file.Get("curves"), {"biased_leduc", "rm+_alt_w1", "c1", true, 20}, "q75") == 0.75);
  CHECK(Find(file.Get("ratios"), {"biased_leduc", "c1", true, 0.5}, "ratio") == 2.0);
  CHECK(file.Get("parameters").at(0, "value") == 0.31848084366072715);
  CHECK(Find(file.Get("cost"), {"biased_leduc", "all"}, "microseconds_per_iteration") == 1e5);
}

TEST_CASE("a claim is shown only if the runs bear it out") {
  const std::vector<uint64_t> times = {1, 10, 100, 1000};
  HandMade file(1, "irprm+_sim_w0", {Measure::kGap, Measure::kRegretNorm}, times);
  const auto shown = [&](const char* claim) {
    return Find(file.Get("claims"), {"biased_leduc", "irprm+_sim_w0", claim}, "shown");
  };
  for (const double rate : {-1.0, -0.5}) {
    for (size_t k = 0; k < times.size(); ++k) {
      file.Put(Column::kNashConv, {0, 0}, k, {std::pow(times[k], rate), 0});
      file.Put(Column::kPlayerRegretNorm, {0, 0}, k, {std::pow(times[k], 1 + rate), 1});
    }
    CHECK(shown("the average's gap is O(1/T)") == (rate == -1));
    CHECK(shown("the regret norm is bounded") == (rate == -1));
  }
  CHECK(shown("the regret norm never decreases") == true);
  file.Put(Column::kPlayerRegretNorm, {0, 0}, 3, {100, 0.999});
  CHECK(shown("the regret norm never decreases") == false);
}

}  // namespace
}  // namespace nearnash
