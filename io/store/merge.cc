#include "io/store/merge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/store/create.h"
#include "io/store/failure_note.h"
#include "io/store/file_set.h"
#include "io/text/output_file.h"
#include "nearnash/error.h"
#include "nearnash/load.h"

namespace nearnash {
namespace {

using store::Header;
using store::Part;
using SameGrid = std::vector<const Part*>;  // The shards of one grid, in one split.

constexpr size_t kMostMissingNamed = 20;

// The largest first.
std::vector<SameGrid> GroupByGrid(const std::vector<Part>& parts) {
  std::vector<SameGrid> grids;
  for (const Part& part : parts) {
    const auto same =
        std::ranges::find_if(grids, [&](const SameGrid& grid) { return part.SameSplit(*grid[0]); });
    (same == grids.end() ? grids.emplace_back() : *same).push_back(&part);
  }
  std::ranges::stable_sort(grids, std::greater(), &SameGrid::size);
  return grids;
}

std::string HowOther(const Header& header, const Header& typical) {
  if (auto settings = store::SettingsDifference(header.grid, typical.grid)) return *settings;
  if (header.grid_id != typical.grid_id) return "has other games or solvers";
  return fmt::format("is one of {} shards, not of {}", header.shards, typical.shards);
}

size_t CountAssigned(const Part& part) { return std::ranges::count(part.header.assigned, 1); }

// A few shards beside those of a larger set are more likely strays than a grid of their own.
void CheckShards(const SameGrid& grid, const Part& typical, const MergeOptions& options,
                 std::vector<std::string>& problems) {
  const uint32_t shards = grid[0]->header.shards;
  std::map<uint32_t, const Part*> seen;
  for (const Part* part : grid) {
    const size_t pairs = CountAssigned(*part);
    if (const auto [first, added] = seen.emplace(part->header.shard, part); !added) {
      problems.push_back(fmt::format("{}: repeats shard {}/{}, which is also in {}", part->path,
                                     part->header.shard, shards, first->second->path));
    } else if (part->finished < pairs && !options.unfinished) {
      problems.push_back(
          fmt::format("{}: is unfinished, with {} of {} pairs; run it again, or take it as it is "
                      "with --unfinished{}",
                      part->path, part->finished, pairs, store::NotedFailures(part->path)));
    }
  }
  const size_t missing = shards - seen.size();
  if (missing > 0 && !grid[0]->SameSplit(typical)) {
    for (const Part* part : grid) {
      problems.push_back(fmt::format(
          "{}: is not a shard of the same grid as {}: it {}; its own grid lacks {} of {} shards",
          part->path, typical.path, HowOther(part->header, typical.header), missing, shards));
    }
    return;
  }
  for (uint32_t shard = 0, named = 0; named < std::min(missing, kMostMissingNamed); ++shard) {
    if (seen.contains(shard)) continue;
    problems.push_back(fmt::format("shard {}/{} is missing", shard, shards));
    ++named;
  }
  if (missing > kMostMissingNamed) {
    problems.push_back(fmt::format("{} more are missing", missing - kMostMissingNamed));
  }
}

// The pairs of the whole that the parts hold.
size_t CountHeld(const SameGrid& parts, const Header& whole) {
  std::vector<bool> held(whole.pairs(), false);
  for (const Part* part : parts) {
    const size_t solvers = part->header.solvers();
    for (size_t p = 0; p < part->header.pairs(); ++p) {
      const std::optional<Pair> pair = part->placement.Of({p / solvers, p % solvers});
      if (pair && part->header.assigned[p] != 0) held[whole.grid.index(*pair)] = true;
    }
  }
  return std::ranges::count(held, true);
}

void ReadGameTexts(const std::vector<Part>& parts, InstanceList& whole) {
  std::map<size_t, std::shared_ptr<const std::string>> texts;
  for (const Part& part : parts) {
    const std::shared_ptr<const store::Reader> reader = part.Open();
    for (size_t i = 0; i < part.header.instances(); ++i) {
      const size_t place = part.placement.instances[i];
      if (IsFile(whole[place]) && !texts[place]) texts[place] = reader->ReadInstance(i).text;
    }
  }
  for (Instance instance : std::exchange(whole, {})) {
    if (auto read = texts.extract(whole.size())) instance.text = std::move(read.mapped());
    whole.push_back(std::move(instance));
  }
}

}  // namespace

std::optional<MergeSummary> MergeResults(std::span<const std::filesystem::path> files,
                                         const std::filesystem::path& output,
                                         const MergeOptions& options) {
  const std::atomic<bool>* const stop = options.stop;
  if (files.empty()) throw InputError("there are no files to merge");
  const store::WorkFolder folder(output, stop);
  CheckOutputPath(output, options.force);

  std::vector<Part> parts;
  std::vector<std::string> problems;
  for (const std::filesystem::path& path : files) {
    if (stop != nullptr && *stop) return std::nullopt;
    try {
      parts.emplace_back(path).reader.reset();
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
  const std::vector<SameGrid> grids = GroupByGrid(parts);
  for (const SameGrid& grid : grids) CheckShards(grid, *grids[0][0], options, problems);
  if (!problems.empty()) {
    throw InputError(fmt::format("cannot merge:\n  {}", fmt::join(problems, "\n  ")));
  }

  Header whole = store::JoinParts(parts);
  SameGrid all;
  for (const SameGrid& grid : grids) {
    const Header& header = grid[0]->header;
    if (header.shards > 1 && CountHeld(grid, whole) < header.grid_instances * header.solvers()) {
      throw InputError(
          "the shards do not split the grid in the same way. Give them all the same --reuse, and "
          "the same build. They were made by:\n" +
          whole.build);
    }
    all.insert(all.end(), grid.begin(), grid.end());
  }
  ReadGameTexts(parts, whole.grid.instances);
  std::vector<store::Source> sources;
  sources.reserve(parts.size());
  for (const Part& part : parts) sources.push_back({part.path, part.placement});
  // After all finished runs, which take precedence. A run cannot go on in another arithmetic.
  bool complete = CountHeld(all, whole) == whole.pairs();
  for (const Part& part : parts) {
    if (part.finished == CountAssigned(part)) continue;
    complete = false;
    if (part.header.arithmetic == whole.arithmetic) {
      sources.push_back({part.path, part.placement, store::Runs::kAll});
    }
  }
  if (!store::CreateResults(folder, whole, complete ? 1 : store::kSlots, sources, stop)) {
    return std::nullopt;
  }
  return MergeSummary{whole.pairs(), complete ? whole.pairs() : Part(output).finished};
}

}  // namespace nearnash
