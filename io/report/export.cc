#include "io/report/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/formats/profile_file.h"
#include "io/report/boards.h"
#include "io/report/tables.h"
#include "nearnash/error.h"
#include "nearnash/load.h"

namespace nearnash {
namespace {

using namespace reports;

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
  for (const ColumnInfo& info : Columns()) {
    if (results.grid.measures.Has(info.measure) && std::ranges::count(columns, info.column) == 0) {
      columns.push_back(info.column);
    }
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

// Calls write(readings, solver) for each run in view, reading the file as it goes.
template <class Write>
Completion ForEachRun(const Scope& scope, Write write) {
  Completion completion;
  scope.ForEachInstance([&](const Readings& readings) {
    completion.Add(readings, scope.solvers);
    for (const size_t solver : scope.solvers) write(readings, solver);
  });
  return completion;
}

void StartRow(CsvWriter& csv, const Instance& instance, std::string_view solver) {
  csv.Text(instance.game).Text(instance.params).Text(solver);
}

Completion ExportCheckpoints(std::ostream& out, const Scope& scope) {
  const std::vector<Source> sources = Sources(scope.results);
  CsvWriter csv(out);
  csv.Text("game").Text("params").Text("solver").Text("iteration");
  for (const Source& source : sources) csv.Text(source.name);
  csv.EndRow();
  return ForEachRun(scope, [&](const Readings& readings, size_t solver) {
    const Instance instance = scope.instance(readings.instance());
    const bool pinsker_is_bound =
        IsBound(Column::kPinsker, scope.solver(solver), readings.players());
    for (Point point{solver, 0}; point.checkpoint < readings.run(solver).checkpoints;
         ++point.checkpoint) {
      StartRow(csv, instance, scope.solver(solver).name);
      csv.Add(scope.Iteration(point));
      for (const Source& source : sources) {
        if (source.pinsker_is_bound == !pinsker_is_bound) {
          csv.Number(NAN);
        } else {
          csv.Number(source.player ? readings.At(source.column, point, *source.player)
                                   : readings.At(source.column, point));
        }
      }
      csv.EndRow();
    }
  });
}

Completion ExportCosts(std::ostream& out, const Scope& scope) {
  CsvWriter csv(out);
  csv.Row(std::vector<Cell>{"game", "params", "solver", "finished", "iterations", "cpu_seconds",
                            "gradients", "target"});
  return ForEachRun(scope, [&](const Readings& readings, size_t solver) {
    const RunRecord& run = readings.run(solver);
    StartRow(csv, scope.instance(readings.instance()), scope.solver(solver).name);
    csv.Add(run.finished);
    if (run.checkpoints == 0) return csv.Row(std::array<Cell, 4>());
    const auto iterations = scope.Iteration({solver, run.checkpoints - 1});
    csv.Row(std::array<Cell, 4>{iterations, run.cost.cpu_seconds,
                                iterations ? run.cost.gradients : Cell(), run.target});
  });
}

void CheckStored(const Analysis& analysis, Iterate iterate) {
  if (analysis.criterion != Criterion::kC1) {
    throw InputError("a file keeps only the strategies that the rule c1 selects");
  }
  if (iterate == Iterate::kCurrent && !analysis.Has(Measure::kCurrentGap)) {
    throw InputError("current iterates are kept only by runs with the measure 'current_gap'");
  }
}

// Ties go as in selection: to the earliest checkpoint, then to the first solver by name.
std::optional<size_t> BestCurrentSolver(const Scope& scope, size_t instance) {
  const Readings readings(scope.grid, instance, scope.results.facts[instance],
                          ReadRecords(scope.results, instance, 1));
  std::optional<size_t> best;
  std::tuple<double, size_t, std::string_view> best_rank(INFINITY, 0, "");
  for (const size_t solver : scope.learners) {
    for (size_t k = 0; k < readings.run(solver).checkpoints; ++k) {
      const decltype(best_rank) rank(readings.At(Column::kCurrentGap, {solver, k}), k,
                                     scope.solver(solver).name);
      if (rank < best_rank) std::tie(best, best_rank) = std::pair(solver, rank);
    }
  }
  return best;
}

void ExportStrategies(std::ostream& out, const Analysis& analysis, Iterate iterate) {
  CheckStored(analysis, iterate);
  CsvWriter csv(out);
  bool headed = false;
  for (const size_t i : analysis.instances) {
    const Instance instance = analysis.instance(i);
    const auto write = [&](const auto& selected, const Table& table) {
      if (!std::exchange(headed, true)) {
        csv.Text("game").Text("params").Text("solver").Text("iteration").Text("finished");
        for (const Heading& column : table.columns) csv.Text(column.name);
        csv.EndRow();
      }
      table.ForEachRow([&](const std::vector<Cell>& row) {
        StartRow(csv, instance, selected.solver);
        csv.Add(selected.iteration).Add(selected.finished).Row(row);
      });
    };
    if (const auto kept = ReadKeptAnswer(analysis, i)) {
      write(*kept, KeptStrategyTable(*kept));
    } else if (const auto selected = ReadProfileOf(analysis, i, iterate)) {
      write(*selected, StrategyTable(selected->game, selected->profile));
    }
  }
}

}  // namespace

std::optional<SelectedProfile> reports::ReadProfileOf(const Analysis& analysis, size_t instance,
                                                      Iterate iterate) {
  CheckStored(analysis, iterate);
  if (const auto kept = ReadKeptAnswer(analysis, instance)) return ExpandKeptAnswer(*kept);
  const Outcome outcome = analysis.Select(instance, analysis.solvers);
  if (!outcome.point) return std::nullopt;
  const auto solver =
      iterate == Iterate::kAverage ? outcome.point->solver : BestCurrentSolver(analysis, instance);
  if (!solver) return std::nullopt;
  const auto stored = ReadBestProfile(analysis.results, {instance, *solver}, iterate);
  if (!stored) return std::nullopt;
  Game game = LoadGame(ReadInstance(analysis.results, instance));
  if (Fingerprint(game) != analysis.results.facts[instance].fingerprint) {
    throw InputError(
        fmt::format("{}: this build reads it as another game than the one that was run",
                    Printable(Spelling(analysis.instance(instance)))));
  }
  Profile profile = Unpack(game, stored->packed);
  return SelectedProfile{std::move(game), std::move(profile), analysis.solver(*solver).name,
                         analysis.Iteration({*solver, stored->checkpoint}), outcome.finished};
}

Iterate ParseIterate(std::string_view name) {
  if (name == "average") return Iterate::kAverage;
  if (name == "current") return Iterate::kCurrent;
  throw InputError(
      fmt::format("unknown iterate '{}'; the choices are average, current", Printable(name)));
}

std::optional<std::string> Export(std::ostream& out, const Results& results, std::string_view table,
                                  const ReportOptions& options, Iterate iterate) {
  if (iterate == Iterate::kCurrent && table != "strategies") {
    throw InputError("only the table 'strategies' has a choice of iterate");
  }
  if (table == "checkpoints" || table == "costs") {
    const Scope scope(results, options);
    return scope.Unfinished(table == "costs" ? ExportCosts(out, scope)
                                             : ExportCheckpoints(out, scope));
  }
  if (table != "selected" && table != "strategies") {
    throw InputError(
        fmt::format("unknown table '{}'; the choices are checkpoints, selected, strategies, costs",
                    Printable(table)));
  }
  const auto analysis = std::make_shared<Analysis>(results, options);
  if (table == "selected") {
    WriteTable(out, tables::Selected(*analysis), TableFormat::kCsv);
  } else {
    ExportStrategies(out, *analysis, iterate);
  }
  return analysis->Unfinished(analysis->digest.completion());
}

SelectedProfile ReadSelectedProfile(const Results& results, const ReportOptions& options,
                                    Iterate iterate) {
  const Analysis analysis(results, options);
  CheckStored(analysis, iterate);
  if (analysis.instances.size() > 1) {
    throw InputError(fmt::format(
        "a profile is of one instance, but there are {}; choose one by its game and seed, as {}",
        analysis.instances.size(), Printable(Spelling(analysis.instance(analysis.instances[0])))));
  }
  auto selected = analysis.instances.empty()
                      ? std::nullopt
                      : ReadProfileOf(analysis, analysis.instances[0], iterate);
  if (!selected) throw InputError("the file holds no profile for that instance yet");
  return std::move(*selected);
}

}  // namespace nearnash
