// Verified equilibria of one game, without the caller choosing an algorithm.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

enum class SolveMethod {
  kAuto,  // Subgames, quick tries, the path and the pool, in the order that suits the game.
  kPool,  // The pool of 16 on the whole game, selected by C1, until it reaches the target.
  kPath,  // Subgames and the barrier path, with no learning.
};

// Throws InputError with the valid choices.
SolveMethod ParseSolveMethod(std::string_view name);
std::string_view Name(SolveMethod method);

// The default target, as a share of each player's own stakes.
inline constexpr double kDefaultRelativeTarget = 1e-9;

struct SolveWork {
  uint64_t factorisations = 0;
  uint64_t iterations = 0;  // Of learning, summed over solvers.
  uint64_t paths = 0;       // Paths begun, each with its own weights.
  uint64_t subgames = 0;    // Distinct ones that were solved, the whole game included.
};

struct SolveProgress {
  std::string_view stage;  // "subgames", "path" or "pool".
  double seconds = 0;
  std::optional<double> gap;  // The best so far, once there is a profile of the whole game.
  size_t equilibria = 0;      // Found so far.
  SolveWork work;
  // If the gap goes on falling as the same power of time; infinite if it has stopped falling.
  std::optional<double> seconds_left;
};

struct SolveOptions {
  SolveMethod method = SolveMethod::kAuto;
  // The most that any player may gain, in payoff units. By default it is kDefaultRelativeTarget of
  // that player's own stakes.
  std::optional<double> target;
  std::optional<double> exploitability;  // In place of a target: the most for the mean gain.
  // In seconds. Without one, the search still ends, after a fixed amount of work.
  std::optional<double> time_limit;
  uint64_t seed = 0;  // The same seed gives the same answer, at any number of threads.
  Profile start;      // Of the game as given. Empty for a cold start.
  // Empty, or by player: the first player whose strategy it must share. The caller has checked that
  // such players have equal infosets and can be exchanged.
  std::vector<size_t> twins;
  size_t equilibria = 1;
  size_t threads = 0;                       // As for WithThreads.
  const std::atomic<bool>* stop = nullptr;  // Raising it ends the search.
  // Called a few times a second, one call at a time, from any of the search's threads.
  std::function<void(const SolveProgress&)> progress;
};

struct Solution {
  Profile profile;  // Of the game as given.
  Score score;      // Of exactly these numbers; in fractions if rounding could decide the target.
};

enum class SolveStop {
  kReached,    // As many equilibria as were asked for.
  kExhausted,  // The methods used up their work.
  kTimeLimit,
  kInterrupted,  // By SolveOptions::stop.
  kTooLarge,     // For the path's factorisations, with SolveMethod::kPath.
  kOutOfMemory,
};

// "reached", "exhausted", "time_limit", "interrupted", "too_large" or "out_of_memory".
std::string_view Name(SolveStop stop);

struct SolveResult {
  // Never empty. If `reached`, distinct profiles that each meet the targets; otherwise the one best
  // profile that was seen.
  std::vector<Solution> solutions;
  bool reached = false;
  // The most that a player gains within a proper subgame, in the first solution.
  double subgame_gap = 0;
  // Whether that is an equilibrium which the search left short of subgame perfection.
  bool unsolved_subgame = false;
  // Whether the target was missed by no more than the rounding of the payoffs in play.
  bool limited_by_rounding = false;
  SolveStop stop = SolveStop::kExhausted;
  std::vector<double> stakes;   // By player.
  std::vector<double> targets;  // By player: the most that it could gain, in payoff units.
  SolveWork work;
  double seconds = 0;
};

// Throws InputError, before any work, on options that make no sense.
SolveResult Solve(const Game& game, const SolveOptions& options = {});

}  // namespace nearnash
