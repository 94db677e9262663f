// All that the scheduler, the store and the reports know of an instance without building its game.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <variant>
#include <vector>

namespace nearnash {

// A number for each player. A grid may have millions of these, so two take no allocation.
class PlayerNumbers {
 public:
  PlayerNumbers() = default;
  explicit PlayerNumbers(std::span<const double> numbers) {
    if (numbers.size() == 2) {
      numbers_ = Two{numbers[0], numbers[1]};
    } else {
      numbers_ = std::vector<double>(numbers.begin(), numbers.end());
    }
  }
  PlayerNumbers(std::initializer_list<double> numbers) : PlayerNumbers(std::span(numbers)) {}

  const double* begin() const { return all().data(); }
  const double* end() const { return begin() + size(); }
  size_t size() const { return all().size(); }
  double operator[](size_t player) const { return all()[player]; }
  bool operator==(const PlayerNumbers&) const = default;

 private:
  using Two = std::array<double, 2>;

  std::span<const double> all() const {
    return std::visit([](const auto& numbers) { return std::span<const double>(numbers); },
                      numbers_);
  }

  std::variant<std::vector<double>, Two> numbers_;
};

struct InstanceFacts {
  PlayerNumbers payoff_ranges;
  PlayerNumbers stakes;          // The yardstick for a player's gains.
  bool in_payoff_units = false;  // The papers' families are judged so instead, as published.
  double weight = 1;             // Its share in a mean over instances, up to a factor.
  uint64_t fingerprint = 0;
  uint64_t terminals = 0;
  uint64_t packed_size = 0;  // The numbers in a stored profile.

  // For the scheduler only, and not stored.
  uint64_t shape = 0;   // Instances of one shape can share a SIMD vector.
  double work = 0;      // In proportion to the time of an iteration.
  uint64_t memory = 0;  // The bytes that one trajectory takes while it runs.

  size_t players() const { return payoff_ranges.size(); }
};

}  // namespace nearnash
