// Experiments: a grid described by plain values, by a TOML file, or by a shipped name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/grid/grid.h"

namespace nearnash {

inline constexpr uint64_t kMaxInstances = 1'000'000;
inline constexpr uint64_t kMaxSolvers = 10'000;
inline constexpr uint64_t kMaxPairs = 20'000'000;

inline constexpr std::string_view kDefaultSolvers = "pool16";
inline constexpr int64_t kDefaultIterations = 65'536;
inline constexpr int64_t kDefaultCheckpoints = 64;  // Or every iteration, if there are fewer.

// As typed on the command line or passed from Python. What is left unset takes the experiment's
// value, or else the default.
struct ExperimentOptions {
  std::vector<std::string> games;      // GAME arguments: files, or built-in names with parameters.
  InstanceList instances;              // Games that are already in memory; they follow `games`.
  std::optional<std::string> seeds;    // "0-63,70": one instance of each game for each seed.
  std::optional<std::string> solvers;  // Solvers and pools, separated by commas.
  std::optional<int64_t> iterations;
  std::optional<int64_t> checkpoints;
  std::optional<std::string> spacing;   // "even" or "log".
  std::optional<std::string> measures;  // Separated by commas, or "all".
  std::optional<double> stop_at;
  std::optional<std::string> layout;  // For the CSV tables that name none.
  // Names for `solvers`. If that is unset, each rule that the experiment does not run is added to
  // it.
  UserRules rules;
  std::vector<std::filesystem::path>
      rule_files;  // Where those came from, so that none is overwritten.
};

// Named by the file's stem. Throws InputError.
void AddRuleFile(UserRules& rules, const std::filesystem::path& path);

struct Experiment {
  std::string name;  // Empty unless it came from a file or is shipped.
  std::string description;
  Grid grid;
  std::string report;                        // The text of its [report] table, if it has one.
  std::vector<std::filesystem::path> files;  // That it was read from, besides the games'.
};

// All of these throw InputError, with the file and the line where there is one.
Experiment MakeExperiment(const ExperimentOptions& options);
// From a TOML file or, if there is no such file, a shipped experiment.
Experiment LoadExperiment(const std::string& path_or_name, const ExperimentOptions& overrides = {});

// "0-63,70" in the order given; a seed that is named twice appears once.
std::vector<uint64_t> ParseSeeds(std::string_view list);

struct ShippedExperiment {
  std::string_view name;
  std::string_view toml;
};

const std::vector<ShippedExperiment>& ShippedExperiments();
Experiment LoadExperiment(const ShippedExperiment& shipped,
                          const ExperimentOptions& overrides = {});

}  // namespace nearnash
