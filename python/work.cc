// Solving, verifying and running.
#include <fmt/core.h>
#include <nanobind/stl/tuple.h>

#include <nlohmann/json.hpp>

#include "engine/equilibria/equilibria.h"
#include "engine/game/verify.h"
#include "io/experiment/run.h"
#include "io/formats/partial_tables.h"
#include "io/formats/profile_file.h"
#include "io/formats/profiles.h"
#include "io/report/describe.h"
#include "io/report/listing_report.h"
#include "io/report/refinement_report.h"
#include "io/report/solve_fields.h"
#include "io/report/solve_report.h"
#include "io/store/merge.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "python/bindings.h"
#include "python/job.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;
using Spans = std::vector<PayoffSpan>;

std::vector<Profile> Read(const Game& game, const ProfileInput& input) {
  const auto& [name, text] = input;
  return text ? ParseProfiles(*text, name.string(), game) : ReadProfiles(name, game);
}

std::vector<ExactProfile> ReadExactly(const Game& game, const ProfileInput& input) {
  const auto& [name, text] = input;
  if (!text) return ReadExactProfiles(name, game);
  return formats::ReadProfileText(formats::Source(name.string(), *text), game);
}

// What `nearnash verify --json` prints. After a stop, Run throws and none of it is used.
std::string VerifyExactly(const Game& game, const std::optional<ProfileInput>& input,
                          const std::vector<double>& stakes) {
  Job job;
  return job.Run([&] {
    std::vector<Verdict> verdicts;
    for (const ExactProfile& profile :
         input ? ReadExactly(game, *input) : std::vector(1, ExactUniformProfile(game))) {
      std::optional<Verdict> verdict = Verify(game, profile, *job.stop());
      if (!verdict) return std::string();
      verdicts.push_back(*std::move(verdict));
    }
    return VerdictJson(game, stakes, verdicts);
  });
}

std::string VerifyProfiles(const Game& game, const std::vector<const HeldProfile*>& profiles,
                           const std::vector<double>& stakes) {
  Job job;
  return job.Run([&] {
    std::vector<Verdict> verdicts;
    for (const HeldProfile* held : profiles) {
      if (*job.stop()) return std::string();
      verdicts.push_back(Verify(game, held->profile));
    }
    return VerdictJson(game, stakes, verdicts);
  });
}

// Starting a thread takes longer than solving a small game, so such a game first gets a moment on
// the caller's. The answer is the same either way.
std::optional<EquilibriumResult> SolveAtOnce(const Game& game, const Spans& spans,
                                             EquilibriumOptions options) {
  constexpr size_t kMostNodes = 2000;
  constexpr double kMomentSeconds = 0.005;
  if (game.nodes.size() > kMostNodes) return std::nullopt;
  options.time_limit = std::min(options.time_limit.value_or(kMomentSeconds), kMomentSeconds);
  const nb::gil_scoped_release release;
  EquilibriumResult result = FindEquilibria(game, options, spans);
  if (result.stop != SolveStop::kReached || FallsShort(result, options) ||
      result.seconds >= kMomentSeconds)
    return std::nullopt;
  return result;
}

// Its JSON, with that of each exact equilibrium, and the subgame-perfect solution if it has one.
nb::tuple ListingTuple(const Game& game, const Listing& listing) {
  nlohmann::ordered_json json = ListingJson(listing);
  for (const ExactEquilibrium& one : listing.exact) json["exact"].push_back(ExactJson(game, one));
  nb::list perfect;
  if (const auto& solution = listing.subgame_perfect) {
    perfect.append(nb::make_tuple(HeldProfile{solution->profile}, ScoreFields(solution->score)));
  }
  return nb::make_tuple(Dump(json), perfect);
}

// The fields of a Solution, but for `solutions`: the profiles, each with the fields of its Score.
nb::dict ToPython(const Game& game, EquilibriumResult result) {
  // Its kind, and as JSON whatever else it holds. Most hold nothing, and JSON would slow small
  // games.
  nb::list refinements;
  for (size_t k = 0; k < result.refinements.size(); ++k) {
    const Refinement& own = result.refinements[k];
    const bool bare =
        own.assessed && own.dominated.empty() && own.infosets.empty() && own.lock_costs.empty();
    refinements.append(
        nb::make_tuple(Name(own.verified),
                       bare ? "" : Dump(RefinementJson(game, result.solutions[k].profile, own))));
  }
  nb::list solutions;
  for (auto& [profile, score] : result.solutions) {
    solutions.append(nb::make_tuple(HeldProfile{std::move(profile)}, ScoreFields(score)));
  }
  nb::dict found;
  found["solutions"] = solutions;
  found["refinements"] = refinements;
  ForEachSolveField(result, [&](const char* key, const auto& value) { found[key] = value; });
  if (result.listing) found["listing"] = ListingTuple(game, *result.listing);
  return found;
}

nb::dict SolveAsJob(const Game& game, const Spans& spans, EquilibriumOptions options,
                    const std::optional<ProfileInput>& start, nb::handle progress) {
  Job job(progress);
  options.stop = job.stop();
  options.progress = [&](const SolveProgress& now) { job.Report(std::nullopt, Describe(now)); };
  EquilibriumResult result;
  try {
    job.Run([&] {
      if (start) {
        std::vector<Profile> profiles = Read(game, *start);
        if (profiles.size() > 1) job.warn()("there are several profiles; starting from the first");
        options.start = std::move(profiles[0]);
      }
      result = FindEquilibria(game, options, spans);
      if (FallsShort(result, options)) job.warn()(EquilibriumVerdict(game, result, options));
    });
  } catch (const nb::python_error& error) {
    // Ctrl-C still raises, and takes the best profile with it.
    if (!result.solutions.empty()) error.value().attr("_found") = ToPython(game, std::move(result));
    throw;
  }
  return ToPython(game, std::move(result));
}

