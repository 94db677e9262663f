#include "engine/grid/facts_list.h"

#include <algorithm>
#include <tuple>

namespace nearnash {
namespace {

auto SharedPart(const InstanceFacts& facts) {
  return std::tuple(facts.players(), facts.in_payoff_units, facts.weight, facts.terminals,
                    facts.packed_size, facts.shape, facts.work, facts.memory);
}

}  // namespace

void FactsList::Add(const InstanceFacts& facts) {
  if (shared_.empty() || SharedPart(shared_.back()) != SharedPart(facts)) shared_.push_back(facts);
  const bool has_stakes = facts.stakes != facts.payoff_ranges;
  entries_.push_back({facts.fingerprint, static_cast<uint32_t>(shared_.size() - 1), has_stakes,
                      static_cast<uint32_t>(numbers_.size())});
  numbers_.insert(numbers_.end(), facts.payoff_ranges.begin(), facts.payoff_ranges.end());
  if (has_stakes) numbers_.insert(numbers_.end(), facts.stakes.begin(), facts.stakes.end());
}

InstanceFacts FactsList::operator[](size_t instance) const {
  InstanceFacts facts = shared(instance);
  facts.fingerprint = fingerprint(instance);
  auto own = numbers_.begin() + entries_[instance].first_number;
  std::copy_n(own, facts.players(), facts.payoff_ranges.begin());
  if (entries_[instance].has_stakes) own += std::ssize(facts.payoff_ranges);
  std::copy_n(own, facts.players(), facts.stakes.begin());
  return facts;
}

}  // namespace nearnash
