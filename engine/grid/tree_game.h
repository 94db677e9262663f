// A game with a term for each terminal, as a grid sees it, and the methods that run on one.
#pragma once

#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/grid/grid_game.h"

namespace nearnash {

struct TreeGame : GridGame {
  explicit TreeGame(Game given) : game(std::move(given)), form(Compile(game)) {}

  static const TreeGame& At(const Cohort& cohort, size_t seat) {
    return dynamic_cast<const TreeGame&>(*cohort.games[seat]);
  }

  InstanceFacts Facts(const Grid& grid) const override;
  std::vector<Lanes> Prepare(Cohort& cohort, const std::vector<Solver>& members) const override;

  Game game;
  SequenceForm form;
};

// Each method has a file that defines one of these, and a line in tree_game.cc.
struct TreeMethod {
  std::vector<Lanes> (*prepare)(Cohort& cohort, const std::vector<Solver>& members);
};

}  // namespace nearnash
