#include "io/experiment/run.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

#include "io/text/progress.h"
#include "nearnash/error.h"
#include "tools/cli.h"
#include "tools/grid_options.h"

namespace nearnash::cli {
namespace {

constexpr int64_t kMaxThreads = 4096;

void Note(std::string_view message) { std::cerr << message << '\n'; }

void PrintSummary(const RunSummary& summary, const std::string& path, bool json) {
  if (json) {
    const nlohmann::ordered_json object = {{"file", path},
                                           {"complete", summary.complete},
                                           {"pairs", summary.pairs},
                                           {"finished", summary.finished},
                                           {"reused", summary.reused},
                                           {"refused", summary.refusals},
                                           {"failed", summary.failures}};
    fmt::print("{}\n", object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  } else if (summary.complete) {
    fmt::print("{}: {} {} finished{}\n", path, summary.pairs, summary.pairs == 1 ? "pair" : "pairs",
               summary.reused == 0 ? "" : fmt::format(", {} of them earlier", summary.reused));
  }
  if (summary.complete || CaughtSignal() == 0) return;
  if (summary.pairs == 0) return fmt::print(stderr, "{}", kStoppedBeforeWork);
  Note(
      fmt::format("stopped and saved, with {} of {} pairs finished; the same command, without "
                  "--force, continues",
                  summary.finished, summary.pairs));
}

int RunPairs(const Arguments& arguments) {
  std::string path;
  std::string shard;
  int64_t threads = 0;
  bool quiet = false;
  bool json = false;
  StopAbruptlyBeforeWork();
  RunOptions run{.stop = &CatchSignals(), .warn = Warn};
  po::options_description options = GridOptions();
  auto add = options.add_options();
  add("output,o", po::value(&path)->required()->value_name("FILE.h5"),
      "the results file; one that exists is continued");
  add("threads", po::value(&threads)->value_name("N"), "default: every core that it may use");
  add("shard", po::value(&shard)->default_value("0/1", "")->value_name("I/N"),
      "run only part I of N, with I from 0");
  add("save-every", po::value(&run.save_every_seconds)->value_name("SECONDS"),
      fmt::format("how often a run saves its state (default {})", run.save_every_seconds).c_str());
  add("force", po::bool_switch(&run.force), "start afresh, replacing the file");
  add("quiet", po::bool_switch(&quiet), "show no progress");
  add("json", po::bool_switch(&json), "print the summary as JSON");
  const auto parsed =
      Parse(arguments, "run [EXPERIMENT | RESULTS.h5] [--game GAME...] -o FILE.h5", options, 0, 1);
  if (!parsed) return kDone;
  if (threads < 0 || threads > kMaxThreads) {
    throw InputError(fmt::format("--threads must be from 1 to {}, or 0 for all", kMaxThreads));
  }
  run.threads = threads;
  run.shard = Shard::Parse(shard);
  Experiment experiment = ExperimentOf(*parsed);
  run.reuse = ReusedFiles(*parsed);

  Progress bar(quiet);
  if (!quiet) run.note = Note;
  run.progress = [&](const GridProgress& progress) {
    WorkBegins();
    bar.Update(progress.fraction, fmt::format("{}/{} pairs", progress.finished, progress.pairs));
  };
  const RunSummary summary = RunToFile(std::move(experiment), path, run);
  bar.Clear();
  PrintSummary(summary, path, json);
  if (!summary.failures.empty()) Warn(DescribeFailures(summary));
  if (!summary.complete) return CaughtSignal() != 0 ? kSignalBase + CaughtSignal() : kFailure;
  if (summary.refusals.empty()) return kDone;
  throw InputError(fmt::format("{} of the games could not be run; the warnings above name them",
                               summary.refusals.size()));
}

const Command kRun("run", "run every (instance, solver) pair of a grid into a file", RunPairs);

}  // namespace
}  // namespace nearnash::cli
