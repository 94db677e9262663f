// Why runs failed, kept in the work folder for those who find the results unfinished.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/store/work_folder.h"

namespace nearnash::store {

// Replaces the note, or removes it if there are no failures. Each names a run and its cause.
void NoteFailures(const WorkFolder& folder, std::span<const std::string> failures);

// A clause to follow "... is unfinished", with its own punctuation; empty if there is no note.
std::string NotedFailures(const std::filesystem::path& results);

}  // namespace nearnash::store
