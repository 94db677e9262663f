#include "engine/base/memory.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <fstream>
#include <string>

namespace nearnash {
namespace {

TEST_CASE("available memory is the least that the machine and any control group leave") {
  const std::filesystem::path root =
      std::filesystem::temp_directory_path() / ("nearnash-memory-" + std::to_string(getpid()));
  const auto write = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 8000 kB\n");
  CHECK(AvailableMemory(root) == 8000 * 1024);

  write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job_7/memory.max", "5000\n");
  write("sys/fs/cgroup/slurm/job_7/memory.current", "3000\n");
  write("sys/fs/cgroup/slurm/job_7/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200\n");
  CHECK(AvailableMemory(root) == 2700);

  write("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/docker/abc\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n");
  CHECK(AvailableMemory(root) == 3000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace nearnash
