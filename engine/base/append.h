#pragma once

#include <iterator>
#include <utility>
#include <vector>

namespace nearnash {

// A list that is empty takes `more` over, so that a long one is never in memory twice.
template <class T>
void MoveToEnd(std::vector<T>& items, std::vector<T> more) {
  if (items.empty()) {
    items = std::move(more);
  } else {
    items.insert(items.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
  }
}

}  // namespace nearnash