nb::dict SolveGame(nb::handle tree, std::string_view method, std::optional<double> target,
                   std::optional<double> exploitability, std::optional<double> time_limit,
                   const std::optional<ProfileInput>& start, size_t equilibria, uint64_t seed,
                   size_t threads, bool sequential, const std::optional<ProfileInput>& lock,
                   bool all, bool symmetric, nb::handle progress) {
  const auto& game = nb::cast<const Game&>(tree);
  const Spans spans =
      nb::isinstance<ReadGame>(tree) ? nb::cast<const ReadGame&>(tree).spans : Spans();
  const EquilibriumOptions options{{.method = ParseSolveMethod(method),
                                    .target = target,
                                    .exploitability = exploitability,
                                    .time_limit = time_limit,
                                    .seed = seed,
                                    .equilibria = equilibria,
                                    .threads = threads},
                                   sequential,
                                   lock ? ReadTable(formats::ReadLocks, *lock, game) : Locks(),
                                   all,
                                   symmetric};
  std::optional<EquilibriumResult> quick =
      start || all ? std::nullopt : SolveAtOnce(game, spans, options);
  return quick ? ToPython(game, *std::move(quick))
               : SolveAsJob(game, spans, options, start, progress);
}

void MakeOptions(ExperimentOptions* options, const std::vector<Path>& games,
                 const std::vector<std::tuple<std::string, std::string, nb::bytes>>& texts,
                 std::optional<std::string> seeds, std::optional<std::string> solvers,
                 std::optional<int64_t> iterations, std::optional<int64_t> checkpoints,
                 std::optional<std::string> spacing, std::optional<std::string> measures,
                 std::optional<double> stop_at) {
  new (options) ExperimentOptions{.games = {games.begin(), games.end()},
                                  .seeds = std::move(seeds),
                                  .solvers = std::move(solvers),
                                  .iterations = iterations,
                                  .checkpoints = checkpoints,
                                  .spacing = std::move(spacing),
                                  .measures = std::move(measures),
                                  .stop_at = stop_at};
  for (const auto& [name, params, text] : texts) {
    Instance instance = InMemory(name, text);
    instance.params = params;
    options->instances.push_back(std::move(instance));
  }
}

nb::tuple RunExperiment(const std::optional<Path>& name, const ExperimentOptions& overrides,
                        const Path& output, std::string_view shard, const std::vector<Path>& reuse,
                        size_t threads, bool force, nb::handle progress) {
  Job job(progress);
  const auto report = [&](const GridProgress& now) {
    job.Report(now.fraction, fmt::format("{}/{} pairs", now.finished, now.pairs));
  };
  const RunSummary summary = job.Run([&] {
    RunSummary done =
        RunToFile(name ? OpenExperiment(*name, overrides) : MakeExperiment(overrides), output,
                  {.threads = threads,
                   .shard = Shard::Parse(shard),
                   .reuse = reuse,
                   .force = force,
                   .stop = job.stop(),
                   .progress = report,
                   .warn = job.warn()});
    if (!done.failures.empty()) job.warn()(DescribeFailures(done));
    return done;
  });
  return nb::make_tuple(summary.pairs, summary.reused, Texts(summary.refusals),
                        Texts(summary.failures));
}

std::pair<size_t, size_t> MergeFiles(const std::vector<Path>& files, const Path& output, bool force,
                                     bool unfinished) {
  Job job;
  const MergeOptions options{.force = force, .unfinished = unfinished, .stop = job.stop()};
  const MergeSummary merged =
      job.Run([&] { return MergeResults(files, output, options).value_or(MergeSummary()); });
  return {merged.pairs, merged.finished};
}

}  // namespace

void BindWork(nb::module_& module) {
  module.def("verify", VerifyProfiles);
  module.def("verify_exactly", VerifyExactly, "game"_a, "profile"_a.none(), "stakes"_a);
  module.def("solve", SolveGame, "game"_a, "method"_a, "target"_a.none(), "exploitability"_a.none(),
             "time_limit"_a.none(), "start"_a.none(), "equilibria"_a, "seed"_a, "threads"_a,
             "sequential"_a, "lock"_a.none(), "all"_a, "symmetric"_a, "progress"_a.none());
  nb::class_<ExperimentOptions>(module, "ExperimentOptions")
      .def("__init__", MakeOptions, "games"_a, "texts"_a, "seeds"_a.none(), "solvers"_a.none(),
           "iterations"_a.none(), "checkpoints"_a.none(), "spacing"_a.none(), "measures"_a.none(),
           "stop_at"_a.none())
      .def("add_rule",
           [](ExperimentOptions& options, const std::string& name, const std::string& text) {
             const std::string origin = Printable(name);
             AddRule(options.rules, name, formats::Source(origin, text).text(), origin);
           })
      .def("add_rule_file", [](ExperimentOptions& options, const Path& path) {
        AddRuleFile(options.rules, options.rule_files.emplace_back(path));
      });
  module.def("run", RunExperiment, "experiment"_a.none(), "options"_a, "output"_a, "shard"_a,
             "reuse"_a, "threads"_a, "force"_a, "progress"_a.none());
  module.def("merge", MergeFiles, "files"_a, "output"_a, "force"_a, "unfinished"_a);
}

}  // namespace nearnash::python
