// Makes a results file: empty, or from the runs in other files.
#pragma once

#include <atomic>
#include <filesystem>
#include <span>

#include "io/store/placement.h"
#include "io/store/reader.h"
#include "io/store/work_folder.h"

namespace nearnash::store {

struct Source {
  std::filesystem::path path;
  Placement placement;
  Runs runs = Runs::kFinishedOnly;
};

// Puts the file together in the work folder and then renames it, so the path holds either the old
// file or all of the new one. Returns false, having changed nothing, if `stop` was raised. A
// pair comes from the first source that has it; from one with fewer iterations, it is unfinished.
bool CreateResults(const WorkFolder& folder, const Header& header, size_t slots,
                   std::span<const Source> sources, const std::atomic<bool>* stop);

}  // namespace nearnash::store
