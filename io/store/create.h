// Makes a results file: empty, or from the runs in other files.
#pragma once

#include <atomic>
#include <filesystem>
#include <span>

#include "io/store/header.h"
#include "io/store/work_folder.h"

namespace nearnash::store {

struct Source {
  std::filesystem::path path;
  Placement placement;
  bool with_unfinished = false;  // Copy the runs that are part-way too.
};

// Puts the file together in the work folder and then renames it, so the path holds either the old
// file or all of the new one. Returns false, having changed nothing, if `stop` was raised.
bool CreateResults(const WorkFolder& folder, const Header& header, size_t slots,
                   std::span<const Source> sources, const std::atomic<bool>* stop);

}  // namespace nearnash::store
