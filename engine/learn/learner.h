#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/learn/measures.h"
#include "engine/learn/solver.h"

namespace nearnash {

// Several solvers learning side by side on one game, for callers that decide as they go. It uses
// the threads of the calling TBB arena.
class Learners {
 public:
  // `form` must outlive this. `start`, by the form's sequences, replaces the uniform start.
  Learners(const SequenceForm& form, std::vector<Solver> solvers, uint64_t horizon,
           const Measures& measures = {}, const Profile& start = {});
  ~Learners();

  // Brings every solver to that many iterations, unless `stop`, which is polled from any thread
  // every few milliseconds, returns true first. Returns whether they all got there.
  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop = {});
  // It, and any solver that shares its iterates, advances no more.
  void Retire(size_t solver);

  struct Reading {
    std::vector<double> row;  // As RowLayout(measures, players).
    Profile average;          // By the form's sequences.
    Profile current;          // Only if its gap is measured.
  };
  // Safe to call for different solvers at once.
  Reading Read(size_t solver) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nearnash
