#include "io/store/header.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/base/text.h"
#include "io/store/build.h"
#include "io/store/checksum.h"
#include "kernels/targets.h"

namespace nearnash::store {
namespace {

// Without the instances and their facts.
Header OutlineHeader(const PreparedGrid& prepared, uint32_t shard, uint32_t shards,
                     std::span<const uint32_t> owners) {
  const Grid& grid = prepared.grid;
  Header header{.build = std::string(BuildDescription()),
                .arithmetic = Arithmetic(),
                .shard = shard,
                .shards = shards,
                .grid_id = GridId(grid, prepared.facts),
                .grid_instances = grid.instances.size(),
                .players = prepared.players(),
                .grid = {.solvers = grid.solvers,
                         .checkpoints = grid.checkpoints,
                         .measures = grid.measures,
                         .stop_at = grid.stop_at}};
  const auto owns = [&](Pair pair) { return owners.empty() || owners[grid.index(pair)] == shard; };
  const std::vector<size_t> instances = InstancesWith(grid, owns);
  header.places.reserve(instances.size());
  header.state_sizes.reserve(instances.size() * header.solvers());
  for (const size_t i : instances) {
    header.places.push_back(static_cast<int64_t>(i));
    for (Pair pair{i, 0}; pair.solver < header.solvers(); ++pair.solver) {
      const uint64_t state = owns(pair) ? prepared.state_sizes[grid.index(pair)] : 0;
      header.assigned.push_back(owns(pair));
      header.state_sizes.push_back(state > 0 ? kSealSize + state : 0);
    }
  }
  return header;
}

}  // namespace

Header MakeHeader(const PreparedGrid& prepared, uint32_t shard, uint32_t shards,
                  std::span<const uint32_t> owners) {
  Header header = OutlineHeader(prepared, shard, shards, owners);
  for (const int64_t i : header.places) {
    header.grid.instances.push_back(prepared.grid.instances[i]);
    header.facts.Add(prepared.facts[i]);
  }
  return header;
}

Header BorrowHeader(PreparedGrid& prepared) {
  Header header = OutlineHeader(prepared, 0, 1, {});
  header.grid.instances = std::move(prepared.grid.instances);
  header.facts = std::move(prepared.facts);
  return header;
}

void ReturnHeader(Header header, PreparedGrid& prepared) {
  if (header.shards > 1) return;
  prepared.grid.instances = std::move(header.grid.instances);
  prepared.facts = std::move(header.facts);
}

std::string Arithmetic() {
  return fmt::format("{} {} fused multiply-add", BuildDescription(),
                     CurrentSimdTarget().fused ? "with" : "without");
}

std::string JoinBuilds(const std::string& builds, const std::string& more) {
  std::string joined = builds;
  for (const std::string_view build : Split(more, '\n')) {
    if (joined.find(build) == std::string::npos) joined += fmt::format("\n{}", build);
  }
  return joined;
}

uint64_t HashSolver(uint64_t hash, const Solver& solver) {
  hash = HashText(hash, solver.name);
  return solver.source().empty() ? hash : HashText(hash, solver.source());
}

uint64_t HashInstance(uint64_t hash, const Instance& instance, uint64_t fingerprint) {
  return Mix(HashText(HashText(hash, instance.game), instance.params), fingerprint);
}

std::string GridId(const Grid& grid, const FactsList& facts) {
  uint64_t hash = HashText(0, grid.measures.ToString());
  for (const uint64_t iteration : grid.checkpoints) hash = Mix(hash, iteration);
  if (grid.stop_at) hash = MixReal(hash, *grid.stop_at);
  for (const Solver& solver : grid.solvers) hash = HashSolver(hash, solver);
  for (size_t i = 0; i < facts.size(); ++i)
    hash = HashInstance(hash, grid.instances[i], facts.fingerprint(i));
  return fmt::format("{:016x}", hash);
}

}  // namespace nearnash::store
