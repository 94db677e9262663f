#include "io/store/empty_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <limits>
#include <system_error>

#include "io/store/header_file.h"
#include "io/store/raw_file.h"
#include "io/store/schema.h"

namespace nearnash::store {
namespace {

constexpr uint64_t kFillBytes = 256 << 10;

// Repeats the value that stands for "nothing yet".
std::vector<std::byte> Blank(const Dataset& dataset, uint64_t size) {
  const auto repeat = [&](auto value) {
    const std::vector values(size / sizeof(value), value);
    const auto bytes = std::as_bytes(std::span(values));
    return std::vector(bytes.begin(), bytes.end());
  };
  if (dataset.type == h5::Type::kDouble) return repeat(std::numeric_limits<double>::quiet_NaN());
  if (dataset.type == h5::Type::kI32 && dataset.name != kRecorded) return repeat(kEmptySlot);
  return std::vector<std::byte>(size);
}

// A file that HDF5 fails to close crashes the process at its exit. So the room for HDF5's own
// writes, and the file's length, are tried first.
void TryRoom(const std::filesystem::path& path, const Header& header,
             std::span<const Dataset> datasets) {
  // A little more than each takes, besides its text.
  constexpr uint64_t kBytesByFile = 48 << 10;
  constexpr uint64_t kBytesByName = 160;
  uint64_t written = kBytesByFile + header.report.size() + header.pairs() * (sizeof(uint64_t) + 1) +
                     header.checkpoints() * sizeof(uint64_t);
  uint64_t reserved = 0;
  for (const Solver& solver : header.grid.solvers) written += kBytesByName + solver.source().size();
  for (const Instance& instance : header.grid.instances) {
    written += kBytesByName + instance.game.size() + instance.params.size() +
               2 * header.players * sizeof(double);
    if (instance.text) reserved += instance.text->size();
  }
  for (const Dataset& dataset : datasets) reserved += h5::Bytes(dataset.type, dataset.shape);
  RawFile(path, O_WRONLY | O_CREAT | O_TRUNC).Claim(written, written + reserved);
}

// Spares filling the disk with a file that cannot fit.
void CheckRoom(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  const auto needed = static_cast<double>(status.st_size - status.st_blocks * S_BLKSIZE);
  const std::filesystem::space_info space = std::filesystem::space(path);
  // Some file systems report no sizes at all.
  if (space.capacity > 0 && needed > static_cast<double>(space.free)) {
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device),
                            fmt::format("the results need {:.1f} MB, and {:.1f} MB are free",
                                        needed / 1e6, space.available / 1e6));
  }
}

}  // namespace

bool CreateEmpty(const std::filesystem::path& path, const Header& header, size_t slots,
                 const std::atomic<bool>* stop) {
  const Schema schema(header, slots);
  TryRoom(path, header, schema.datasets());
  h5::File file(path, h5::File::Mode::kCreate);
  const uint64_t text_offset = WriteHeader(file, header);
  std::vector<int64_t> starts(header.instances() + 1);
  for (size_t i = 0; i < starts.size(); ++i)
    starts[i] = static_cast<int64_t>(schema.ProfileStart({i, 0}, 0));
  file.Add("profiles/start", starts);
  std::vector<h5::Extent> extents;
  for (const Dataset& dataset : schema.datasets()) {
    extents.push_back(file.Reserve(dataset.name, dataset.type, dataset.shape));
    LabelDataset(file, dataset.name, dataset.axes, dataset.description);
  }
  // Without it, xarray gives bytes.
  file.SetAttribute<std::string>(kTarget, "_Encoding", "utf-8");
  file.Close();
  CheckRoom(path);

  // Writing every byte now claims the disk space before any time is spent on runs.
  RawFile raw(path, O_RDWR);
  WriteGameTexts(raw, text_offset, header);
  for (size_t d = 0; d < extents.size(); ++d) {
    const auto& [offset, bytes] = extents[d];
    const std::vector<std::byte> blank = Blank(schema.datasets()[d], std::min(kFillBytes, bytes));
    for (uint64_t done = 0; done < bytes; done += kFillBytes) {
      if (stop != nullptr && *stop) return false;
      if (done > 0 && done % kSyncBytes == 0) raw.Sync();
      raw.Write(offset + done, std::span(blank).first(std::min(kFillBytes, bytes - done)));
    }
  }
  return true;
}

void CreateHeaderOnly(const std::filesystem::path& path, const Header& header) {
  TryRoom(path, header, {});
  h5::File file(path, h5::File::Mode::kCreate);
  const uint64_t text_offset = WriteHeader(file, header);
  file.Close();
  RawFile raw(path, O_RDWR);
  WriteGameTexts(raw, text_offset, header);
  raw.Sync();
}

}  // namespace nearnash::store
