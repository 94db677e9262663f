#pragma once

#include <cstdint>
#include <filesystem>

namespace nearnash {

// The bytes that this process could still take without swapping or being killed: the least that the
// machine, its control groups (a container's or a Slurm job's limit) and its ulimits leave. `root`
// holds proc and sys.
uint64_t AvailableMemory(const std::filesystem::path& root = "/");

}  // namespace nearnash
