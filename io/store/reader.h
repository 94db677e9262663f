// An open results file. Another process may be writing it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/store/hdf5.h"
#include "io/store/header.h"
#include "io/store/results.h"
#include "io/store/schema.h"

namespace nearnash::store {

// By pair.
struct Counters {
  std::vector<uint8_t> finished;
  std::vector<int32_t> recorded;
};

// Everything throws InputError, with the path, if the file is not whole or not ours.
class Reader {
 public:
  explicit Reader(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const Header& header() const { return *header_; }
  const Schema& schema() const { return *schema_; }

  Counters ReadCounters(size_t first_instance, size_t instances) const;
  Counters ReadCounters() const { return ReadCounters(0, header_->instances()); }
  Records ReadSlice(size_t first_instance, size_t instances) const;
  // With its stored text, if it came from a file.
  Instance ReadInstance(size_t instance) const;
  std::optional<StoredProfile> ReadBestProfile(Pair pair, Iterate iterate) const;
  // Entries of any dataset's first axis.
  template <class T>
  std::vector<T> Read(const std::string& name, uint64_t first, uint64_t count) const {
    return Checked([&] { return file_->Read<T>(name, first, count); });
  }

  // The offset of each of the schema's datasets, or nothing if another program has rearranged them
  // so that they cannot be written in place.
  std::optional<std::map<std::string, uint64_t>> Offsets() const;

 private:
  template <class Work>
  std::invoke_result_t<Work> Checked(Work work) const {
    try {
      return work();
    } catch (const h5::Error& error) {
      Refuse(std::string("cannot be read: ") + error.what());
    }
  }
  [[noreturn]] void Refuse(const std::string& reason) const;
  void Open();
  std::vector<RunRecord> ReadRuns(size_t first_instance, size_t instances) const;

  std::filesystem::path path_;
  std::optional<h5::File> file_;
  std::optional<Header> header_;
  std::optional<Schema> schema_;
};

}  // namespace nearnash::store
