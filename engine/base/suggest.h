// Help with a mistyped name.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace nearnash {

// " (did you mean 'NAME'?)" for the known name that is nearest to `unknown`, to follow it in a
// message. Empty if none is within a slip of the fingers.
std::string DidYouMean(std::string_view unknown, const std::vector<std::string>& known);

// The same for any range, whose items have the names that `name_of` gives.
template <class Range, class NameOf = std::identity>
std::string DidYouMean(std::string_view unknown, const Range& known, NameOf name_of = {}) {
  std::vector<std::string> names;
  names.reserve(std::size(known));
  for (const auto& item : known) names.emplace_back(std::invoke(name_of, item));
  return DidYouMean(unknown, names);
}

}  // namespace nearnash
