#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "nearnash/instance.h"

namespace nearnash {

// A grid's instances, which may be a million. Those whose seeds count up take the room of one, so
// what the list gives out are copies.
class InstanceList {
 public:
  struct Iterator {
    using value_type = Instance;
    using difference_type = ptrdiff_t;

    Instance operator*() const { return (*list)[index]; }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    Iterator operator++(int) { return {list, index++}; }
    bool operator==(const Iterator&) const = default;

    const InstanceList* list = nullptr;
    size_t index = 0;
  };

  InstanceList() = default;
  InstanceList(std::initializer_list<Instance> instances);

  void push_back(Instance instance);

  size_t size() const { return series_.empty() ? 0 : series_.back().end; }
  bool empty() const { return series_.empty(); }
  Instance operator[](size_t index) const;  // Throws std::out_of_range.
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

 private:
  struct Series {
    Instance first;
    size_t begin, end;
  };

  std::vector<Series> series_;
};

}  // namespace nearnash
