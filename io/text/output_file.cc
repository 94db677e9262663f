#include "io/text/output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "nearnash/error.h"

namespace nearnash {

namespace fs = std::filesystem;

void CheckOutputName(const fs::path& path, bool force) {
  if (fs::is_directory(path)) throw InputError(fmt::format("{}: is a folder", path.string()));
  // Renaming over a device or a pipe would remove it.
  if (fs::is_other(path)) throw InputError(fmt::format("{}: is not a regular file", path.string()));
  if (!force && fs::exists(fs::symlink_status(path))) {
    throw InputError(fmt::format("{}: already exists; --force replaces it", path.string()));
  }
  if (path.has_parent_path() && !fs::is_directory(path.parent_path())) {
    throw InputError(fmt::format("{}: no such folder", path.parent_path().string()));
  }
}

void CheckOutputPath(const fs::path& path, bool force) {
  CheckOutputName(path, force);
  // Only trying tells: permissions do not show a read-only mount, a quota or a name that is too
  // long.
  const fs::path trial = fmt::format("{}.{}.try", path.string(), getpid());
  if (!std::ofstream(trial)) {
    throw InputError(fmt::format("{}: cannot be written: {}", path.string(),
                                 std::generic_category().message(errno)));
  }
  fs::remove(trial);
}

void CheckNotInput(const fs::path& output, const fs::path& input) {
  if (std::error_code ignored; fs::equivalent(output, input, ignored)) {
    throw InputError(fmt::format("{}: the output is the input file itself", output.string()));
  }
}

void WriteFile(const fs::path& path, bool force, const std::function<void(std::ostream&)>& write) {
  CheckOutputPath(path, force);
  const fs::path temporary = fmt::format("{}.{}.tmp", path.string(), getpid());
  try {
    std::ofstream out(temporary, std::ios::binary);
    if (out) write(out);
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), path.string());
    CheckOutputPath(path, force);  // Another program may have taken it meanwhile.
    fs::rename(temporary, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace nearnash
