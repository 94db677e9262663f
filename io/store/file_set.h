// Several results files seen as one grid: a grid's shards, or separate grids.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/store/placement.h"
#include "io/store/reader.h"

namespace nearnash::store {

// One file of a set.
struct Part {
  // Throws InputError if it cannot be read.
  explicit Part(const std::filesystem::path& file);

  std::shared_ptr<const Reader> Open() const;
  bool SameSplit(const Part& other) const;

  std::string path;
  Header header;  // With its stakes, also in format 1.
  size_t finished = 0;
  Placement placement;
  std::shared_ptr<const Reader> reader;  // May be dropped: a process can open only so many files.
};

// The header of a grid with all of the parts' instances and solvers, in which this places each
// part. Throws InputError if they differ in their settings, or give one name to different things.
Header JoinParts(std::vector<Part>& parts);

// Everything throws InputError as Reader does. The files may be being written.
class FileSet {
 public:
  // Fills in the header of the whole.
  FileSet(std::span<const std::filesystem::path> paths, Header& whole);

  size_t missing_shards() const { return missing_shards_; }
  // NotedFailures of the first file that has any.
  std::string Failures() const;
  // Where several files have a run, it comes from the one that has got furthest.
  Records ReadRecords(size_t first_instance, size_t instances) const;
  Instance ReadInstance(size_t instance) const;
  std::optional<StoredProfile> ReadBestProfile(Pair pair, Iterate iterate) const;

 private:
  void Overlay(const Part& part, size_t first_instance, Records& records) const;

  std::vector<Part> parts_;
  size_t solvers_ = 0;
  size_t checkpoints_ = 0;
  size_t players_ = 0;
  Measures measures_;
  size_t missing_shards_ = 0;
};

}  // namespace nearnash::store
