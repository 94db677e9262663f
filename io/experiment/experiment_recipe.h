// An experiment before its games and solvers are expanded. Shared by the two experiment sources.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/experiment/experiment.h"
#include "io/text/blame.h"

namespace nearnash {

struct GameEntry {
  std::string game;  // A GAME argument.
  std::optional<std::string> seeds;
  std::string origin;                       // "file:line", or empty for the command line.
  std::shared_ptr<const std::string> text;  // Of a spot that has no file.
};

struct Recipe {
  std::string name;
  std::string description;
  std::vector<GameEntry> games;
  ExperimentOptions options;  // Without games and seeds, which are in the entries.
  std::string report;
};

// `source` names the text in messages, and game files are found from `folder`. The `given` rules
// replace the file's own of the same names.
Recipe ParseRecipe(std::string_view text, const std::string& source,
                   const std::filesystem::path& folder, const UserRules& given);

Spacing ParseSpacing(std::string_view name);
// The parts of `options` that need no game or solver, with their defaults.
Grid ScheduleOf(const ExperimentOptions& options);

}  // namespace nearnash
