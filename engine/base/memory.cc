#include "engine/base/memory.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr uint64_t kNoMemoryLimit = std::numeric_limits<uint64_t>::max();
constexpr uint64_t kProcUnit = 1024;  // The files of /proc count in "kB".

// The number after the word `key`, or without a key the file's first word if that is a number.
std::optional<uint64_t> NumberInFile(const std::filesystem::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  uint64_t number = 0;
  if (file >> number) return number;
  return {};
}

uint64_t BytesLeft(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

// A limit may be set on the group or on any above it. Cached files count as used, but are given up
// on demand.
uint64_t LeftInGroups(const std::filesystem::path& mount, std::filesystem::path group, bool v2) {
  uint64_t left = kNoMemoryLimit;
  for (;; group = group.parent_path()) {
    const std::filesystem::path folder = mount / group;
    if (const auto limit = NumberInFile(folder / (v2 ? "memory.max" : "memory.limit_in_bytes"))) {
      uint64_t used =
          NumberInFile(folder / (v2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
      for (const std::string cache : {"active_file", "inactive_file"}) {
        const std::string key = v2 ? cache : "total_" + cache;
        used = BytesLeft(used, NumberInFile(folder / "memory.stat", key).value_or(0));
      }
      left = std::min(left, BytesLeft(*limit, used));
    }
    if (group.empty()) return left;
  }
}

}  // namespace

uint64_t AvailableMemory(const std::filesystem::path& root) {
  const auto machine = NumberInFile(root / "proc/meminfo", "MemAvailable:");
  uint64_t left = machine ? *machine * kProcUnit : kNoMemoryLimit;

  // Each line is "number:controllers:/group", and names no controller in version 2.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool v2 = line.starts_with("0::");
    if (!v2 && line.find(":memory:") == line.npos) continue;
    left = std::min(left, LeftInGroups(root / (v2 ? "sys/fs/cgroup" : "sys/fs/cgroup/memory"),
                                       line.substr(line.find('/') + 1), v2));
  }

  for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const uint64_t used = NumberInFile(root / "proc/self/status", key).value_or(0) * kProcUnit;
    left = std::min(left, BytesLeft(limit.rlim_cur, used));
  }
  return left;
}

std::string BytesText(uint64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  if (megabytes >= 1000) return fmt::format("{:.1f} GB", megabytes / 1000);
  return fmt::format("{:.{}f} MB", megabytes, megabytes < 10 ? 1 : 0);
}

void RequireMemory(uint64_t bytes, std::string_view work) {
  if (const uint64_t available = AvailableMemory(); bytes > available) {
    throw InputError(fmt::format("{} needs {} of memory, and only {} is available", work,
                                 BytesText(bytes), BytesText(available)));
  }
}

}  // namespace nearnash
