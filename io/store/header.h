// The part of a results file that never changes: what it is a run of.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/grid/prepared_grid.h"

namespace nearnash::store {

inline constexpr int64_t kFormatVersion = 2;

struct Header {
  int64_t format = kFormatVersion;
  std::string experiment;
  std::string report;      // The experiment's [report] table.
  std::string build;       // Of every program that ran any of the pairs.
  std::string arithmetic;  // Of the one that may continue the unfinished pairs; see Arithmetic().
  uint32_t shard = 0;
  uint32_t shards = 1;
  // The horizon of an earlier run whose checkpoints were kept in place of those last asked for.
  uint64_t continued_from = 0;

  // Of the whole grid, also in a shard.
  std::string grid_id;
  uint64_t grid_instances = 0;
  size_t players = 0;

  // Only the instances that this shard touches.
  Grid grid;
  FactsList facts;
  std::vector<int64_t> places;        // By instance: its index in the whole grid.
  std::vector<uint8_t> assigned;      // By pair.
  std::vector<uint64_t> state_sizes;  // By pair: the room for its final state, once sealed.

  size_t instances() const { return grid.instances.size(); }
  size_t solvers() const { return grid.solvers.size(); }
  size_t checkpoints() const { return grid.checkpoints.size(); }
  size_t pairs() const { return instances() * solvers(); }
};

// `owners` gives each pair's shard, and may be empty for a whole grid.
Header MakeHeader(const PreparedGrid& prepared, uint32_t shard = 0, uint32_t shards = 1,
                  std::span<const uint32_t> owners = {});
// The header of a whole grid, which takes the instances and their facts over rather than copy them.
Header BorrowHeader(PreparedGrid& prepared);
// Gives them back. It does nothing with a shard's header, which has copies.
void ReturnHeader(Header header, PreparedGrid& prepared);

// Programs with the same arithmetic compute the same bits, so one may finish the other's run.
std::string Arithmetic();

// Both builds' descriptions, each once.
std::string JoinBuilds(const std::string& builds, const std::string& more);

// Hashes of what decides a run's results.
uint64_t HashSolver(uint64_t hash, const Solver& solver);
uint64_t HashInstance(uint64_t hash, const Instance& instance, uint64_t fingerprint);
std::string GridId(const Grid& grid, const FactsList& facts);

}  // namespace nearnash::store
