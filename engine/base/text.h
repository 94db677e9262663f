#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace nearnash {

// The parts between separators, without the spaces around them. Empty parts are left out.
inline std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(separator, begin), text.size());
    const std::string_view part = text.substr(begin, end - begin);
    const size_t first = part.find_first_not_of(' ');
    if (first != part.npos)
      parts.push_back(part.substr(first, part.find_last_not_of(' ') + 1 - first));
  }
  return parts;
}

}  // namespace nearnash
