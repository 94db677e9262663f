#include "io/experiment/spot_solver.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/memory.h"
#include "engine/base/threads.h"
#include "engine/holdem/expand.h"
#include "io/formats/profile_file.h"
#include "io/formats/spot_file.h"
#include "io/text/output_file.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using holdem::Spot;

// A share of the pot at which the options' target is sure to be met.
double TargetShare(const Spot& spot, const SpotSolveOptions& options) {
  if (options.target && options.exploitability) {
    throw InputError("give a target or an exploitability, but not both");
  }
  const double pot = std::ranges::max(spot.tree.pots);
  if (options.target) {
    if (!(*options.target >= 0)) throw InputError("the target must be a number of at least 0");
    return *options.target / pot / static_cast<double>(spot.players());
  }
  if (!options.exploitability) return holdem::SpotTarget().exploitability;
  const std::string_view text = formats::Trimmed(*options.exploitability);
  const std::optional<double> number = holdem::ParseShare(text);
  if (!number || *number < 0) {
    throw InputError(fmt::format(
        "{} is not an exploitability: write a share of the pot, such as 0.1%, or a mean gain",
        formats::Quoted(text)));
  }
  return text.ends_with('%') ? *number : *number / pot;
}

void CheckSpotOutput(const Spot& spot, const std::filesystem::path& path, bool force) {
  if (NamesAnswer(path)) return CheckOutputPath(path, force);
  try {
    CheckProfilePath(path, force);
    holdem::CheckExpandable(spot);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; a spot of any size can be stored as .h5", error.what()));
  }
}

AnswerHeader ReadStart(const std::filesystem::path& path, const Spot& spot) {
  AnswerHeader stored = ReadAnswerHeader(path);
  const bool same_game = Fingerprint(*stored.spot) == Fingerprint(spot);
  if (FingerprintWithLocks(*stored.spot) == FingerprintWithLocks(spot)) return stored;
  throw InputError(fmt::format(
      "{}: holds an answer {} ({}), so it cannot be continued; --force replaces an output",
      Printable(path.string()), same_game ? "with other locks" : "to another spot",
      Printable(SpotName(stored.instance))));
}

holdem::SpotTarget TargetOf(double share, const SpotSolveOptions& options) {
  holdem::SpotTarget target{.exploitability = share};
  if (options.time_limit && !(*options.time_limit >= 0)) {
    throw InputError("the time limit must be a number of at least 0");
  }
  target.seconds = options.time_limit.value_or(target.seconds);
  target.iterations = options.iterations.value_or(target.iterations);
  target.stop = [&] { return options.stop != nullptr && *options.stop; };
  target.progress = [&](const holdem::SpotProgress& now) {
    if (!options.progress) return;
    std::string detail = fmt::format("{} iterations", now.iterations);
    if (now.exploitability) {
      detail += fmt::format(", exploitability {:.3g}%", 100 * *now.exploitability);
    }
    std::optional<double> fraction;
    if (now.seconds_left && now.seconds > 0) {
      fraction = now.seconds / (now.seconds + *now.seconds_left);
    }
    options.progress(fraction, detail);
  };
  return target;
}

// Makes the learner, and restores it if the stored one can go on to the target.
void StartLearner(SpotSolution& solution, const SpotSolveOptions& options,
                  const std::filesystem::path& start, const std::optional<AnswerHeader>& stored) {
  const Spot& spot = *solution.spot;
  const Solver solver = ParseSolver(
      options.solver.value_or(stored ? stored->solver : std::string(holdem::kDefaultSolver)));
  holdem::CheckSolver(solver);
  holdem::LearnerOptions learning{.narrow = holdem::NarrowSuffices(spot, solution.target)};
  learning.horizon = std::max<uint64_t>(1, options.iterations.value_or(learning.horizon));
  const bool continues =
      stored && stored->solver == solver.name && (learning.narrow || !stored->learning.narrow);
  if (continues) {
    learning = stored->learning;
  } else if (stored) {
    options.warn(fmt::format("starting afresh, since the stored answer {}",
                             stored->solver == solver.name ? "has too few digits for this target"
                                                           : "is by another solver"));
  }
  RequireMemory(FootprintOf(spot, solver, learning).peak_bytes,
                Printable(SpotName(solution.instance)));
  // The learner keeps its spot alive, since an answer may outlive the solution.
  solution.learner.reset(new holdem::SpotLearner(spot, solver, learning),
                         [held = solution.spot](holdem::SpotLearner* done) { delete done; });
  if (continues) RestoreLearner(start, *solution.learner);
  solution.solver = solver.name;
  solution.learning = learning;
  solution.continued_from = solution.learner->iterations();
}

