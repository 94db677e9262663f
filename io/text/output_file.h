#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace nearnash {

// Throws InputError if the path is taken and `force` is off, or if it cannot be written. Call it
// before long work whose result goes there.
void CheckOutputPath(const std::filesystem::path& path, bool force);
// The same without making a trial file, which a kill could leave behind.
void CheckOutputName(const std::filesystem::path& path, bool force);

// Throws InputError if writing `output` would destroy `input`, which `force` does not allow.
void CheckNotInput(const std::filesystem::path& output, const std::filesystem::path& input);

// Writes under a temporary name and renames, so the path never holds half a file.
void WriteFile(const std::filesystem::path& path, bool force,
               const std::function<void(std::ostream&)>& write);

}  // namespace nearnash
