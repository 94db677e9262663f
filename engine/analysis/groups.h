// Which instances belong together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/parameters.h"
#include "engine/analysis/readings.h"

namespace nearnash::reports {

struct Group {
  std::string name;
  std::vector<size_t> members;  // Instances or solvers, as Indices.
};

// Of a built-in game.
std::optional<uint64_t> SeedOf(const Instance& instance);
// `game` is a file or a family, which may be followed by some of its parameters.
bool Matches(const Instance& instance, std::string game);

// Instances that differ only in their seed, in order of first appearance.
std::vector<Group> BySetting(const Grid& grid, Indices instances);

// The instances that one median or one panel may pool: the seeds of one setting, or else a sweep of
// real-valued parameters. A whole number or a word may change a game's very size, so it makes
// another game, as another file does. A family's only game is named as the family.
std::vector<Group> ByGame(const Grid& grid, Indices instances);

struct GameTitle {
  std::string setting;  // What its instances share, without the defaults: "leduc:players=3".
  std::string shown;    // With them too, if they tell it from its family's other games.
  std::string pooled;   // "64 seeds" or "6 values of beta"; empty for one instance.
};

// If only `used` of its instances are, `pooled` says so: "30 of 64 seeds".
GameTitle TitleOf(const Grid& grid, const Group& game, size_t used = SIZE_MAX);

}  // namespace nearnash::reports
