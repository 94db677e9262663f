// Which instances belong together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/readings.h"

namespace nearnash::reports {

struct Group {
  std::string name;
  std::vector<size_t> members;  // Instances or solvers, as Indices.
};

// As it would be typed: "biased_leduc:seed=5".
std::string Spelling(const Instance& instance);
// Of a built-in game.
std::optional<uint64_t> SeedOf(const Instance& instance);
// `game` is a file or a family, which may be followed by some of its parameters.
bool Matches(const Instance& instance, std::string game);

// All of these keep the order of first appearance. Games from files count as one family.
std::vector<Group> ByFamily(const Grid& grid, Indices instances);
// Instances that differ only in their seed; each file stands alone.
std::vector<Group> BySetting(const Grid& grid, Indices instances);
// The families, except that one with several seeds of each of several settings is split by them.
std::vector<Group> ByGame(const Grid& grid, Indices instances);

}  // namespace nearnash::reports
