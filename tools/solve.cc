#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <iostream>

#include "engine/equilibria/equilibria.h"
#include "io/formats/partial_tables.h"
#include "io/formats/profile_file.h"
#include "io/report/describe.h"
#include "io/report/refinement_report.h"
#include "io/report/solve_report.h"
#include "io/text/output_file.h"
#include "io/text/progress.h"
#include "nearnash/error.h"
#include "nearnash/load.h"
#include "tools/cli.h"
#include "tools/game_options.h"
#include "tools/spots.h"

namespace nearnash::cli {
namespace {

struct Request {
  EquilibriumOptions options;
  Parsed parsed;
  Instance game;
  std::string start;
  std::optional<std::string> lock;
  std::string output;
  bool force = false;
  bool json = false;
  bool quiet = false;
};

// Boost would read "-1" into an unsigned number as a huge one.
template <class Unsigned>
auto* Count(std::string_view name, Unsigned& count, const char* value_name) {
  return po::value<int64_t>()->value_name(value_name)->notifier([name, &count](int64_t given) {
    if (given < 0) throw InputError(fmt::format("--{} cannot be negative", name));
    count = given;
  });
}

auto* Optional(std::optional<double>& number, const char* value_name) {
  return po::value<double>()->value_name(value_name)->notifier([&number](double given) {
    number = given;
  });
}

std::optional<Request> ParseRequest(const Arguments& arguments) {
  Request request;
  EquilibriumOptions& solve = request.options;
  std::string method = "auto";
  po::options_description options("options");
  auto add = options.add_options();
  add("method", po::value(&method)->value_name("NAME"), "auto (the default), pool or path");
  add("target", Optional(solve.target, "GAP"),
      "the most that a player may gain, in payoff units; by default 1e-9 of each player's own "
      "stakes");
  add("exploitability", po::value<std::string>()->value_name("X"),
      "in place of a target: the most for the players' mean gain; for a hold'em spot also a share "
      "of the pot (0.1%)");
  add("time-limit", Optional(solve.time_limit, "SECONDS"),
      "then stop with the best profile so far");
  add("start", po::value(&request.start)->value_name("FILE"),
      "look for an equilibrium near this profile");
  add("equilibria", Count("equilibria", solve.equilibria, "K"),
      "look for up to K distinct equilibria");
  add("all", po::bool_switch(&solve.all),
      "list every extreme equilibrium of a two-player game, exactly");
  add("symmetric", po::bool_switch(&solve.symmetric),
      "give players that can swap places one strategy");
  add("sequential", po::bool_switch(&solve.sequential),
      "find a sequential equilibrium, with its beliefs");
  add("lock", po::value<std::string>()->value_name("FILE"),
      "hold the infosets of a partial strategy table fixed, and solve the rest");
  add("seed", Count("seed", solve.seed, "N"), "seeds the path's weights (0)");
  add("threads", Count("threads", solve.threads, "N"), "use at most N threads (all)");
  AddSpotOptions(options);
  AddLayoutOption(options);
  add("output,o", po::value(&request.output)->value_name("FILE"),
      "write the profile: .ne, .csv or .json, or .h5 for a spot");
  add("force", po::bool_switch(&request.force), "replace an existing file");
  add("json", po::bool_switch(&request.json), "print one JSON object");
  add("quiet,q", po::bool_switch(&request.quiet), "show no progress");
  const auto parsed = Parse(arguments, "solve GAME [options]", options, 1, 1);
  if (!parsed) return std::nullopt;
  request.parsed = *parsed;
  request.game = GameOperand(*parsed);
  solve.exploitability = MeanGainOption(*parsed);
  if (parsed->options.count("lock") != 0) request.lock = parsed->options["lock"].as<std::string>();
  solve.method = ParseSolveMethod(method);
  return request;
}

void WriteOutput(const Request& request, const Game& game, const EquilibriumResult& result) {
  if (request.output.empty()) return;
  std::vector<Profile> profiles;
  profiles.reserve(result.solutions.size());
  for (const Solution& solution : result.solutions) profiles.push_back(solution.profile);
  std::vector<ExactProfile> exact;
  if (result.listing) {
    std::ranges::transform(result.listing->exact, std::back_inserter(exact),
                           &ExactEquilibrium::profile);
  }
  WriteProfiles(request.output, request.force, game, profiles, exact);
}

Profile ReadStart(const std::string& path, const Game& game) {
  std::vector<Profile> profiles = ReadProfiles(path, game);
  if (profiles.size() > 1)
    Warn(fmt::format("{} holds {} profiles; starting from the first", path, profiles.size()));
  return std::move(profiles[0]);
}

void Print(const Request& request, const Game& game, const EquilibriumResult& result) {
  const std::string verdict = EquilibriumVerdict(game, result, request.options);
  if (request.json) {
    std::cout << Dump(EquilibriumJson(game, result, request.options));
    if (FallsShort(result, request.options)) Warn(verdict);
    return;
  }
  std::cout << verdict << "\n\n";
  WriteTables(std::cout, EquilibriumTables(game, result, request.options), TableFormat::kText);
}

int RunSolve(const Arguments& arguments) {
  std::optional<Request> request = ParseRequest(arguments);
  if (!request) return kDone;
  if (IsFile(request->game)) CheckNotInput(request->output, request->game.game);
  if (const auto status = SolveIfSpot(request->game, request->parsed)) return *status;
  if (request->lock) CheckNotInput(request->output, *request->lock);
  if (!request->output.empty()) CheckProfilePath(request->output, request->force);
  EquilibriumOptions& options = request->options;
  const bool enumerates = options.all || options.equilibria > 1;
  const LoadedGame loaded =
      LoadWithSpans(request->game, {.exact = enumerates, .warn = Warn, .describe = NoteLayout});
  const Game& game = loaded.game;
  if (!request->start.empty()) options.start = ReadStart(request->start, game);
  if (const auto& lock = request->lock)
    options.locks = formats::ReadLocks(formats::Source(*lock, formats::ReadBytes(*lock)), game);

  Progress progress(request->quiet);
  options.stop = &CatchSignals();
  options.progress = [&](const SolveProgress& now) {
    progress.Update(std::nullopt, Describe(now));
  };
  // Progress may go to a pipe whose reader has gone.
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  const EquilibriumResult result = FindEquilibria(game, options, loaded.spans);
  progress.Clear();
  std::signal(SIGPIPE, on_closed_pipe);

  // The file comes first, since a closed pipe ends the program; but its failure loses no answer.
  try {
    WriteOutput(*request, game, result);
  } catch (const std::exception&) {
    Print(*request, game, result);
    throw;
  }
  Print(*request, game, result);
  if (result.stop == SolveStop::kInterrupted) return kSignalBase + CaughtSignal();
  if (options.all && FallsShort(result, options)) return kNotReached;
  return result.reached ? kDone : kNotReached;
}

const Command kSolve("solve", "find an equilibrium of one game, and verify it", RunSolve);

}  // namespace
}  // namespace nearnash::cli
