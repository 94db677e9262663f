#pragma once

#include <string>

#include "nearnash/error.h"

namespace nearnash {

// Calls `read`, and puts the origin before the message of any InputError.
template <class Read>
auto Blaming(const std::string& origin, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    if (origin.empty()) throw;
    throw InputError(origin + ": " + error.what());
  }
}

}  // namespace nearnash