// A run that was cut short may not have caught up with the answer that it began from.
void KeepStoredIfBetter(SpotSolution& solution, const std::filesystem::path& start,
                        const AnswerHeader& stored) {
  if (solution.reached() || stored.exploitability >= solution.exploitability) return;
  const SpotAnswer earlier = ReadAnswer(start);
  holdem::Score score = ScoreAnswer(*earlier.spot, *earlier.answer);
  const double exploitability = ShareOfPot(earlier.spot->tree, score.gains);
  if (exploitability >= solution.exploitability) return;
  solution.answer = {std::make_shared<SpotAnswer>(earlier), earlier.answer.get()};
  solution.score = std::move(score);
  solution.exploitability = exploitability;
  if (exploitability <= solution.target) solution.stop = holdem::SpotOutcome::kReached;
}

Profile AnswerProfile(const SpotAnswer& stored, const holdem::Expansion& expansion) {
  return ExpandProfile(expansion, [&](const holdem::Place& place) {
    return Strategy(*stored.spot, *stored.answer, place);
  });
}

}  // namespace

uint64_t SpotMemory(const Spot& spot) {
  const bool narrow = holdem::NarrowSuffices(spot, holdem::SpotTarget().exploitability);
  return FootprintOf(spot, ParseSolver(holdem::kDefaultSolver), {.narrow = narrow}).peak_bytes;
}

SpotSolution SolveSpot(const Instance& instance, const SpotSolveOptions& options) {
  SpotSolution solution;
  solution.instance =
      options.lock.empty() ? WithSpotText(instance) : WithSpotLocks(instance, options.lock);
  solution.spot = std::make_shared<const Spot>(ReadSpot(solution.instance));
  solution.target = TargetShare(*solution.spot, options);
  const holdem::SpotTarget target = TargetOf(solution.target, options);

  std::filesystem::path start = options.start;
  if (start.empty() && !options.force && IsAnswerFile(options.output)) start = options.output;
  std::optional<AnswerHeader> stored;
  if (!start.empty()) stored = ReadStart(start, *solution.spot);
  std::error_code ignored;
  solution.replaces_output = options.force || equivalent(start, options.output, ignored);
  if (!options.output.empty()) {
    CheckNotInput(options.output, options.lock);
    CheckSpotOutput(*solution.spot, options.output, solution.replaces_output);
  }

  WithThreads(options.threads, [&] {
    StartLearner(solution, options, start, stored);
    holdem::SpotOutcome outcome = holdem::SolveSpot(*solution.learner, target);
    solution.answer = {solution.learner, &solution.learner->answer()};
    if (outcome.earlier)
      solution.answer = std::make_shared<holdem::Answer>(std::move(*outcome.earlier));
    solution.score = std::move(outcome.score);
    solution.exploitability = outcome.exploitability;
    solution.stop = outcome.reason;
    solution.seconds = outcome.seconds;
    if (stored) KeepStoredIfBetter(solution, start, *stored);
  });
  solution.iterations = solution.learner->iterations();
  return solution;
}

Profile ExplicitProfile(const SpotAnswer& stored) {
  return AnswerProfile(stored, Expand(*stored.spot));
}

void WriteSolution(const std::filesystem::path& path, bool force, const SpotSolution& solution) {
  if (NamesAnswer(path)) return WriteAnswer(path, force, solution, *solution.learner);
  CheckSpotOutput(*solution.spot, path, force);
  const holdem::Expansion expansion = Expand(*solution.spot);
  WriteProfile(path, force, expansion.game, AnswerProfile(solution, expansion));
}

std::optional<SpotVerdict> VerifySpot(const Instance& instance, const SpotAnswer* answer,
                                      const Warner& warn, const std::atomic<bool>* stop) {
  const auto spot = std::make_shared<const Spot>(ReadSpot(instance));
  const auto stopped = [&] { return stop != nullptr && *stop; };
  std::optional<holdem::Score> score;
  if (answer == nullptr) {
    // The uniform profile is exact in the most compact format.
    const holdem::AnswerFormat format =
        FootprintOf(*spot, ParseSolver(holdem::kDefaultSolver), {.narrow = true}).format;
    RequireMemory(BytesToScore(*spot, format), Printable(SpotName(instance)));
    score = ScoreAnswer(*spot, holdem::Answer(*spot, format), stopped);
  } else if (Fingerprint(*answer->spot) == Fingerprint(*spot)) {
    score = ScoreAnswer(*answer->spot, *answer->answer, stopped);
  } else {
    throw InputError(fmt::format("the answer is to {} as it then was, which is not the game {}",
                                 Printable(SpotName(answer->instance)),
                                 Printable(SpotName(instance))));
  }
  if (!score) return {};
  const bool same_locks =
      answer == nullptr || FingerprintWithLocks(*answer->spot) == FingerprintWithLocks(*spot);
  if (!same_locks) {
    if (!spot->locks.empty())
      warn("the answer does not keep this spot's locks, so they are ignored");
    score->gains = score->free_gains;
  }
  return SpotVerdict{spot, *std::move(score), same_locks && !spot->locks.empty()};
}

}  // namespace nearnash
