#include "io/store/work_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "engine/base/error.h"
#include "io/text/output_file.h"

namespace nearnash::store {

namespace fs = std::filesystem;

WorkFolder::WorkFolder(const fs::path& results) {
  if (results.empty()) throw InputError("the output file's name is empty");
  CheckOutputPath(results, /*force=*/true);
  if (fs::exists(results) && !fs::is_regular_file(results)) {
    throw InputError(fmt::format("{}: is not a regular file", results.string()));
  }
  // Not fs::canonical, since a link may point to where the file is yet to be made.
  results_ = fs::absolute(results);
  while (fs::is_symlink(results_)) results_ = results_.parent_path() / fs::read_symlink(results_);
  path_ = results_.string() + ".work";
  while (true) {
    if (!OpenLock()) continue;
    locked_ = flock(lock_->descriptor(), LOCK_EX | LOCK_NB) == 0;
    if (!locked_ && errno == EWOULDBLOCK) {
      throw InputError(fmt::format("{}: another process is writing it", results.string()));
    }
    // The last holder removes the lock file as it leaves, and a lock on that one excludes no one.
    struct stat held {};
    struct stat named {};
    if (fstat(lock_->descriptor(), &held) == 0 && stat(lock_path().c_str(), &named) == 0 &&
        held.st_ino == named.st_ino) {
      return;
    }
  }
}

// False if the last holder has just removed the folder.
bool WorkFolder::OpenLock() {
  if (mkdir(path_.c_str(), 0777) != 0 && errno != EEXIST) {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), "cannot create " + path_.string());
  }
  try {
    lock_.emplace(lock_path(), O_RDWR | O_CREAT);
  } catch (const std::system_error&) {
    if (fs::exists(fs::symlink_status(path_))) throw;
  }
  return lock_.has_value();
}

WorkFolder::~WorkFolder() {
  unlink(draft().c_str());
  unlink(lock_path().c_str());
  lock_.reset();  // Until it is closed, NFS keeps the file under another name.
  rmdir(path_.c_str());
}

}  // namespace nearnash::store
