// The authors' own numbers, on every SIMD target and in every spread.
#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <map>

#include "engine/base/text.h"
#include "engine/families/builtin.h"
#include "engine/learn/batch.h"
#include "engine/learn/learner.h"
#include "engine/learn/trajectory.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

struct Expected {
  uint64_t iteration;
  std::map<Column, double> values;
  double spread;
};

// By game and parameters, then by solver.
using Reference =
    std::map<std::pair<std::string, std::string>, std::map<std::string, std::vector<Expected>>>;

Reference ReadReference() {
  Reference reference;
  std::ifstream file(NEARNASH_TEST_DATA "/reference/checkpoints.csv");
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const auto views = Split(line, ',');
    const std::vector<std::string> cells(views.begin(), views.end());
    reference[{cells[0], cells[1]}][cells[2]].push_back(
        {std::stoul(cells[3]),
         {{Column::kGap, std::stod(cells[4])},
          {Column::kC1, std::stod(cells[5])},
          {Column::kC0, std::stod(cells[6])},
          {Column::kRegretBound, std::stod(cells[7])}},
         std::stod(cells[8])});
  }
  return reference;
}

void CheckRun(const Arrangement& arrangement, const std::string& solver, uint64_t horizon,
              const std::vector<Expected>& rows) {
  const SequenceForm& form = *arrangement.forms[0];
  const RowLayout layout(Measures::Default(), form.players());
  std::vector<double> row(layout.size());
  Batch batch(arrangement, ParseSolvers(solver), horizon, Measures::Default());
  for (const Expected& expected : rows) {
    batch.AdvanceTo(expected.iteration);
    Certify(form, batch.Read(0, 0), layout, row);
    for (const auto& [column, value] : expected.values) {
      const double want = value;
      const std::string name(Info(column).name);
      INFO(solver, " at ", expected.iteration, ": ", name, " should be ", want);
      CHECK(std::abs(layout.Of(row, column)[0] - want) <=
            std::max(1e-13, std::max(1e-7, 100 * expected.spread) * std::abs(want)));
    }
  }
}

TEST_CASE("every reference checkpoint is matched") {
  size_t rows = 0;
  for (const auto& [instance, runs] : ReadReference()) {
    const std::string game = instance.first;
    const std::string params = instance.second;
    const size_t cut = params.find(";horizon=");
    const uint64_t horizon = cut == std::string::npos ? 64 : std::stoul(params.substr(cut + 9));
    const SequenceForm form = Compile(BuildBuiltin({game, params.substr(0, cut)}));
    for (const std::string& target : SimdTargets()) {
      UseSimdTarget(target);
      REQUIRE(std::string(CurrentSimdTarget().name) == target);
      for (const Spread spread : {Spread::kRuns, Spread::kInfosets, Spread::kOneLane}) {
        INFO(game, ":", params, " on ", target, ", spread ", static_cast<int>(spread));
        const Arrangement arrangement =
            Arrange({&form}, spread, {.products = true, .joint = true, .steering = true});
        for (const auto& [solver, expected] : runs)
          CheckRun(arrangement, solver, horizon, expected);
      }
    }
    for (const auto& [solver, expected] : runs) rows += expected.size();
  }
  CHECK(rows == 1004);
}

TEST_CASE("the published curves of CFR, CFR+ and DCFR are matched") {
  std::ifstream file(NEARNASH_TEST_DATA "/reference/suite_curves.csv");
  std::map<std::string, std::map<std::string, std::map<uint64_t, double>>> curves;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::erase(line, '"');
    const auto cells = Split(line, ',');
    const auto last = std::span(cells).last(3);  // A game's name may hold commas.
    curves[line.substr(0, last[0].data() - line.data() - 1)][std::string(last[0])]
          [std::stoul(std::string(last[1]))] = std::stod(std::string(last[2]));
  }
  UseSimdTarget(SimdTargets()[0]);
  // The largest game has four million terminals, and is left to a slow test of the command.
  CHECK(curves.erase("leduc:ranks=12,raises=6") == 1);
  CHECK(curves.size() == 3);
  for (const auto& [game, runs] : curves) {
    const SequenceForm form = Compile(BuildBuiltin(ParseBuiltin(game)));
    for (const auto& [solver, points] : runs) {
      Learners learners(form, ParseSolvers(solver), 1000, {Measure::kGap});
      for (const auto& [iteration, exploitability] : points) {
        learners.AdvanceTo(iteration);
        const std::vector<double> row = learners.Read(0).row;
        const double nashconv = RowLayout({Measure::kGap}, 2).Of(row, Column::kNashConv)[0];
        CHECK(std::abs(nashconv / 2 / exploitability - 1) <= 1e-5);
      }
    }
  }
}

TEST_CASE("the reduction takes Leduc to its ranks, and folds Goofspiel's forced bids") {
  const SequenceForm leduc = Compile(BuildBuiltin({"biased_leduc", "seed=0"}));
  CHECK(leduc.sides[0].sequences() == 337);
  CHECK(leduc.terminals() == 1116);
  CHECK(Shape(leduc) == Shape(Compile(BuildBuiltin({"biased_leduc", "seed=1"}))));
  CHECK(Compile(BuildBuiltin({"goofspiel", "seed=0"}), Symmetries::kKeep).sides[0].sequences() ==
        8506);
}

}  // namespace
}  // namespace nearnash
