// Reading and writing at offsets, with every call checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace nearnash::store {

// Syncing as a draft is filled leaves little to wait for when a signal comes.
inline constexpr uint64_t kSyncBytes = 64 << 20;

// Every method throws std::system_error, which names the file.
class RawFile {
 public:
  // `flags` are those of open(2).
  RawFile(std::filesystem::path path, int flags);
  ~RawFile();
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;

  void Read(uint64_t offset, std::span<std::byte> bytes) const;
  void Write(uint64_t offset, std::span<const std::byte> bytes);
  // Returns once what was written would survive a power cut.
  void Sync();
  // Takes disk space for the first `bytes`, and gives the file that length.
  void Claim(uint64_t bytes, uint64_t length);
  // False once it has been deleted, moved or replaced.
  bool IsAtPath() const;
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void Fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
};

// Renames so that the new name survives a power cut.
void RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to);

// Joins small writes at rising offsets into few system calls. It rewrites the bytes between them
// unchanged, so nothing else may write to the file.
class Patcher {
 public:
  explicit Patcher(RawFile& file) : file_(file) {}

  // Overwrites the array at `base`, from its entry `first`.
  template <class T>
  void Write(uint64_t base, uint64_t first, const T* values, size_t count = 1) {
    WriteBytes(base + first * sizeof(T), std::as_bytes(std::span(values, count)));
  }
  // Lets readers see what was written.
  void Flush();
  // Everything before this reaches the disk before anything after it.
  void Sync();
  uint64_t unsynced_bytes() const { return unsynced_; }

 private:
  struct Patch {
    uint64_t begin;
    uint64_t end;
  };

  void WriteBytes(uint64_t offset, std::span<const std::byte> bytes);

  RawFile& file_;
  std::vector<Patch> patches_;
  std::vector<std::byte> bytes_;  // The patches' contents, back to back.
  std::vector<std::byte> window_;
  uint64_t unsynced_ = 0;
};

}  // namespace nearnash::store
