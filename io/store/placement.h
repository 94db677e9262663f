// How a stored grid fits into another, which may have more pairs or more iterations.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/store/header.h"

namespace nearnash::store {

inline constexpr std::string_view kOutputAdvice =
    "Choose another output file, or replace this one with --force.";

// Where a stored file's instances and solvers are in another grid.
struct Placement {
  static constexpr size_t kNowhere = SIZE_MAX;

  std::vector<size_t> instances;
  std::vector<size_t> solvers;

  std::optional<Pair> Of(Pair stored) const {
    const Pair pair{instances[stored.instance], solvers[stored.solver]};
    if (pair.instance == kNowhere || pair.solver == kNowhere) return std::nullopt;
    return pair;
  }
};

// Instances match by their name and game, and solvers by their name and rule.
Placement Place(const Header& stored, const Grid& grid, const FactsList& facts);

// From another working folder the same files have other paths. Those whose name and game are as
// stored get their stored paths, so that they match.
void KeepStoredPaths(const Header& stored, PreparedGrid& prepared);

// Recorded checkpoints stay: for a grid that goes further than the stored one, this puts them in
// place of its own up to there. Returns the new file's Header::continued_from.
uint64_t KeepStoredCheckpoints(const Header& stored, Grid& grid);

// The first difference in anything but instances and solvers, as "has ..., not ...".
std::optional<std::string> SettingsDifference(const Grid& stored, const Grid& wanted);
// The same for taking stored runs into a grid that may go on from their last checkpoint.
std::optional<std::string> ObstacleToReuse(const Grid& stored, const Grid& wanted);

// Throws InputError that names the difference, unless that shard of the grid holds all that the
// stored file does.
void CheckEnlarges(const Header& stored, const PreparedGrid& prepared, uint32_t shard,
                   uint32_t shards, const std::string& path);

}  // namespace nearnash::store
