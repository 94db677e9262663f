// Whole runs, read from a file a few megabytes at a time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/store/reader.h"
#include "io/store/writer.h"

namespace nearnash::store {

inline constexpr size_t kBlockBytes = 8 << 20;

// Some consecutive instances. If the file is being written, read only Runs::kFinishedOnly.
class Block {
 public:
  // As many from `first` as make about kBlockBytes.
  Block(const Reader& from, size_t first, Runs runs);

  size_t end() const { return end_; }
  std::span<const RunRecord> RunsOf(size_t instance) const;
  std::span<const double> C1Of(Pair pair) const;
  // These two go fastest through the pairs in order.
  std::optional<StoredProfile> Best(Pair pair, Iterate iterate);
  // The whole of a run, for a file whose rows are laid out as `layout`.
  RunUpdate Take(Pair pair, const RowLayout& layout);

 private:
  // A dataset's values up to `end`. One large game's would not fit in memory all at once.
  struct Window {
    std::vector<double> Read(const Reader& from, uint64_t first, uint64_t count);

    std::string name;
    uint64_t end = 0;
    uint64_t begin = 0;  // Of `values`.
    std::vector<double> values;
  };
  struct Profiles {
    std::vector<int32_t> tags;
    std::vector<int32_t> checksums;
    Window window;
  };

  size_t IndexOf(Pair pair) const;
  std::vector<double> Rows(Pair pair, const RowLayout& layout) const;

  const Reader& from_;
  size_t first_;
  size_t end_;
  Records records_;
  std::vector<Profiles> profiles_;  // By Iterate.
  Window states_;
};

// Reads those runs' checkpoints and profiles, so that any damage is thrown.
void CheckWhole(const Reader& reader, Runs runs);

}  // namespace nearnash::store
