#include "io/store/results.h"

#include <utility>

#include "io/store/reader.h"

namespace nearnash {

Results OpenResults(const std::filesystem::path& path) {
  const auto reader = std::make_shared<const store::Reader>(path);
  const store::Header& header = reader->header();
  return {.path = path,
          .experiment = header.experiment,
          .build = header.build,
          .grid = header.grid,
          .facts = header.facts,
          .players = header.players,
          .shard = header.shard,
          .shards = header.shards,
          .reader = reader};
}

Records ReadRecords(const Results& results, size_t first_instance, size_t instances) {
  if (results.runs.empty()) return results.reader->ReadSlice(first_instance, instances);
  return CutRecords(results, results.grid.instances.size(), first_instance, instances);
}

Results ReadResults(const std::filesystem::path& path) {
  Results results = OpenResults(path);
  Records all = ReadRecords(results, 0, results.grid.instances.size());
  results.runs = std::move(all.runs);
  results.columns = std::move(all.columns);
  results.seconds = std::move(all.seconds);
  return results;
}

Instance ReadInstance(const Results& results, size_t instance) {
  return results.reader ? results.reader->ReadInstance(instance)
                        : results.grid.instances.at(instance);
}

std::optional<StoredProfile> ReadBestProfile(const Results& results, Pair pair, Iterate iterate) {
  if (!results.reader) return std::nullopt;
  return results.reader->ReadBestProfile(pair, iterate);
}

}  // namespace nearnash
