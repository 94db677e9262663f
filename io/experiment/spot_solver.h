// Solving and verifying one hold'em spot, from file to file.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/holdem/solve_spot.h"
#include "io/store/answer_file.h"
#include "nearnash/profile.h"

namespace nearnash {

using Warner = std::function<void(std::string_view message)>;

struct SpotSolveOptions {
  // "0.1%" of the pot, which is the default, or a mean gain in payoff units.
  std::optional<std::string> exploitability;
  std::optional<double> target;  // In its place: the most that any one player may gain.
  std::optional<double> time_limit;
  std::optional<uint64_t> iterations;  // The most to do, counting those that are continued.
  std::optional<std::string> solver;
  size_t threads = 0;
  std::filesystem::path lock;  // A table of further locks.
  // A stored answer to go on from. Without `force`, so is `output` if it holds one to this spot.
  std::filesystem::path start;
  std::filesystem::path output;
  bool force = false;

  const std::atomic<bool>* stop = nullptr;
  std::function<void(std::optional<double> fraction, std::string_view detail)> progress;
  Warner warn = [](std::string_view) {};
};

// The bytes that solving takes with the default options.
uint64_t SpotMemory(const holdem::Spot& spot);

struct SpotSolution : SpotAnswer {
  holdem::Score score;
  double target = 0;  // As a share of the pot.
  holdem::SpotOutcome::Reason stop = holdem::SpotOutcome::kReached;
  uint64_t continued_from = 0;  // An iteration.
  double seconds = 0;
  std::shared_ptr<holdem::SpotLearner> learner;
  bool replaces_output = false;  // Whether `output` may be overwritten.

  bool reached() const { return stop == holdem::SpotOutcome::kReached; }
};

// Throws InputError, before any work, for bad options, an output that could not be written, or a
// spot that would not fit in memory. It leaves the writing to the caller.
SpotSolution SolveSpot(const Instance& instance, const SpotSolveOptions& options);

// Of the explicit tree. Throws InputError if that is too large.
Profile ExplicitProfile(const SpotAnswer& stored);

// All of it for .h5, and otherwise a profile of the explicit tree, as WriteProfile does.
void WriteSolution(const std::filesystem::path& path, bool force, const SpotSolution& solution);

struct SpotVerdict {
  std::shared_ptr<const holdem::Spot> spot;
  holdem::Score score;
  bool locked = false;  // Whether the gains keep to locks.
};

// Scores an answer, or without one the uniform profile. Returns nothing if it was stopped. Throws
// InputError for an answer to another spot.
std::optional<SpotVerdict> VerifySpot(const Instance& instance, const SpotAnswer* answer,
                                      const Warner& warn, const std::atomic<bool>* stop = nullptr);

}  // namespace nearnash
