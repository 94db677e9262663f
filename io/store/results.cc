#include "io/store/results.h"

#include <utility>

#include "io/store/reader.h"

namespace nearnash {

Results ReadResults(const std::filesystem::path& path) {
  const auto reader = std::make_shared<const store::Reader>(path);
  const store::Header& header = reader->header();
  store::Slice all = reader->ReadSlice(0, header.instances());
  return {.path = path,
          .experiment = header.experiment,
          .build = header.build,
          .grid = header.grid,
          .facts = header.facts,
          .players = header.players,
          .shard = header.shard,
          .shards = header.shards,
          .runs = std::move(all.runs),
          .columns = std::move(all.columns),
          .reader = reader};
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
