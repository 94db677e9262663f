#include "tools/grid_options.h"

#include <fmt/format.h>

#include "io/experiment/run.h"
#include "tools/game_options.h"

namespace nearnash::cli {
namespace {

template <class T>
std::optional<T> Get(const Parsed& parsed, const char* name) {
  if (parsed.options.count(name) == 0 || parsed.options[name].defaulted()) return std::nullopt;
  return parsed.options[name].as<T>();
}

}  // namespace

po::options_description GridOptions() {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  const auto help = [](std::string_view meaning, auto fallback) {
    return fmt::format("{} (default {})", meaning, fallback);
  };
  po::options_description options("options", 100);
  auto add = options.add_options();
  add("game", po::value<Arguments>()->multitoken()->composing()->value_name("GAME..."),
      "built-in games, files, or folders of files");
  add("seeds", text("LIST"), "one instance of each built-in family for each seed: 0-63,70");
  AddLayoutOption(options);
  add("solvers", text("LIST"), help("solvers and pools, with commas", kDefaultSolvers).c_str());
  add("rule-file", po::value<Arguments>()->multitoken()->composing()->value_name("FILE..."),
      "rules of your own, each named by its file's stem, for --solvers");
  add("iterations", po::value<int64_t>()->value_name("T"),
      help("iterations of each run", kDefaultIterations).c_str());
  add("checkpoints", po::value<int64_t>()->value_name("K"),
      help("checkpoints in each run", kDefaultCheckpoints).c_str());
  add("spacing", text("NAME"), help("of the checkpoints: even or log", "even").c_str());
  add("measures", text("LIST"),
      help("what to record, with commas, or all", Measures::Default().ToString()).c_str());
  add("stop-at", po::value<double>()->value_name("GAP"),
      "end an instance at the first checkpoint where a solver's C1 is at most this");
  add("reuse", po::value<Arguments>()->multitoken()->composing()->value_name("FILE.h5..."),
      "take over the finished pairs of other results files");
  return options;
}

Experiment ExperimentOf(const Parsed& parsed) {
  ExperimentOptions options{.games = Get<Arguments>(parsed, "game").value_or(Arguments()),
                            .seeds = Get<std::string>(parsed, "seeds"),
                            .solvers = Get<std::string>(parsed, "solvers"),
                            .iterations = Get<int64_t>(parsed, "iterations"),
                            .checkpoints = Get<int64_t>(parsed, "checkpoints"),
                            .spacing = Get<std::string>(parsed, "spacing"),
                            .measures = Get<std::string>(parsed, "measures"),
                            .stop_at = Get<double>(parsed, "stop-at"),
                            .layout = Get<std::string>(parsed, "layout")};
  for (const std::string& path : Get<Arguments>(parsed, "rule-file").value_or(Arguments()))
    AddRuleFile(options.rules, options.rule_files.emplace_back(path));
  return parsed.operands.empty() ? MakeExperiment(options)
                                 : OpenExperiment(parsed.operands[0], options);
}

std::vector<std::filesystem::path> ReusedFiles(const Parsed& parsed) {
  const Arguments files = Get<Arguments>(parsed, "reuse").value_or(Arguments());
  return {files.begin(), files.end()};
}

}  // namespace nearnash::cli
