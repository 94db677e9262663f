#include "tools/spots.h"

#include <fmt/core.h>

#include <csignal>
#include <iostream>

#include "engine/base/parse.h"
#include "io/formats/spot_file.h"
#include "io/report/spot_report.h"
#include "io/text/progress.h"
#include "nearnash/error.h"

namespace nearnash::cli {
namespace {

bool IsGiven(const Parsed& parsed, const char* name) {
  return parsed.options.count(name) != 0 && !parsed.options[name].defaulted();
}

template <class T>
std::optional<T> ValueOf(const Parsed& parsed, const char* name) {
  return IsGiven(parsed, name) ? std::optional(parsed.options[name].as<T>()) : std::nullopt;
}

// The option that only the explicit tree's methods can meet, if there is one.
const char* ExplicitOption(const Parsed& parsed) {
  if (ValueOf<std::string>(parsed, "method").value_or("auto") != "auto") return "method";
  if (const auto start = ValueOf<std::string>(parsed, "start"); start && !NamesAnswer(*start)) {
    return "start";
  }
  for (const char* name : {"equilibria", "all", "sequential", "symmetric"}) {
    if (IsGiven(parsed, name)) return name;
  }
  return nullptr;
}

void PrintSolution(const SpotSolution& solution, bool json) {
  std::cout << (json ? SolutionJson(solution) : SolutionText(solution));
  if (json && !solution.reached()) Warn(SolutionVerdict(solution));
}

}  // namespace

void AddSpotOptions(po::options_description& options) {
  const auto check = [](int64_t iterations) {
    if (iterations < 0) throw InputError("--iterations cannot be negative");
  };
  const std::string help =
      fmt::format("for a hold'em spot: the learning rule ({})", holdem::kDefaultSolver);
  auto add = options.add_options();
  add("solver", po::value<std::string>()->value_name("NAME"), help.c_str());
  add("iterations", po::value<int64_t>()->value_name("T")->notifier(check),
      "for a hold'em spot: stop after this many in all");
}

std::optional<double> MeanGainOption(const Parsed& parsed) {
  const auto text = ValueOf<std::string>(parsed, "exploitability");
  if (!text || text->ends_with('%')) return {};
  const std::optional<double> gain = ParseNumber<double>(*text);
  if (!gain)
    throw InputError("--exploitability needs a number, or a share of the pot such as 0.1%");
  return gain;
}

std::optional<int> CheckIfSpot(const Instance& game, const Parsed& parsed) {
  if (!IsSpot(game) || IsGiven(parsed, "reduce")) return {};
  std::cout << (IsGiven(parsed, "json") ? SpotJson : SpotText)(ReadSpot(game));
  return kDone;
}

std::optional<int> VerifyIfSpot(const Instance& game, const Parsed& parsed) {
  const auto profile = ValueOf<std::string>(parsed, "profile");
  if (!IsSpot(game) || (profile && !NamesAnswer(*profile))) return {};
  for (const char* name : {"exact", "best-responses", "action-values"}) {
    if (!IsGiven(parsed, name)) continue;
    if (!profile) return {};
    throw InputError(fmt::format(
        "--{} needs a profile of the explicit tree, which solve -o FILE.ne writes", name));
  }
  std::optional<SpotAnswer> answer;
  if (profile) answer = ReadAnswer(*profile);
  if (const auto verdict = VerifySpot(game, answer ? &*answer : nullptr, Warn)) {
    std::cout << (IsGiven(parsed, "json") ? VerdictJson(*verdict) : VerdictText(*verdict));
  }
  return kDone;
}

std::optional<int> SolveIfSpot(const Instance& game, const Parsed& parsed) {
  const auto exploitability = ValueOf<std::string>(parsed, "exploitability");
  if (!IsSpot(game) || ExplicitOption(parsed) != nullptr) {
    const std::string scope = IsSpot(game)
                                  ? fmt::format("cannot go with --{}", ExplicitOption(parsed))
                                  : "is for hold'em spots";
    for (const char* name : {"solver", "iterations"}) {
      if (IsGiven(parsed, name)) throw InputError(fmt::format("--{} {}", name, scope));
    }
    if (exploitability && exploitability->ends_with('%')) {
      throw InputError(fmt::format("an exploitability as a share of the pot {}", scope));
    }
    if (IsSpot(game) && !ReadSpot(game).locks.empty()) {
      throw InputError(fmt::format("a spot's own locks {}", scope));
    }
    return {};
  }

  Progress progress(IsGiven(parsed, "quiet"));
  const SpotSolveOptions options{
      .exploitability = exploitability,
      .target = ValueOf<double>(parsed, "target"),
      .time_limit = ValueOf<double>(parsed, "time-limit"),
      .iterations = ValueOf<int64_t>(parsed, "iterations"),
      .solver = ValueOf<std::string>(parsed, "solver"),
      .threads = static_cast<size_t>(ValueOf<int64_t>(parsed, "threads").value_or(0)),
      .lock = ValueOf<std::string>(parsed, "lock").value_or(""),
      .start = ValueOf<std::string>(parsed, "start").value_or(""),
      .output = ValueOf<std::string>(parsed, "output").value_or(""),
      .force = IsGiven(parsed, "force"),
      .stop = &CatchSignals(),
      .progress = [&](auto fraction, auto detail) { progress.Update(fraction, detail); },
      .warn = Warn};
  // Progress may go to a pipe whose reader has gone.
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  const SpotSolution solution = SolveSpot(game, options);
  progress.Clear();
  std::signal(SIGPIPE, on_closed_pipe);

  // The file comes first, since a closed pipe ends the program; but its failure loses no score.
  try {
    if (!options.output.empty()) WriteSolution(options.output, solution.replaces_output, solution);
  } catch (const std::exception&) {
    PrintSolution(solution, IsGiven(parsed, "json"));
    throw;
  }
  PrintSolution(solution, IsGiven(parsed, "json"));
  if (solution.stop == holdem::SpotOutcome::kStopped) return kSignalBase + CaughtSignal();
  return solution.reached() ? kDone : kNotReached;
}

}  // namespace nearnash::cli
