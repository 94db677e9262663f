// One results file from a grid's shards, or from separate grids.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <span>

namespace nearnash {

struct MergeOptions {
  bool force = false;       // Replace the output.
  bool unfinished = false;  // Take unfinished runs as they are. A rule's failure never goes away.
  const std::atomic<bool>* stop = nullptr;
};

struct MergeSummary {
  size_t pairs = 0;
  // Fewer if runs were unfinished, or the grids had different games and different solvers. Running
  // the file does the rest.
  size_t finished = 0;
};

// Copies every run, so the files can be deleted afterwards. Returns nothing if `stop` was raised.
// Throws InputError that names each shard that is missing, repeated or unfinished, or a file with
// other iterations, checkpoints or measures.
std::optional<MergeSummary> MergeResults(std::span<const std::filesystem::path> files,
                                         const std::filesystem::path& output,
                                         const MergeOptions& options = {});

}  // namespace nearnash
