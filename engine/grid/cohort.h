#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/grid/compiled_game.h"
#include "engine/learn/arrangement.h"

namespace nearnash {

// Instances that run side by side. Their games are built when the first trajectory needs them, and
// shared by the rest. Safe on many threads.
class Cohort {
 public:
  struct Vector {
    Arrangement arrangement;
    std::vector<size_t> seats;  // By lane: the instance's place in the cohort.
  };

  Cohort(const Plan& plan, std::vector<size_t> instances)
      : plan_(plan), instances_(std::move(instances)) {}

  const std::vector<size_t>& instances() const { return instances_; }
  const Game& game(size_t seat);
  // One vector, unless the instances' shapes differ once their symmetries are kept.
  const std::vector<Vector>& Vectors(Symmetries symmetries);

 private:
  void Load();

  const Plan& plan_;
  std::vector<size_t> instances_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const CompiledGame>> games_;
  std::vector<SequenceForm> unmerged_;
  std::array<std::vector<Vector>, 2> vectors_;  // By Symmetries.
};

}  // namespace nearnash
