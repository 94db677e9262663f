// Games laid out for the benchmarks of kernels and solvers.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "engine/families/builtin.h"
#include "engine/learn/trajectory.h"
#include "kernels/targets.h"

namespace nearnash::bench {

inline constexpr std::array kSpreads = {Spread::kRuns, Spread::kInfosets, Spread::kOneLane};

inline std::string_view Name(Spread spread) {
  return spread == Spread::kRuns ? "runs" : spread == Spread::kInfosets ? "infosets" : "one_lane";
}

// Lanes that are runs get a seed each, if the game takes one and keeps its shape.
inline Arrangement ArrangeWorkload(const std::string& game, Spread spread,
                                   const std::vector<Solver>& solvers) {
  static std::map<std::pair<std::string, uint64_t>, SequenceForm> built;
  const bool seeded = FindFamily(ParseBuiltin(game).game)->seeded;
  std::vector<const SequenceForm*> forms;
  for (uint64_t lane = 0; lane < (spread == Spread::kRuns ? CurrentSimdTarget().width : 1);
       ++lane) {
    const auto [at, fresh] = built.try_emplace({game, seeded ? lane : 0});
    if (fresh)
      at->second = Compile(
          BuildBuiltin(seeded ? ParseBuiltin(game, std::array{lane})[0] : ParseBuiltin(game)));
    forms.push_back(lane == 0 || Shape(at->second) == Shape(*forms[0]) ? &at->second : forms[0]);
  }
  return Arrange(forms, spread, ExtrasFor(solvers, {}, forms[0]->players()),
                 {.iterations = UINT64_MAX});
}

}  // namespace nearnash::bench
