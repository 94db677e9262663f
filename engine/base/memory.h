#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace nearnash {

// The bytes that this process could still take without swapping or being killed: the least that the
// machine, its control groups (a container's or a Slurm job's limit) and its ulimits leave. `root`
// holds proc and sys.
uint64_t AvailableMemory(const std::filesystem::path& root = "/");

// Such as "640 MB" or "1.2 GB".
std::string BytesText(uint64_t bytes);

// Throws InputError if so much is not available. `work` begins the message.
void RequireMemory(uint64_t bytes, std::string_view work);

}  // namespace nearnash
