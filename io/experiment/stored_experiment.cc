// An experiment from the results file of an earlier run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/experiment/grid_games.h"
#include "io/experiment/run.h"
#include "io/store/reader.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// A damaged results file should be refused as one, not read as TOML.
bool IsResultsFile(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.extension() == ".h5" ||
         (std::filesystem::is_regular_file(path, ignored) && h5::IsHdf5(path));
}

// By the last steps, since a continued file keeps its earlier checkpoints.
const char* SpacingOf(const std::vector<uint64_t>& checkpoints) {
  const size_t count = checkpoints.size();
  if (checkpoints == SpaceCheckpoints(checkpoints.back(), count, Spacing::kEven)) return "even";
  if (count < 3 || checkpoints == SpaceCheckpoints(checkpoints.back(), count, Spacing::kLog))
    return "log";
  const uint64_t last = checkpoints[count - 1] - checkpoints[count - 2];
  return last <= checkpoints[count - 2] - checkpoints[count - 3] + 1 ? "even" : "log";
}

// What `options` leaves unset takes the stored grid's value.
void FillIn(ExperimentOptions& options, const Grid& stored) {
  std::vector<std::string_view> solvers;
  solvers.reserve(stored.solvers.size());
  for (const Solver& solver : stored.solvers) solvers.push_back(solver.name);
  for (const auto& rule : options.rules) {
    if (std::ranges::count(stored.solvers, rule->name, &Solver::family) == 0)
      solvers.push_back(rule->name);
  }
  for (const auto& rule : RulesOf(stored.solvers)) {
    if (std::ranges::count(options.rules, rule->name, &Rule::name) == 0)
      options.rules.push_back(rule);
  }
  if (!options.solvers) options.solvers = fmt::to_string(fmt::join(solvers, ","));
  if (!options.iterations) options.iterations = stored.iterations();
  if (!options.checkpoints) {
    options.checkpoints = std::min<int64_t>(std::ssize(stored.checkpoints), *options.iterations);
  }
  if (!options.spacing) options.spacing = SpacingOf(stored.checkpoints);
  if (!options.measures) options.measures = MeasuresAsked(stored);
  if (!options.stop_at) options.stop_at = stored.stop_at;
}

}  // namespace

Experiment OpenExperiment(const std::string& path_or_name, const ExperimentOptions& overrides) {
  if (!IsResultsFile(path_or_name)) {
    Experiment experiment = LoadExperiment(path_or_name, overrides);
    experiment.files.emplace_back(path_or_name);
    return experiment;
  }
  const store::Reader reader(path_or_name, store::Reader::Extent::kHeader);
  const store::Header& header = reader.header();
  if (header.shards > 1) {
    throw InputError(fmt::format("{}: is shard {}/{}, and stores only a part of its experiment",
                                 path_or_name, header.shard, header.shards));
  }
  ExperimentOptions options = overrides;
  if (options.games.empty() && options.instances.empty()) {
    if (options.seeds) throw InputError("to change a stored experiment's seeds, name the game too");
    for (size_t i = 0; i < header.instances(); ++i) {
      options.instances.push_back(reader.ReadInstance(i));
    }
  }
  FillIn(options, header.grid);
  Experiment experiment = MakeExperiment(options);
  experiment.name = header.experiment;
  experiment.report = header.report;
  if (experiment.grid.iterations() == header.grid.iterations() && !overrides.checkpoints &&
      !overrides.spacing) {
    experiment.grid.checkpoints = header.grid.checkpoints;
  }
  return experiment;
}

}  // namespace nearnash
