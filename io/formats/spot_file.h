// Hold'em spots in TOML files. docs/holdem.md describes the keys.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "engine/grid/spot_game.h"
#include "engine/holdem/spot.h"
#include "nearnash/instance.h"

namespace nearnash {

inline constexpr size_t kMaxSpotBytes = 4'000'000;
inline constexpr size_t kMaxLocks = 1000;
// Lets three actions be locked at 0.333 each.
inline constexpr double kLockSumSlack = 2e-3;

// Whether a GAME argument is "NAME.toml", with or without ":key=value,..." after it.
bool IsSpotName(std::string_view game);
inline bool IsSpot(const Instance& instance) { return IsSpotName(instance.game); }

// Whether an argument that may also name an experiment's file names a spot.
bool HoldsSpot(const std::string& game);

// The instances that such an argument names: every combination of the values that have choices, as
// in "stacks=500|900", and one for each flop in "board=flops" or "board=flops:25". Reads no file.
std::vector<Instance> ParseSpotSweep(std::string_view game);
// The same, where there must be just one.
Instance ParseSpotName(std::string_view game);

// The argument that names an instance.
inline std::string SpotName(const Instance& instance) {
  return instance.params.empty() ? instance.game : instance.game + ':' + instance.params;
}

// The instance with all that defines it in `text`: its file, and any endgame file that it names.
Instance WithSpotText(Instance instance);

// The instance with the further locks of a CSV strategy table, whose infosets are like
// "AhKd: check, bet 90". Throws InputError with the file, the line and the cause.
Instance WithSpotLocks(Instance instance, const std::filesystem::path& path);

struct SpotFile {
  holdem::Spot spot;
  SpotGridOptions grid;
};

// Uses Instance::text when it is set. Throws InputError with the file, the line and the cause.
SpotFile ReadSpotFile(const Instance& instance);
inline holdem::Spot ReadSpot(const Instance& instance) { return ReadSpotFile(instance).spot; }

}  // namespace nearnash
