#include "io/experiment/reuse.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/grid/shards.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using store::Header;

// Calls visit(the pair's index in the file, the pair in the grid) for those that both have.
template <class Visit>
void ForEachShared(const Header& file, const PreparedGrid& prepared, Visit visit) {
  const store::Placement placement = Place(file, prepared.grid, prepared.facts);
  for (size_t p = 0; p < file.pairs(); ++p) {
    const std::optional<Pair> pair = placement.Of({p / file.solvers(), p % file.solvers()});
    if (pair && file.assigned[p] != 0) visit(p, *pair);
  }
}

}  // namespace

Reuse::Reuse(const Header* stored, std::span<const std::filesystem::path> others,
             PreparedGrid& prepared)
    : stored_(stored), paths_(others.begin(), others.end()), prepared_(prepared) {
  for (const std::filesystem::path& path : others) {
    others_.push_back(store::Reader(path).header());
    KeepStoredPaths(others_.back(), prepared);
  }
  if (stored != nullptr) KeepStoredPaths(*stored, prepared);
  if (stored == nullptr && others_.empty()) return;
  const auto horizon = [](const Header& header) { return header.grid.iterations(); };
  const Header& base =
      stored != nullptr ? *stored : *std::ranges::max_element(others_, {}, horizon);
  continued_from_ = KeepStoredCheckpoints(base, prepared.grid);
  for (size_t f = 0; f < others_.size(); ++f) {
    if (const auto obstacle = store::ObstacleToReuse(others_[f].grid, prepared.grid)) {
      throw InputError(fmt::format("{}: cannot be reused: it {}", paths_[f].string(), *obstacle));
    }
  }
}

std::vector<uint32_t> Reuse::Owners(uint32_t shard, uint32_t shards) const {
  // A shard keeps the pairs that it began with, however they would be split now.
  if (stored_ != nullptr) {
    std::vector<uint32_t> owners(prepared_.pairs(), shards);
    for (size_t p = 0; p < stored_->pairs(); ++p) {
      const size_t solvers = stored_->solvers();
      const Pair pair{static_cast<size_t>(stored_->places[p / solvers]), p % solvers};
      if (stored_->assigned[p] != 0) owners[prepared_.grid.index(pair)] = shard;
    }
    return owners;
  }
  // Finished or not, since each shard may look at another moment.
  std::vector<bool> reused(prepared_.pairs(), false);
  for (const Header& other : others_) {
    ForEachShared(other, prepared_,
                  [&](size_t, Pair pair) { reused[prepared_.grid.index(pair)] = true; });
  }
  return AssignShards(prepared_, shards, reused);
}

Header Reuse::BorrowHeader(uint32_t shard, uint32_t shards) const {
  Header header = shards == 1 ? store::BorrowHeader(prepared_)
                              : store::MakeHeader(prepared_, shard, shards, Owners(shard, shards));
  header.continued_from = continued_from_;
  for (const Header& other : others_) header.build = store::JoinBuilds(header.build, other.build);
  return header;
}

std::vector<store::Source> Reuse::SourcesFor(const Header& header) const {
  std::vector<store::Source> sources;
  for (size_t f = 0; f < others_.size(); ++f) {
    sources.push_back({paths_[f], Place(others_[f], header.grid, header.facts)});
  }
  return sources;
}

std::vector<std::string> Reuse::RepeatedWork() const {
  const Grid& grid = prepared_.grid;
  std::set<std::string> scheduled;
  size_t stateless = 0;
  const auto examine = [&](const Header& file) {
    if (file.grid.iterations() == grid.iterations()) return;
    const bool same_arithmetic = file.arithmetic == store::Arithmetic();
    ForEachShared(file, prepared_, [&](size_t in_file, Pair pair) {
      const Solver& solver = grid.solvers[pair.solver];
      if (solver.DependsOnHorizon()) {
        scheduled.insert(solver.name);
      } else if (solver.iterates && !(same_arithmetic && file.state_sizes[in_file] > 0)) {
        ++stateless;
      }
    });
  };
  if (stored_ != nullptr) examine(*stored_);
  for (const Header& other : others_) examine(other);

  std::vector<std::string> messages;
  if (!scheduled.empty()) {
    messages.push_back(fmt::format(
        "the runs of {} start again, because their rules depend on the horizon{}",
        fmt::join(scheduled, ", "), grid.stop_at ? "; under stop-at, so do all the others" : ""));
  }
  if (stateless > 0) {
    messages.push_back(fmt::format(
        "{} runs compute their earlier iterations again, because they have no stored state that "
        "this build can use",
        stateless));
  }
  return messages;
}

}  // namespace nearnash
