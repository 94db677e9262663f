// From a GAME argument to a game, whether it is built in or comes from a file.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nearnash/game.h"
#include "nearnash/instance.h"

namespace nearnash {

struct LoadOptions {
  bool exact = false;  // Keep a file's own numbers, in Game::exact.
  // Told of what was changed on reading, such as chance probabilities that were rescaled.
  std::function<void(std::string_view message)> warn;
  // Told how the file was read: "efg", "nfg", "csv, grid of pairs", "csv, long table"...
  std::function<void(std::string_view format)> describe;
};

// A built-in name with its parameters, or a file's path, which for a CSV table may be followed by
// ":layout=NAME". A `layout` given here applies to a table that names none. Reads no file. Throws
// InputError for an unknown family, parameter or layout.
Instance ParseInstance(std::string_view game, std::string_view layout = {});

// As ParseInstance for each argument, but a folder gives its game files in sorted order, and a
// built-in family gives one instance for each of the seeds, if there are any.
std::vector<Instance> ExpandInstances(std::span<const std::string> games,
                                      std::span<const uint64_t> seeds = {},
                                      std::string_view layout = {});

// False for a built-in game.
bool IsFile(const Instance& instance);

// The instance with its file's bytes in `text`, so that what is stored is what was run. A built-in
// game comes back as it is. Throws InputError if the file cannot be read or is too large.
Instance WithText(Instance instance);

// Uses Instance::text when it is set. Throws InputError with the file, the line and the cause.
// May be called from many threads.
Game LoadGame(const Instance& instance, const LoadOptions& options = {});

}  // namespace nearnash
