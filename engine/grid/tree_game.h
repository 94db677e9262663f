// A game with a term for each terminal, as a grid sees it, and the methods that run on one.
#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/grid/grid_game.h"
#include "engine/learn/certificates.h"

namespace nearnash {

class TreeGame : public GridGame {
 public:
  // `stakes` may be left for Facts to find.
  explicit TreeGame(Game given, std::vector<double> stakes = {})
      : game(std::move(given)), stakes_(std::move(stakes)) {}

  static const TreeGame& At(const Cohort& cohort, size_t seat) {
    return dynamic_cast<const TreeGame&>(*cohort.games[seat]);
  }

  InstanceFacts Facts(const Grid& grid) const override;
  size_t StateSize(const Solver& solver, const Measures& measures) const override;
  std::vector<Lanes> Prepare(Cohort& cohort, const std::vector<Solver>& members) const override;

  // The form that a solver learns on. A random start or sampling breaks the symmetries.
  const SequenceForm& FormFor(const Solver& solver) const;

  Game game;

 private:
  // Compiled when it is first asked for.
  const SequenceForm& Form(Symmetries symmetries) const;

  std::vector<double> stakes_;
  mutable std::array<std::once_flag, 2> compiled_;  // By Symmetries.
  mutable std::array<SequenceForm, 2> forms_;
};

// For a method that keeps the certificates' sums.
Checkpoint CheckpointOf(const Game& game, const SequenceForm& form, RunMeans means,
                        const RowLayout& layout);

// Each method has a file that defines one of these, and a line in tree_game.cc.
struct TreeMethod {
  std::vector<Lanes> (*prepare)(Cohort& cohort, const std::vector<Solver>& members);
  // As GridGame::StateSize; null for 0.
  size_t (*state_size)(const TreeGame& tree, const Solver& solver,
                       const Measures& measures) = nullptr;
};

}  // namespace nearnash
