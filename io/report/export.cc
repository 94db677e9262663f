#include "io/report/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/base/error.h"
#include "io/formats/load.h"
#include "io/formats/profile_file.h"
#include "io/report/tables.h"

namespace nearnash {
namespace {

// Scripts rely on these, so they are there even when they were not recorded.
constexpr std::array kFixedColumns = {Column::kGap, Column::kC1, Column::kC0, Column::kRegretBound};

// One CSV column of the checkpoints table.
struct Source {
  std::string name;
  Column column;
  std::optional<size_t> player;
  // Pinsker is written apart where it is no bound, so that nobody takes it for one.
  std::optional<bool> pinsker_is_bound;
};

std::vector<Source> Sources(const Results& results) {
  std::vector<Column> columns(kFixedColumns.begin(), kFixedColumns.end());
  for (const auto& recorded : results.columns) {
    if (std::ranges::count(columns, recorded.first) == 0) columns.push_back(recorded.first);
  }
  std::vector<Source> sources;
  const auto add = [&](const ColumnInfo& info, std::string_view suffix, std::optional<bool> bound) {
    const std::string name = fmt::format("{}{}", info.name, suffix);
    if (!info.per_player) sources.push_back({name, info.column, {}, bound});
    for (size_t i = 0; info.per_player && i < results.players; ++i) {
      sources.push_back({fmt::format("{}_{}", name, i + 1), info.column, i, bound});
    }
  };
  for (const Column column : columns) {
    if (Info(column).measure == Measure::kPinsker) {
      add(Info(column), "", true);
      add(Info(column), "_diagnostic", false);
    } else {
      add(Info(column), "", {});
    }
  }
  return sources;
}

void StartRow(CsvWriter& csv, const Analysis& analysis, Pair pair) {
  const Instance& instance = analysis.instance(pair.instance);
  csv.Text(instance.game).Text(instance.params).Text(analysis.solver(pair.solver).name);
}

void ExportCheckpoints(std::ostream& out, const Analysis& analysis) {
  const Readings& readings = analysis.readings;
  const std::vector<Source> sources = Sources(analysis.results);
  CsvWriter csv(out);
  csv.Text("game").Text("params").Text("solver").Text("iteration");
  for (const Source& source : sources) csv.Text(source.name);
  csv.EndRow();
  analysis.ForEachPoint(analysis.solvers, [&](Point point) {
    StartRow(csv, analysis, point.pair);
    csv.Add(analysis.Iteration(point));
    for (const Source& source : sources) {
      if (source.pinsker_is_bound &&
          *source.pinsker_is_bound != IsBound(Column::kPinsker, readings.solver(point.pair),
                                              readings.players(point.pair.instance))) {
        csv.Number(NAN);
      } else {
        csv.Number(source.player ? readings.At(source.column, point, *source.player)
                                 : readings.At(source.column, point));
      }
    }
    csv.EndRow();
  });
}

void ExportCosts(std::ostream& out, const Analysis& analysis) {
  CsvWriter csv(out);
  csv.Row(std::vector<Cell>{"game", "params", "solver", "finished", "iterations", "cpu_seconds",
                            "gradients", "target"});
  for (const size_t instance : analysis.instances) {
    for (const size_t solver : analysis.solvers) {
      const Pair pair{instance, solver};
      const RunRecord& run = analysis.results.run(pair);
      StartRow(csv, analysis, pair);
      csv.Add(run.finished);
      if (run.checkpoints == 0) {
        csv.Row(std::array<Cell, 4>());
        continue;
      }
      csv.Row(std::array<Cell, 4>{
          analysis.Iteration({pair, run.checkpoints - 1}), run.cost.cpu_seconds,
          analysis.solver(solver).path ? Cell() : run.cost.gradients, run.target});
    }
  }
}

void CheckStored(const Analysis& analysis, Iterate iterate) {
  if (analysis.rule != SelectionRule::kC1) {
    throw InputError("a file keeps only the strategies that the rule c1 selects");
  }
  if (iterate == Iterate::kCurrent && !analysis.readings.Has(Column::kCurrentGap)) {
    throw InputError("current iterates are kept only by runs with the measure 'current_gap'");
  }
}

// Ties go as in selection: to the earliest checkpoint, then to the first solver by name.
std::optional<Pair> BestCurrentRun(const Analysis& analysis, size_t instance) {
  std::optional<Pair> best;
  std::tuple<double, size_t, std::string_view> best_rank(INFINITY, 0, "");
  for (const size_t solver : analysis.Learners()) {
    const Pair pair{instance, solver};
    for (size_t k = 0; k < analysis.readings.run(pair).checkpoints; ++k) {
      const decltype(best_rank) rank(analysis.readings.At(Column::kCurrentGap, {pair, k}), k,
                                     analysis.solver(solver).name);
      if (rank < best_rank) std::tie(best, best_rank) = std::pair(pair, rank);
    }
  }
  return best;
}

std::optional<SelectedProfile> ReadProfileOf(const Analysis& analysis, size_t instance,
                                             Iterate iterate) {
  const Outcome outcome = analysis.selector.Select(SelectionRule::kC1, instance, analysis.solvers);
  if (!outcome.point) return std::nullopt;
  const auto pair =
      iterate == Iterate::kAverage ? outcome.point->pair : BestCurrentRun(analysis, instance);
  if (!pair) return std::nullopt;
  const auto stored = ReadBestProfile(analysis.results, *pair, iterate);
  if (!stored) return std::nullopt;
  Game game = LoadGame(ReadInstance(analysis.results, instance));
  if (Fingerprint(game) != analysis.results.facts[instance].fingerprint) {
    throw InputError(
        fmt::format("{}: this build reads it as another game than the one that was run",
                    Printable(analysis.Label(instance))));
  }
  Profile profile = Unpack(game, stored->packed);
  return SelectedProfile{std::move(game), std::move(profile), analysis.solver(pair->solver).name,
                         analysis.Iteration({*pair, stored->checkpoint}), outcome.finished};
}

void ExportStrategies(std::ostream& out, const Analysis& analysis, Iterate iterate) {
  CheckStored(analysis, iterate);
  CsvWriter csv(out);
  bool headed = false;
  for (const size_t i : analysis.instances) {
    const auto selected = ReadProfileOf(analysis, i, iterate);
    if (!selected) continue;
    const Table table = StrategyTable(selected->game, selected->profile);
    if (!std::exchange(headed, true)) {
      csv.Text("game").Text("params").Text("solver").Text("iteration").Text("finished");
      for (const Heading& column : table.columns) csv.Text(column.name);
      csv.EndRow();
    }
    for (const std::vector<Cell>& row : table.rows) {
      csv.Text(analysis.instance(i).game).Text(analysis.instance(i).params).Text(selected->solver);
      csv.Add(selected->iteration).Add(selected->finished).Row(row);
    }
  }
}

}  // namespace

Iterate ParseIterate(std::string_view name) {
  if (name == "average") return Iterate::kAverage;
  if (name == "current") return Iterate::kCurrent;
  throw InputError(
      fmt::format("unknown iterate '{}'; the choices are average, current", Printable(name)));
}

void Export(std::ostream& out, const Results& results, std::string_view table,
            const ReportOptions& options, Iterate iterate) {
  const Analysis analysis(results, options);
  if (iterate == Iterate::kCurrent && table != "strategies") {
    throw InputError("only the table 'strategies' has a choice of iterate");
  }
  if (table == "checkpoints") return ExportCheckpoints(out, analysis);
  if (table == "selected") return WriteTable(out, tables::Selected(analysis), TableFormat::kCsv);
  if (table == "strategies") return ExportStrategies(out, analysis, iterate);
  if (table == "costs") return ExportCosts(out, analysis);
  throw InputError(
      fmt::format("unknown table '{}'; the choices are checkpoints, selected, strategies, costs",
                  Printable(table)));
}

std::optional<std::string> UnfinishedWarning(const Results& results) {
  const auto finished = std::ranges::count(results.runs, true, &RunRecord::finished);
  const auto assigned = std::ranges::count(results.runs, true, &RunRecord::assigned);
  const std::string path = Printable(results.path.string());
  if (results.shards > 1) {
    return fmt::format("{} is shard {}/{} of an unfinished grid: {} of its own {} runs are done",
                       path, results.shard, results.shards, finished, assigned);
  }
  if (finished == assigned) return std::nullopt;
  return fmt::format("{} is unfinished: {} of {} runs are done", path, finished, assigned);
}

SelectedProfile ReadSelectedProfile(const Results& results, const ReportOptions& options,
                                    Iterate iterate) {
  const Analysis analysis(results, options);
  CheckStored(analysis, iterate);
  if (analysis.instances.size() > 1) {
    throw InputError(fmt::format(
        "a profile is of one instance, but there are {}; choose one by its game and seed, as {}",
        analysis.instances.size(), Printable(analysis.Label(analysis.instances[0]))));
  }
  auto selected = analysis.instances.empty()
                      ? std::nullopt
                      : ReadProfileOf(analysis, analysis.instances[0], iterate);
  if (!selected) throw InputError("the file holds no profile for that instance yet");
  return std::move(*selected);
}

}  // namespace nearnash
