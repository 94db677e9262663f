// Room for the arrays of a large game. Filling one costs less than the page faults of doing so,
// unless its pages are huge, and many systems give those only on request.
#pragma once

#include <cstddef>
#include <vector>

namespace nearnash {

// Asks for huge pages in memory that has not been written yet. It does nothing for a small block.
void AdviseHugePages(void* block, size_t bytes);

// For a vector or a string.
template <class Items>
void ReserveHuge(Items& items, size_t count) {
  if (count <= items.capacity()) return;
  items.reserve(count);
  AdviseHugePages(items.data(), count * sizeof(typename Items::value_type));
}

// As std::vector<T>(count), or (count, value).
template <class T, class... Value>
std::vector<T> HugeVector(size_t count, const Value&... value) {
  std::vector<T> items;
  ReserveHuge(items, count);
  items.resize(count, value...);
  return items;
}

}  // namespace nearnash
