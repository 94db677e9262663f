#pragma once

#include <memory>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/grid/plan.h"

namespace nearnash {

struct CompiledGame {
  explicit CompiledGame(Game given) : game(std::move(given)), form(Compile(game)) {}

  Game game;
  SequenceForm form;
};

// The plan's copy, or a new one. Throws if the game is no longer the one that was planned.
std::shared_ptr<const CompiledGame> Compiled(const Plan& plan, size_t instance);

// Splits instances into cohorts that can share a vector of `width` lanes, dearest first.
std::vector<std::vector<size_t>> Cohorts(const Plan& plan, const std::vector<size_t>& instances,
                                         size_t width);

// The estimated time of a trajectory on one instance, in arbitrary units.
double Work(const Plan& plan, size_t instance, const std::vector<size_t>& trajectory);

}  // namespace nearnash
