#include "io/store/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/base/text.h"
#include "io/store/build.h"
#include "kernels/targets.h"

namespace nearnash::store {
namespace {

std::string Describe(const std::optional<double>& stop_at) {
  return stop_at ? fmt::format("{}", *stop_at) : "none";
}

std::string DescribeShard(const Header& header) {
  return header.shards == 1 ? "a whole grid"
                            : fmt::format("shard {}/{}", header.shard, header.shards);
}

[[noreturn]] void Refuse(const std::string& path, std::string_view difference) {
  throw InputError(fmt::format("{}: holds a different configuration: it {}\n{}", path, difference,
                               kOutputAdvice));
}

std::string LeftOut(std::string_view what, std::string_view name) {
  return fmt::format("has the {0} {1}, which is now left out (to add {0}s, name the old ones too)",
                     what, name);
}

std::vector<size_t> PlaceSolvers(const Header& stored, const Header& wanted,
                                 const std::string& path) {
  std::vector<size_t> places;
  for (const Solver& solver : stored.grid.solvers) {
    const auto found = std::ranges::find(wanted.grid.solvers, solver.name, &Solver::name);
    if (found == wanted.grid.solvers.end()) Refuse(path, LeftOut("solver", solver.name));
    places.push_back(found - wanted.grid.solvers.begin());
  }
  return places;
}

std::vector<size_t> PlaceInstances(const Header& stored, const Header& wanted,
                                   const std::string& path) {
  // Instances with the same name are matched in order.
  std::multimap<std::pair<std::string_view, std::string_view>, size_t> unmatched;
  for (size_t i = 0; const Instance& instance : wanted.grid.instances) {
    unmatched.insert({{instance.game, instance.params}, i++});
  }
  std::vector<size_t> places;
  for (size_t i = 0; i < stored.instances(); ++i) {
    const Instance& instance = stored.grid.instances[i];
    const auto [found, end] = unmatched.equal_range({instance.game, instance.params});
    if (found == end) Refuse(path, LeftOut("instance", store::Describe(instance)));
    if (stored.facts[i].fingerprint != wanted.facts[found->second].fingerprint) {
      Refuse(path,
             fmt::format("was run on {}, which has changed since", store::Describe(instance)));
    }
    places.push_back(found->second);
    unmatched.erase(found);
  }
  return places;
}

}  // namespace

Header MakeHeader(const PreparedGrid& prepared, std::string experiment, uint32_t shard,
                  uint32_t shards) {
  Header header{.experiment = std::move(experiment),
                .build = std::string(BuildDescription()),
                .arithmetic = Arithmetic(),
                .shard = shard,
                .shards = shards,
                .grid_id = GridId(prepared),
                .grid_instances = prepared.grid.instances.size(),
                .players = prepared.players(),
                .grid = {.solvers = prepared.grid.solvers,
                         .checkpoints = prepared.grid.checkpoints,
                         .measures = prepared.grid.measures,
                         .stop_at = prepared.grid.stop_at}};
  const std::vector<uint32_t> owners =
      shards > 1 ? AssignShards(prepared, shards) : std::vector<uint32_t>(prepared.pairs(), 0);
  for (size_t i = 0; i < header.grid_instances; ++i) {
    const auto row = std::span(owners).subspan(i * header.solvers(), header.solvers());
    if (std::ranges::find(row, shard) == row.end()) continue;
    header.grid.instances.push_back(prepared.grid.instances[i]);
    header.facts.push_back(prepared.facts[i]);
    header.places.push_back(static_cast<int64_t>(i));
    for (const uint32_t owner : row) header.assigned.push_back(owner == shard);
  }
  return header;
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

uint64_t HashText(uint64_t hash, std::string_view text) {
  for (const unsigned char letter : text) hash = Mix(hash, letter);
  return Mix(hash, text.size());
}

uint64_t HashSettings(const Grid& grid) {
  uint64_t hash = HashText(0, grid.measures.ToString());
  for (const uint64_t iteration : grid.checkpoints) hash = Mix(hash, iteration);
  return grid.stop_at ? MixReal(hash, *grid.stop_at) : hash;
}

uint64_t HashInstance(uint64_t hash, const Instance& instance, const InstanceFacts& facts) {
  return Mix(HashText(HashText(hash, instance.game), instance.params), facts.fingerprint);
}

std::string GridId(const PreparedGrid& prepared) {
  uint64_t hash = HashSettings(prepared.grid);
  for (const Solver& solver : prepared.grid.solvers) hash = HashText(hash, solver.name);
  for (size_t i = 0; i < prepared.facts.size(); ++i) {
    hash = HashInstance(hash, prepared.grid.instances[i], prepared.facts[i]);
  }
  return fmt::format("{:016x}", hash);
}

std::optional<std::string> SettingsDifference(const Grid& stored, const Grid& wanted) {
  if (stored.iterations() != wanted.iterations()) {
    return fmt::format("has {} iterations, not {}", stored.iterations(), wanted.iterations());
  }
  if (stored.checkpoints.size() != wanted.checkpoints.size()) {
    return fmt::format("has {} checkpoints, not {}", stored.checkpoints.size(),
                       wanted.checkpoints.size());
  }
  if (stored.checkpoints != wanted.checkpoints) {
    const auto [has, wants] = std::ranges::mismatch(stored.checkpoints, wanted.checkpoints);
    return fmt::format("has another spacing, with a checkpoint at iteration {}, not {}", *has,
                       *wants);
  }
  if (stored.measures != wanted.measures) {
    return fmt::format("has the measures {}, not {}", stored.measures.ToString(),
                       wanted.measures.ToString());
  }
  if (stored.stop_at != wanted.stop_at) {
    return fmt::format("has stop-at {}, not {}", Describe(stored.stop_at),
                       Describe(wanted.stop_at));
  }
  return std::nullopt;
}

std::string Describe(const Instance& instance) {
  std::string params = instance.params;
  std::ranges::replace(params, ';', ',');
  return params.empty() ? instance.game : instance.game + ':' + params;
}

Placement PlaceWithin(const Header& stored, const Header& wanted, const std::string& path) {
  if (stored.shard != wanted.shard || stored.shards != wanted.shards) {
    Refuse(path, fmt::format("is {}, not {}", DescribeShard(stored), DescribeShard(wanted)));
  }
  if (const auto difference = SettingsDifference(stored.grid, wanted.grid)) {
    Refuse(path, *difference);
  }
  std::vector<size_t> solvers = PlaceSolvers(stored, wanted, path);
  if (stored.grid.stop_at && stored.solvers() != wanted.solvers()) {
    Refuse(path, "was run with stop-at, where more solvers would change when each instance stops");
  }
  if (stored.shards > 1) {
    // Any change moves pairs between shards, which would drop finished ones.
    if (stored.solvers() != wanted.solvers() || stored.grid_instances != wanted.grid_instances) {
      Refuse(path, fmt::format("is a shard of {} instances and {} solvers, not {} and {} (only a "
                               "merged file can grow)",
                               stored.grid_instances, stored.solvers(), wanted.grid_instances,
                               wanted.solvers()));
    }
    if (stored.grid_id != wanted.grid_id) {
      Refuse(path, "is a shard of a grid with other or changed games, or in another order");
    }
    if (stored.places != wanted.places || stored.assigned != wanted.assigned) {
      Refuse(path, "was split into shards differently, by " + stored.build);
    }
  }
  return {PlaceInstances(stored, wanted, path), std::move(solvers)};
}

}  // namespace nearnash::store
