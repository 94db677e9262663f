// The part of a results file that never changes: what it is a run of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/grid/prepared_grid.h"

namespace nearnash::store {

struct Header {
  std::string experiment;
  std::string build;       // Of every program that ran any of the pairs.
  std::string arithmetic;  // Of the one that may continue the unfinished pairs; see Arithmetic().
  uint32_t shard = 0;
  uint32_t shards = 1;

  // Of the whole grid, also in a shard.
  std::string grid_id;
  uint64_t grid_instances = 0;
  size_t players = 0;

  // Only the instances that this shard touches.
  Grid grid;
  std::vector<InstanceFacts> facts;
  std::vector<int64_t> places;    // By instance: its index in the whole grid.
  std::vector<uint8_t> assigned;  // By pair.

  size_t instances() const { return grid.instances.size(); }
  size_t solvers() const { return grid.solvers.size(); }
  size_t checkpoints() const { return grid.checkpoints.size(); }
  size_t pairs() const { return instances() * solvers(); }
};

Header MakeHeader(const PreparedGrid& prepared, std::string experiment, uint32_t shard,
                  uint32_t shards);

// Programs with the same arithmetic compute the same bits, so one may finish the other's run.
std::string Arithmetic();

// Both builds' descriptions, each once.
std::string JoinBuilds(const std::string& builds, const std::string& more);

// Hashes of what decides a run's results.
uint64_t HashText(uint64_t hash, std::string_view text);
uint64_t HashSettings(const Grid& grid);
uint64_t HashInstance(uint64_t hash, const Instance& instance, const InstanceFacts& facts);
std::string GridId(const PreparedGrid& prepared);

// The first difference in anything but instances and solvers, as "has ..., not ...".
std::optional<std::string> SettingsDifference(const Grid& stored, const Grid& wanted);

// As in messages: "biased_leduc:seed=5".
std::string Describe(const Instance& instance);

// Where a stored file's instances and solvers are in another file.
struct Placement {
  std::vector<size_t> instances;
  std::vector<size_t> solvers;
};

inline constexpr std::string_view kOutputAdvice =
    "Choose another output file, or replace this one with --force.";

// Throws InputError that names the difference, unless `wanted` is `stored` or an enlargement.
Placement PlaceWithin(const Header& stored, const Header& wanted, const std::string& path);

}  // namespace nearnash::store
