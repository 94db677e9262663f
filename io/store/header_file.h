// A header, and the games' text, in HDF5.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/store/hdf5.h"
#include "io/store/header.h"
#include "io/store/raw_file.h"

namespace nearnash::store {

inline constexpr const char* kLetterAxis = "letter";

// Returns the offset at which WriteGameTexts must put them, once the file is closed.
uint64_t WriteHeader(h5::File& file, const Header& header);
void WriteGameTexts(RawFile& file, uint64_t offset, const Header& header);
// xarray takes these for the names of the dimensions and for further coordinates.
void LabelDataset(h5::File& file, const std::string& name, const std::vector<std::string>& axes,
                  const std::string& description);

// The format version, or nothing for an HDF5 file that is not ours.
std::optional<int64_t> ReadFormatVersion(const h5::File& file);
// These throw h5::Error if the file is not as it was written. The header is without the games'
// text.
Header ReadHeader(const h5::File& file);
std::shared_ptr<const std::string> ReadGameText(const h5::File& file, const Header& header,
                                                size_t instance);
void RequireFit(bool fits, std::string_view name);

}  // namespace nearnash::store
