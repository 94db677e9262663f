#include "io/store/results.h"

#include <utility>

#include "io/store/file_set.h"

namespace nearnash {

Results OpenResults(std::span<const std::filesystem::path> paths) {
  store::Header header;
  const auto files = std::make_shared<const store::FileSet>(paths, header);
  std::vector<InstanceFacts> facts(header.instances());
  for (size_t i = 0; i < facts.size(); ++i) facts[i] = header.facts[i];
  return {.path = paths.front(),
          .files = paths.size(),
          .experiment = std::move(header.experiment),
          .report = std::move(header.report),
          .build = std::move(header.build),
          .grid = std::move(header.grid),
          .facts = std::move(facts),
          .players = header.players,
          .shard = header.shard,
          .shards = header.shards,
          .missing_shards = files->missing_shards(),
          .places = std::move(header.places),
          .reader = files};
}

Results OpenResults(const std::filesystem::path& path) { return OpenResults(std::span(&path, 1)); }

Results ReadResults(const std::filesystem::path& path) { return ReadResults(std::span(&path, 1)); }

Records ReadRecords(const Results& results, size_t first_instance, size_t instances) {
  if (results.runs.empty()) return results.reader->ReadRecords(first_instance, instances);
  return CutRecords(results, results.grid.instances.size(), first_instance, instances);
}

Results ReadResults(std::span<const std::filesystem::path> paths) {
  Results results = OpenResults(paths);
  Records all = ReadRecords(results, 0, results.grid.instances.size());
  results.runs = std::move(all.runs);
  results.columns = std::move(all.columns);
  results.seconds = std::move(all.seconds);
  return results;
}

Instance ReadInstance(const Results& results, size_t instance) {
  return results.reader ? results.reader->ReadInstance(instance) : results.grid.instances[instance];
}

std::optional<StoredProfile> ReadBestProfile(const Results& results, Pair pair, Iterate iterate) {
  if (!results.reader) return std::nullopt;
  return results.reader->ReadBestProfile(pair, iterate);
}

}  // namespace nearnash
