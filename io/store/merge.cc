#include "io/store/merge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "io/store/create.h"
#include "io/store/reader.h"
#include "io/text/output_file.h"

namespace nearnash {
namespace {

namespace fs = std::filesystem;
using store::Header;

constexpr size_t kMostMissingNamed = 20;

// No file is kept open, since there may be more shards than a process may open.
struct Part {
  std::string path;
  Header header;  // With the games' text.
  size_t pairs = 0;
  size_t finished = 0;
};

// `texts` holds one copy of each game that several shards store.
Part ReadPart(const fs::path& path, std::map<uint64_t, std::shared_ptr<const std::string>>& texts) {
  const store::Reader reader(path);
  Part part{path.string(), reader.header()};
  Header& header = part.header;
  part.pairs = std::ranges::count(header.assigned, 1);
  part.finished = std::ranges::count(reader.ReadCounters().finished, 1);
  for (size_t i = 0; i < header.instances(); ++i) {
    const auto [text, added] = texts.try_emplace(store::HashText(header.places[i], header.grid_id));
    if (added) text->second = reader.ReadInstance(i).text;
    header.grid.instances[i].text = text->second;
  }
  return part;
}

// The first part of the grid that most of the parts belong to. The rest are the foreign ones.
const Part& Typical(const std::vector<Part>& parts) {
  std::map<std::pair<std::string, uint32_t>, size_t> votes;
  const auto votes_of = [&](const Part& part) -> size_t& {
    return votes[{part.header.grid_id, part.header.shards}];
  };
  for (const Part& part : parts) ++votes_of(part);
  return *std::ranges::max_element(parts, {}, votes_of);
}

std::optional<std::string> Difference(const Header& header, const Header& typical) {
  if (auto settings = store::SettingsDifference(header.grid, typical.grid)) return settings;
  if (!std::ranges::equal(header.grid.solvers, typical.grid.solvers, {}, &Solver::name,
                          &Solver::name)) {
    return "has other solvers";
  }
  if (header.grid_id != typical.grid_id || header.players != typical.players ||
      header.grid_instances != typical.grid_instances) {
    return "has other games";
  }
  if (header.shards != typical.shards) {
    return fmt::format("is one of {} shards, not of {}", header.shards, typical.shards);
  }
  return std::nullopt;
}

void CheckParts(const std::vector<Part>& parts, std::vector<std::string>& problems) {
  const Part& typical = Typical(parts);
  const uint32_t shards = typical.header.shards;
  std::map<uint32_t, const Part*> seen;
  for (const Part& part : parts) {
    if (const auto difference = Difference(part.header, typical.header)) {
      problems.push_back(fmt::format("{}: is not a shard of the same grid as {}: it {}", part.path,
                                     typical.path, *difference));
    } else if (const auto [first, added] = seen.emplace(part.header.shard, &part); !added) {
      problems.push_back(fmt::format("{}: repeats shard {}/{}, which is also in {}", part.path,
                                     part.header.shard, shards, first->second->path));
    } else if (part.finished < part.pairs) {
      problems.push_back(fmt::format("{}: is unfinished, with {} of {} pairs; run it again",
                                     part.path, part.finished, part.pairs));
    }
  }
  const size_t missing = shards - seen.size();
  for (uint32_t shard = 0, named = 0; named < std::min(missing, kMostMissingNamed); ++shard) {
    if (seen.contains(shard)) continue;
    problems.push_back(fmt::format("shard {}/{} is missing", shard, shards));
    ++named;
  }
  if (missing > kMostMissingNamed) {
    problems.push_back(fmt::format("{} more are missing", missing - kMostMissingNamed));
  }
}

Header JoinHeaders(const std::vector<Part>& parts) {
  Header whole = parts.front().header;
  whole.shard = 0;
  whole.shards = 1;
  whole.grid.instances.resize(whole.grid_instances);
  whole.facts.resize(whole.grid_instances);
  whole.places.resize(whole.grid_instances);
  std::iota(whole.places.begin(), whole.places.end(), 0);
  std::vector<uint32_t> owners(whole.pairs(), 0);
  for (const Part& part : parts) {
    const Header& header = part.header;
    whole.build = store::JoinBuilds(whole.build, header.build);
    for (size_t i = 0; i < header.instances(); ++i) {
      const size_t place = header.places[i];
      whole.grid.instances[place] = header.grid.instances[i];
      whole.facts[place] = header.facts[i];
      for (size_t s = 0; s < whole.solvers(); ++s) {
        owners[place * whole.solvers() + s] += header.assigned[i * whole.solvers() + s];
      }
    }
  }
  if (std::ranges::any_of(owners, [](uint32_t count) { return count != 1; })) {
    throw InputError("the shards do not split the grid in the same way. They were made by:\n" +
                     whole.build);
  }
  whole.assigned.assign(whole.pairs(), 1);
  return whole;
}

}  // namespace

std::optional<size_t> MergeShards(std::span<const fs::path> shards, const fs::path& output,
                                  bool force, const std::atomic<bool>* stop) {
  if (shards.empty()) throw InputError("there are no shards to merge");
  const store::WorkFolder folder(output);
  CheckOutputPath(output, force);

  std::vector<Part> parts;
  std::vector<std::string> problems;
  std::map<uint64_t, std::shared_ptr<const std::string>> texts;
  for (const fs::path& path : shards) {
    if (stop != nullptr && *stop) return std::nullopt;
    try {
      parts.push_back(ReadPart(path, texts));
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
  if (!parts.empty()) CheckParts(parts, problems);
  if (!problems.empty()) {
    throw InputError(fmt::format("cannot merge:\n  {}", fmt::join(problems, "\n  ")));
  }

  const Header whole = JoinHeaders(parts);
  std::vector<size_t> solvers(whole.solvers());
  std::iota(solvers.begin(), solvers.end(), 0);
  std::vector<store::Source> sources;
  for (const Part& part : parts) {
    const std::vector<int64_t>& places = part.header.places;
    sources.push_back({part.path, {{places.begin(), places.end()}, solvers}});
  }
  if (!store::CreateResults(folder, whole, /*slots=*/1, sources, stop)) return std::nullopt;
  return whole.pairs();
}

}  // namespace nearnash
