// An open results file. Another process may be writing it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/grid/records.h"
#include "io/store/hdf5.h"
#include "io/store/header.h"
#include "io/store/schema.h"

namespace nearnash::store {

// By pair.
struct Counters {
  std::vector<uint8_t> finished;
  std::vector<int32_t> recorded;
};

// Which runs to read. The others then seem not to have started.
enum class Runs { kAll, kFinishedOnly };

// Everything throws InputError, with the path, if the file is not ours or what is read is damaged.
class Reader {
 public:
  enum class Extent { kWhole, kHeader };

  // With Extent::kHeader, only header() and ReadInstance may be used.
  explicit Reader(std::filesystem::path path, Extent extent = Extent::kWhole);
  // For the file's writer, who has the header at hand.
  Reader(std::filesystem::path path, Header header);

  const std::filesystem::path& path() const { return path_; }
  const Header& header() const { return *header_; }
  Header TakeHeader() && { return *std::move(header_); }
  const Schema& schema() const { return *schema_; }
  std::shared_ptr<const Schema> ShareSchema() const { return schema_; }

  Counters ReadCounters(size_t first_instance, size_t instances) const;
  Counters ReadCounters() const { return ReadCounters(0, header_->instances()); }
  Records ReadRecords(size_t first_instance, size_t instances, Runs runs = Runs::kAll) const;
  // With its stored text, if it came from a file.
  Instance ReadInstance(size_t instance) const;
  std::optional<StoredProfile> ReadBestProfile(Pair pair, Iterate iterate) const;
  // Entries of any dataset's first axis.
  template <class T>
  std::vector<T> Read(const std::string& name, uint64_t first, uint64_t count) const {
    return Checked([&] { return file_->Read<T>(name, first, count); });
  }
  // [instance][solver][slot], for CheckProfile.
  std::vector<int32_t> ReadProfileChecksums(Iterate iterate, size_t first_instance,
                                            size_t instances) const;
  void CheckProfile(Pair pair, const StoredProfile& profile, int32_t checksum) const;

  // The offset of each of the schema's datasets, or nothing if another program has rearranged them
  // so that they cannot be written in place.
  std::optional<std::map<std::string, uint64_t>> Offsets() const;

 private:
  template <class Work>
  std::invoke_result_t<Work> Checked(Work work) const {
    try {
      return work();
    } catch (const h5::Error& error) {
      Refuse(std::string("is damaged or cannot be read: ") + error.what());
    }
  }
  [[noreturn]] void Refuse(const std::string& reason) const;
  [[noreturn]] void RefuseDamaged(size_t pair, std::string_view what) const;
  void Open(Extent extent);
  std::vector<h5::ShortName> ReadTargets(size_t first_instance, size_t instances) const;
  std::vector<RunRecord> ReadRuns(size_t first_instance, size_t instances, Runs runs) const;
  void CheckCheckpoints(size_t first_instance, const Records& records,
                        std::span<const int32_t> sums) const;

  std::filesystem::path path_;
  std::optional<h5::File> file_;
  std::optional<Header> header_;
  std::shared_ptr<const Schema> schema_;
};

}  // namespace nearnash::store
