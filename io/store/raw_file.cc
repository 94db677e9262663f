#include "io/store/raw_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

namespace nearnash::store {
namespace {

// The disk writes whole pages anyway, so bridging a shorter gap costs it nothing.
constexpr uint64_t kLongestGap = 4096;
constexpr uint64_t kWindowBytes = 256 << 10;

}  // namespace

RawFile::RawFile(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) Fail("open");
}

RawFile::~RawFile() { close(descriptor_); }

void RawFile::Read(uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    if (done == 0) errno = ENODATA;
    if (done <= 0) Fail("read");
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void RawFile::Write(uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) Fail("write");
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void RawFile::Sync() {
  // EINVAL: this file system has no way to sync this kind of file, such as a folder.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) Fail("write");
}

void RawFile::Claim(uint64_t bytes, uint64_t length) {
  errno = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
  if (errno != 0 && errno != EINTR && errno != EOPNOTSUPP) Fail("write");
  if (ftruncate(descriptor_, static_cast<off_t>(length)) != 0) Fail("write");
}

bool RawFile::IsAtPath() const {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

void RawFile::Fail(const char* action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(),
                          fmt::format("cannot {} {}", action, path_.string()));
}

void RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::filesystem::rename(from, to);
  RawFile(std::filesystem::absolute(to).parent_path(), O_RDONLY | O_DIRECTORY).Sync();
}

void Patcher::WriteBytes(uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  unsynced_ += bytes.size();
  const uint64_t end = offset + bytes.size();
  if (!patches_.empty() &&
      (offset < patches_.back().end || offset > patches_.back().end + kLongestGap ||
       end > patches_.front().begin + kWindowBytes)) {
    Flush();
  }
  if (bytes.size() > kWindowBytes) return file_.Write(offset, bytes);
  if (patches_.empty() || offset > patches_.back().end) patches_.push_back({offset, offset});
  patches_.back().end = end;
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void Patcher::Flush() {
  if (patches_.empty()) return;
  const uint64_t begin = patches_.front().begin;
  if (patches_.size() == 1) {
    file_.Write(begin, bytes_);
  } else {
    window_.resize(patches_.back().end - begin);
    file_.Read(begin, window_);
    const std::byte* next = bytes_.data();
    for (const Patch& patch : patches_) {
      std::memcpy(&window_[patch.begin - begin], next, patch.end - patch.begin);
      next += patch.end - patch.begin;
    }
    file_.Write(begin, window_);
  }
  patches_.clear();
  bytes_.clear();
}

void Patcher::Sync() {
  Flush();
  if (std::exchange(unsynced_, 0) > 0) file_.Sync();
}

}  // namespace nearnash::store
