// One results file from a grid's shards.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <span>

namespace nearnash {

// Copies every run, so the shards can be deleted afterwards. Returns the number of pairs, or
// nothing if `stop` was raised. Throws InputError that names each shard that is missing, repeated,
// unfinished or of another grid.
std::optional<size_t> MergeShards(std::span<const std::filesystem::path> shards,
                                  const std::filesystem::path& output, bool force = false,
                                  const std::atomic<bool>* stop = nullptr);

}  // namespace nearnash
