// What a grid takes over from the file that it continues, and from others that it reuses.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/store/create.h"

namespace nearnash {

class Reuse {
 public:
  // Gives the grid the files' recorded checkpoints and their games' paths. `stored`, the output's
  // own header, may be null; it and `prepared` must outlive this. Throws InputError for a file in
  // `others` whose runs cannot be taken into the grid.
  Reuse(const store::Header* stored, std::span<const std::filesystem::path> others,
        PreparedGrid& prepared);

  // The grid may lack its instances from then on, until store::ReturnHeader.
  store::Header BorrowHeader(uint32_t shard, uint32_t shards) const;
  // The other files.
  std::vector<store::Source> SourcesFor(const store::Header& header) const;
  // Messages on the stored iterations that must be run again to go further.
  std::vector<std::string> RepeatedWork() const;

 private:
  std::vector<uint32_t> Owners(uint32_t shard, uint32_t shards) const;

  const store::Header* stored_;
  std::vector<std::filesystem::path> paths_;
  std::vector<store::Header> others_;
  PreparedGrid& prepared_;
  uint64_t continued_from_ = 0;
};

}  // namespace nearnash
