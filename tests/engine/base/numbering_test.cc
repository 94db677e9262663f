#include "engine/base/numbering.h"

#include <doctest/doctest.h>

#include <map>

#include "engine/base/random.h"

namespace nearnash {
namespace {

TEST_CASE("items are numbered by first appearance, even if their hashes collide") {
  for (const uint64_t hashes : {uint64_t{7}, UINT64_MAX}) {
    Random random(hashes);
    Numbering numbering;
    std::vector<uint64_t> items;
    std::map<uint64_t, size_t> expected;
    uint64_t item = 0;
    for (int draw = 0; draw < 2000; ++draw) {
      item = draw % 4 == 0 ? static_cast<uint64_t>(random.Uniform(0, 300)) : item + 1;
      const size_t number = numbering.Find([&] { return Mix(0, item) % hashes; },
                                           [&](size_t other) { return items.at(other) == item; });
      if (number == items.size()) items.push_back(item);
      REQUIRE(number == expected.emplace(item, expected.size()).first->second);
    }
  }
}

}  // namespace
}  // namespace nearnash
