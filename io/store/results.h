// A results file, as read at one moment.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/grid/facts.h"
#include "engine/grid/grid.h"
#include "engine/grid/records.h"
#include "nearnash/profile.h"

namespace nearnash {

namespace store {
class FileSet;
}

struct Results {
  std::filesystem::path path;  // The first, if there are several.
  size_t files = 1;
  std::string experiment;  // Its name, if it has one.
  std::string report;      // The text of its [report] table, if it has one.
  std::string build;
  Grid grid;                         // Without the instances' text.
  std::vector<InstanceFacts> facts;  // Without `shape` and `work`, which only the scheduler needs.
  size_t players = 0;                // The most in any instance.
  uint32_t shard = 0;
  uint32_t shards = 1;
  size_t missing_shards = 0;    // From a set of files.
  std::vector<int64_t> places;  // By instance: its index in the whole grid.
  // As in Records, and empty after OpenResults.
  std::vector<RunRecord> runs;
  std::map<Column, std::vector<double>> columns;
  std::vector<double> seconds;
  // Keeps the file open for ReadInstance and ReadBestProfile, even if its path is given to another.
  std::shared_ptr<const store::FileSet> reader;

  size_t index(Pair pair) const { return pair.instance * grid.solvers.size() + pair.solver; }
  const RunRecord& run(Pair pair) const { return runs[index(pair)]; }
  double at(Column column, Pair pair, size_t checkpoint, size_t player = 0) const {
    const size_t row = index(pair) * grid.checkpoints.size() + checkpoint;
    return columns.at(column)[Info(column).per_player ? row * players + player : row];
  }
};

// Works on a file that is being written or was cut short. Throws InputError for any other file.
Results ReadResults(const std::filesystem::path& path);
// The same without the records, which ReadRecords then gives a few instances at a time.
Results OpenResults(const std::filesystem::path& path);
// Several files as one grid, as `merge` would join them, though they may be unfinished or too few.
Results ReadResults(std::span<const std::filesystem::path> paths);
Results OpenResults(std::span<const std::filesystem::path> paths);
Records ReadRecords(const Results& results, size_t first_instance, size_t instances);

// The instance, with the stored text of a game that came from a file.
Instance ReadInstance(const Results& results, size_t instance);

// The run's best profile so far, if it has one.
std::optional<StoredProfile> ReadBestProfile(const Results& results, Pair pair, Iterate iterate);

}  // namespace nearnash
