#include "engine/analysis/digest.h"

#include <doctest/doctest.h>

#include <numeric>

namespace nearnash::reports {
namespace {

TEST_CASE("a grid too large to hold is counted whole, and sampled evenly within each game") {
  // Long runs make each instance large. Only their first checkpoint is read here.
  Grid grid{.solvers = ParseSolvers("rm+"), .checkpoints = std::vector<uint64_t>(400'000)};
  std::iota(grid.checkpoints.begin(), grid.checkpoints.end(), 1);
  grid.measures = {Measure::kGap};
  for (int seed = 0; seed < 20; ++seed)
    grid.instances.push_back({"sheriff", "seed=" + std::to_string(seed)});
  grid.instances.push_back({"a.efg"});
  const std::vector<InstanceFacts> facts(grid.instances.size(), {{1, 1}, {1, 1}});
  View view{std::vector<size_t>(facts.size()), {0}, Criterion::kC1, 0.5, Units::kPayoff};
  std::iota(view.instances.begin(), view.instances.end(), 0);
  const std::vector<Group> games = ByGame(grid, view.instances);

  Digest digest(grid, facts, 2, view, games);
  for (const size_t i : view.instances) {
    Records records{.runs = {{.finished = true, .checkpoints = 1}}};
    for (const ColumnInfo& info : Columns()) {
      if (grid.measures.Has(info.measure))
        records.columns[info.column].resize(info.per_player ? 2 : 1);
    }
    records.columns[Column::kPlayerGain][1] = i == 7 ? 1 : 0;
    digest.Add({grid, i, facts[i], std::move(records)});
  }
  std::vector<size_t> sampled;
  for (const Readings* readings : digest.SampleOf(view.instances))
    sampled.push_back(readings->instance());
  CHECK(sampled == std::vector<size_t>{0, 10, 20});
  CHECK(digest.selector().Count(Criterion::kC1, view.instances, view.solvers, 0.5).solved == 20);
  CHECK(digest.audit().total().violations == 1);
}

}  // namespace
}  // namespace nearnash::reports
