// What must hold of anything that a parser accepts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "nearnash/game.h"

namespace nearnash::fuzz {

inline std::string_view Text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Aborts otherwise.
void Require(bool holds, const char* claim);

Game Load(const std::string& name, std::string_view text, const std::string& params = "");

// The file is refused with an InputError, or else its game survives being written and read again,
// and scores the same in doubles as in fractions.
void CheckGameFile(const std::string& name, std::string_view text, const std::string& params = "");

}  // namespace nearnash::fuzz
