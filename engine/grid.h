// A grid: every (instance, solver) pair, run to the same checkpoints.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/game.h"
#include "engine/measures.h"
#include "engine/solver.h"

namespace nearnash {

// Names one game without holding it.
struct Instance {
  std::string game;    // A built-in family's name, or a file's path as the user gave it.
  std::string params;  // key=value pairs joined by ';', such as "seed=5" or "layout=long".
  // A file's contents, when they come from a results file or from memory and not from the path.
  std::shared_ptr<const std::string> text;
};

// Called from many threads. Throws InputError for a game that is refused.
using GameLoader = std::function<Game(const Instance&)>;

struct Grid {
  std::vector<Instance> instances;
  std::vector<Solver> solvers;
  std::vector<uint64_t> checkpoints;  // Iterations completed, increasing; the last is the horizon.
  Measures measures = Measures::Default();
  // Ends an instance at the first checkpoint where any solver's C1 is at most this.
  std::optional<double> stop_at;

  uint64_t iterations() const { return checkpoints.back(); }
};

enum class Spacing { kEven, kLog };

// `count` distinct checkpoints that end at `iterations`. Throws InputError if out of range.
std::vector<uint64_t> SpaceCheckpoints(uint64_t iterations, uint64_t count, Spacing spacing);

}  // namespace nearnash
