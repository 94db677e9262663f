// Writes a file in which nothing is recorded yet. These throw h5::Error or std::system_error.
#pragma once

#include <atomic>
#include <filesystem>

#include "io/store/header.h"

namespace nearnash::store {

// Returns false if `stop` was raised meanwhile. The last sync is left to the caller.
bool CreateEmpty(const std::filesystem::path& path, const Header& header, size_t slots,
                 const std::atomic<bool>* stop);

// The header and the games alone, with no room for results: enough to run the grid from.
void CreateHeaderOnly(const std::filesystem::path& path, const Header& header);

}  // namespace nearnash::store
