#include "engine/grid/instance_list.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace nearnash {
namespace {

// The instance with its seed, if it has one, that many higher.
Instance WithLaterSeed(Instance instance, uint64_t steps) {
  constexpr std::string_view kKey = "seed=";
  std::string& params = instance.params;
  const size_t key = params.find(kKey);
  if (steps == 0 || key == std::string::npos) return instance;
  const size_t at = key + kKey.size();
  uint64_t seed = 0;
  const char* const end = std::from_chars(&params[at], params.data() + params.size(), seed).ptr;
  params.replace(at, end - &params[at], std::to_string(seed + steps));
  return instance;
}

}  // namespace

InstanceList::InstanceList(std::initializer_list<Instance> instances) {
  for (const Instance& instance : instances) push_back(instance);
}

void InstanceList::push_back(Instance instance) {
  if (!empty()) {
    Series& last = series_.back();
    const Instance next = WithLaterSeed(last.first, last.end - last.begin);
    if (next.game == instance.game && next.params == instance.params &&
        next.text == instance.text) {
      ++last.end;
      return;
    }
  }
  series_.push_back({std::move(instance), size(), size() + 1});
}

Instance InstanceList::operator[](size_t index) const {
  const auto own = std::ranges::upper_bound(series_, index, {}, &Series::end);
  if (own == series_.end()) throw std::out_of_range("no such instance");
  return WithLaterSeed(own->first, index - own->begin);
}

}  // namespace nearnash
