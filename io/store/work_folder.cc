#include "io/store/work_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <tuple>

#include "io/text/output_file.h"
#include "nearnash/error.h"

namespace nearnash::store {
namespace {

namespace fs = std::filesystem;

constexpr auto kBeatInterval = std::chrono::seconds(5);
// As long as NFS 4 itself keeps a silent client's locks.
constexpr auto kLongestSilence = std::chrono::seconds(90);
constexpr auto kLookInterval = std::chrono::milliseconds(200);

using HostName = std::array<char, HOST_NAME_MAX + 1>;

HostName ThisHost() {
  HostName name{};
  gethostname(name.data(), name.size() - 1);
  return name;
}

// Empty for a new lock.
HostName SignatureOf(const RawFile& lock) {
  HostName name{};
  std::ignore = pread(lock.descriptor(), name.data(), name.size() - 1, 0);
  return name;
}

// Not fs::canonical, since a link may point to where the file is yet to be made.
fs::path FollowLinks(const fs::path& given) {
  fs::path path = fs::absolute(given);
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

fs::path WorkFolder::PathFor(const fs::path& results) { return FollowLinks(results) += ".work"; }

WorkFolder::WorkFolder(const fs::path& results, const std::atomic<bool>* stop) {
  if (results.empty()) throw InputError("the output file's name is empty");
  CheckOutputName(results, /*force=*/true);  // Making the folder shows whether it can be written.
  results_ = FollowLinks(results);
  path_ = PathFor(results_);
  if (!Acquire(stop)) {
    throw InputError(fmt::format("{}: another process is writing it", results.string()));
  }
  Beat();
  heart_ = std::jthread([this](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, done, kBeatInterval, [&] { return done.stop_requested(); }))
      Beat();
  });
}

bool WorkFolder::Acquire(const std::atomic<bool>* stop) {
  std::optional<fs::file_time_type> first_beat;
  while (true) {
    if (!OpenLock()) continue;
    const bool locked = flock(lock_->descriptor(), LOCK_EX | LOCK_NB) == 0;
    const bool refused = !locked && errno == EWOULDBLOCK;
    std::error_code gone;
    const fs::file_time_type beat = fs::last_write_time(lock_path(), gone);
    // The last holder removes the lock file as it leaves, and a lock on that one excludes no one.
    if (gone || !lock_->IsAtPath()) continue;
    const HostName holder = SignatureOf(*lock_);
    // Where the file system has locks at all, they are to be trusted within one host.
    const bool unsigned_lock = holder[0] == 0;
    if (unsigned_lock || (holder == ThisHost() && (locked || refused))) return !refused;
    if (beat != first_beat.value_or(beat)) return false;
    if (stop != nullptr && *stop) return false;
    first_beat = beat;

    // Touching the folder reads the file server's clock, which may differ from this host's.
    utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
    if (fs::last_write_time(path_) - beat > kLongestSilence) {
      fs::remove(lock_path());
      taken_over_ = true;
    } else {
      std::this_thread::sleep_for(kLookInterval);
    }
  }
}

// A failure to write shows where the results are written.
void WorkFolder::Beat() {
  const HostName name = ThisHost();
  std::ignore = pwrite(lock_->descriptor(), name.data(), name.size(), 0);
  // NFS then sends the write at once; a local disk need not be waited for.
  sync_file_range(lock_->descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

// False if the last holder has just removed the folder.
bool WorkFolder::OpenLock() {
  if (mkdir(path_.c_str(), 0777) != 0 && errno != EEXIST) {
    const int code = errno;
    if (code == EACCES || code == EPERM || code == EROFS || code == ENAMETOOLONG) {
      throw InputError(fmt::format("{}: cannot be written: {}", results_.string(),
                                   std::generic_category().message(code)));
    }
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
  heart_ = {};
  if (!lock_ || !lock_->IsAtPath()) return;  // The folder is another's now.
  unlink(draft().c_str());
  unlink(lock_path().c_str());
  lock_.reset();  // Until it is closed, NFS keeps the file under another name.
  rmdir(path_.c_str());
}

}  // namespace nearnash::store
