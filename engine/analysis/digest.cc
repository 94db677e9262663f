#include "engine/analysis/digest.h"

#include <algorithm>

#include "engine/analysis/statistics.h"

namespace nearnash::reports {
namespace {

// Holds 750 instances of the first paper's grid, and leaves room in 1 GB for a million runs.
constexpr size_t kSampleBytes = 192 << 20;
// What a run's record and an instance's containers take beside the checkpoints.
constexpr size_t kRecordBytes = 256;
constexpr size_t kContainerBytes = 1024;

// Each game gets an equal part of the room, spread evenly over its instances.
std::vector<bool> ChooseSample(size_t instances, std::span<const Group> games, size_t room) {
  std::vector<bool> sampled(instances);
  size_t in_view = 0;
  for (const Group& game : games) in_view += game.members.size();
  const size_t part = in_view <= room ? room : std::max<size_t>(1, room / games.size());
  for (const Group& game : games.first(std::min(games.size(), room))) {
    const size_t taken = std::min(part, game.members.size());
    for (size_t k = 0; k < taken; ++k)
      sampled[game.members[k * game.members.size() / taken]] = true;
  }
  return sampled;
}

Snapshot SnapshotAt(const Readings& readings, Point point) {
  return {readings.Gap(point), readings.NashConv(point), readings.At(Column::kC1, point),
          readings.At(Column::kC0, point), readings.AboveRounding(point)};
}

}  // namespace

size_t BytesOfInstance(const Grid& grid, size_t players) {
  const size_t row = (RowLayout(grid.measures, players).size() + 1) * sizeof(double);
  return grid.solvers.size() * (grid.checkpoints.size() * row + kRecordBytes) + kContainerBytes;
}

void Completion::Add(const Readings& readings, Indices solvers) {
  const Grid& grid = readings.grid();
  for (const size_t solver : solvers) {
    const RunRecord& run = readings.run(solver);
    ++runs;
    finished += run.finished;
    elsewhere += !run.assigned;
    if (run.checkpoints == 0) continue;
    const uint64_t reached =
        run.finished ? grid.iterations() : grid.checkpoints[run.checkpoints - 1];
    done += static_cast<double>(reached) / static_cast<double>(grid.iterations());
    cpu_seconds += run.cost.cpu_seconds;
  }
}

Digest::Digest(const Grid& grid, std::span<const InstanceFacts> facts, size_t players,
               const View& view, std::span<const Group> games)
    : grid_(grid),
      facts_(facts),
      view_(view),
      selector_(grid, facts, view.units),
      audit_(grid.solvers.size()),
      runs_(facts.size() * grid.solvers.size()),
      players_(players),
      values_(facts.size() * players, NAN),
      sampled_(ChooseSample(facts.size(), games,
                            std::max<size_t>(1, kSampleBytes / BytesOfInstance(grid, players)))) {}

void Digest::Add(Readings readings) {
  selector_.Add(readings);
  audit_.Add(readings, view_.solvers);
  completion_.Add(readings, view_.solvers);
  for (const size_t solver : view_.solvers) {
    runs_[readings.instance() * grid_.solvers.size() + solver] = DigestRun(readings, solver);
  }
  const Outcome outcome = selector_.Select(Criterion::kC1, readings.instance(), view_.solvers);
  if (outcome.point) {
    std::ranges::copy(readings.run(outcome.point->solver).verified.values,
                      &values_[readings.instance() * players_]);
  }
  if (sampled_[readings.instance()]) sample_.push_back(std::move(readings));
}

RunDigest Digest::DigestRun(const Readings& readings, size_t solver) const {
  const RunRecord& record = readings.run(solver);
  RunDigest run{record.finished, static_cast<uint32_t>(record.checkpoints), record.cost};
  const auto select = [&](Criterion criterion) {
    return selector_.Select(criterion, readings.instance(), {&solver, 1}).point;
  };
  if (const auto point = select(view_.criterion)) {
    run.selected = SnapshotAt(readings, *point);
    run.relative_gap = readings.ScaledGap(*point, Units::kStakes);
  }
  if (const auto point = select(Criterion::kOracle)) run.oracle_gap = readings.Gap(*point);
  if (run.checkpoints == 0) return run;
  const Point last{solver, record.checkpoints - 1};
  run.last = SnapshotAt(readings, last);
  run.last_c_md = readings.At(Column::kCMd, last);
  for (size_t k = 0; k < run.checkpoints; ++k) {
    run.solved_share += readings.ScaledGap({solver, k}, view_.units) <= view_.threshold;
  }
  run.solved_share /= run.checkpoints;
  return run;
}

std::vector<size_t> Digest::Comparable(Indices instances) const {
  std::vector<size_t> comparable(instances.begin(), instances.end());
  for (const size_t solver : view_.solvers) {
    const auto unfinished = [&](size_t instance) { return !run(instance, solver).finished; };
    if (!std::ranges::all_of(instances, unfinished)) std::erase_if(comparable, unfinished);
  }
  return comparable;
}

double Digest::MedianExploitability(Indices instances, size_t solver) const {
  std::vector<double> values;
  for (const size_t i : instances) {
    const RunDigest& own = run(i, solver);
    const double nashconv = (grid_.measures.Has(Measure::kGap) ? own.last : own.selected).nashconv;
    if (!own.finished || std::isnan(nashconv)) continue;
    values.push_back(nashconv / static_cast<double>(facts_[i].players()));
  }
  return Median(values);
}

double Digest::ExpectedSolved(Indices instances, Indices pool) const {
  if (!grid_.measures.Has(Measure::kGap)) return NAN;
  double expected = 0;
  for (const size_t instance : instances) {
    if (!selector_.Select(Criterion::kC1, instance, pool).finished) continue;
    double shares = 0;
    for (const size_t solver : pool) shares += run(instance, solver).solved_share;
    expected += shares / static_cast<double>(pool.size());
  }
  return expected;
}

Sample Digest::SampleOf(Indices instances) const {
  Sample sample;
  for (const size_t instance : instances) {
    if (!sampled_[instance]) continue;
    sample.push_back(&*std::ranges::lower_bound(sample_, instance, {}, &Readings::instance));
  }
  return sample;
}

}  // namespace nearnash::reports
