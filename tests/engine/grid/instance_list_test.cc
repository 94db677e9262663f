#include "engine/grid/instance_list.h"

#include <doctest/doctest.h>

#include <stdexcept>

namespace nearnash {
namespace {

TEST_CASE("a list of instances gives back what was put in") {
  const auto text = std::make_shared<const std::string>("EFG");
  std::vector<Instance> given = {{"a", "seed=007"},
                                 {"a", "seed=8"},
                                 {"a", "seed=009"},
                                 {"a", "seed=18446744073709551615"},
                                 {"a", "seed=18446744073709551616"},
                                 {"a", "seed="},
                                 {"a", "seed=x"},
                                 {"a.efg"},
                                 {"a.efg"},
                                 {"a.efg", "", text}};
  for (int seed = 95; seed < 130; ++seed) {
    if (seed == 110) continue;
    given.push_back({seed < 120 ? "a" : "b",
                     "n=1;seed=" + std::to_string(seed) + (seed < 105 ? ";z=2" : ";z=3")});
  }
  InstanceList list;
  for (const Instance& instance : given) list.push_back(instance);
  REQUIRE(list.size() == given.size());
  for (size_t i = 0; const Instance& instance : list) {
    CHECK(instance.game == given[i].game);
    CHECK(instance.params == given[i].params);
    CHECK(instance.text == given[i++].text);
  }
  CHECK_THROWS_AS(list[given.size()], std::out_of_range);
}

}  // namespace
}  // namespace nearnash
