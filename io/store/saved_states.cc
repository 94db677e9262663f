#include "io/store/saved_states.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <set>
#include <system_error>
#include <utility>

#include "engine/base/parse.h"
#include "io/store/checksum.h"
#include "io/store/raw_file.h"

namespace nearnash::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "states-";
constexpr std::string_view kDraft = "states-draft";

// Precedes each state's values.
struct Record {
  uint64_t key = 0;
  uint64_t size = 0;
  uint64_t checksum = 0;
};

Record ReadRecord(const RawFile& file, uint64_t offset) {
  Record record;
  file.Read(offset, std::as_writable_bytes(std::span(&record, 1)));
  return record;
}

}  // namespace

SavedStates::SavedStates(fs::path folder) : folder_(std::move(folder)) {
  unlink((folder_ / kDraft).c_str());
  std::set<uint64_t> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kPrefix)) continue;
    const auto file = ParseNumber<uint64_t>(name.substr(kPrefix.size()));
    if (file && entry.path() == PathOf(*file)) files.insert(*file);
  }
  for (const uint64_t file : files) {
    ++uses_[file];
    Scan(file);
    Release(file);
    next_file_ = file + 1;
  }
}

fs::path SavedStates::PathOf(uint64_t file) const {
  return folder_ / fmt::format("{}{}", kPrefix, file);
}

void SavedStates::Scan(uint64_t file) {
  try {
    const RawFile in(PathOf(file), O_RDONLY);
    const uint64_t end = fs::file_size(PathOf(file));
    for (uint64_t offset = 0; offset + sizeof(Record) <= end;) {
      const Record record = ReadRecord(in, offset);
      if (record.size > (end - offset - sizeof(Record)) / sizeof(double)) return;
      Note(record.key, {file, offset});
      offset += sizeof(Record) + record.size * sizeof(double);
    }
  } catch (const std::system_error&) {
    return;  // Those runs start again.
  }
}

void SavedStates::Note(uint64_t key, Location location) {
  ++uses_[location.file];
  const auto [entry, added] = locations_.try_emplace(key, location);
  if (!added) Release(std::exchange(entry->second, location).file);
}

void SavedStates::Release(uint64_t file) {
  if (--uses_[file] > 0) return;
  uses_.erase(file);
  unlink(PathOf(file).c_str());
}

void SavedStates::Save(const States& states) {
  if (states.empty()) return;
  const uint64_t file = next_file_++;
  std::map<uint64_t, Location> written;
  try {
    RawFile out(folder_ / kDraft, O_WRONLY | O_CREAT | O_TRUNC);
    uint64_t offset = 0;
    for (const auto& [key, state] : states) {
      Record record{.key = key, .size = state.size()};
      record.checksum = ChecksumOf(key, state);
      written[key] = {file, offset};
      out.Write(offset, std::as_bytes(std::span(&record, 1)));
      out.Write(offset + sizeof(Record), std::as_bytes(std::span(state)));
      offset += sizeof(Record) + record.size * sizeof(double);
    }
    out.Sync();
    RenameDurably(folder_ / kDraft, PathOf(file));
  } catch (...) {
    unlink((folder_ / kDraft).c_str());
    throw;
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, location] : written) Note(key, location);
}

void SavedStates::Drop(uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (const auto dropped = locations_.extract(key)) Release(dropped.mapped().file);
}

void SavedStates::Clear() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, location] : std::exchange(locations_, {})) Release(location.file);
}

std::vector<double> SavedStates::Load(uint64_t key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = locations_.find(key);
  if (found == locations_.end()) return {};
  try {
    const RawFile in(PathOf(found->second.file), O_RDONLY);
    const Record record = ReadRecord(in, found->second.offset);
    if (record.key != key) return {};
    std::vector<double> values(record.size);
    in.Read(found->second.offset + sizeof(Record), std::as_writable_bytes(std::span(values)));
    if (ChecksumOf(key, values) != record.checksum) return {};
    return values;
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace nearnash::store
