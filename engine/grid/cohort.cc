#include "engine/grid/cohort.h"

#include <map>

#include "engine/learn/trajectory.h"

namespace nearnash {

void Cohort::Load() {
  while (games_.size() < instances_.size())
    games_.push_back(Compiled(plan_, instances_[games_.size()]));
}

const Game& Cohort::game(size_t seat) {
  const std::lock_guard lock(mutex_);
  Load();
  return games_[seat]->game;
}

const std::vector<Cohort::Vector>& Cohort::Vectors(Symmetries symmetries) {
  const std::lock_guard lock(mutex_);
  std::vector<Vector>& vectors = vectors_[static_cast<size_t>(symmetries)];
  if (!vectors.empty()) return vectors;
  Load();
  const bool merged = symmetries == Symmetries::kMerge;
  while (!merged && unmerged_.size() < games_.size()) {
    unmerged_.push_back(Compile(games_[unmerged_.size()]->game, symmetries));
  }
  const auto form = [&](size_t seat) { return merged ? &games_[seat]->form : &unmerged_[seat]; };
  std::map<uint64_t, std::vector<size_t>> by_shape;
  for (size_t seat = 0; seat < games_.size(); ++seat) {
    by_shape[merged ? plan_.facts[instances_[seat]].shape : Shape(unmerged_[seat])].push_back(seat);
  }

  const Extras extras = ExtrasFor(plan_.grid.solvers, plan_.grid.measures, form(0)->players());
  std::vector<Vector> arranged;
  for (const auto& [shape, seats] : by_shape) {
    std::vector<const SequenceForm*> forms;
    for (const size_t seat : seats) forms.push_back(form(seat));
    const Spread spread = forms.size() > 1 ? Spread::kRuns : SpreadAlone(*forms[0]);
    arranged.push_back({Arrange(std::move(forms), spread, extras), seats});
  }
  return vectors = std::move(arranged);
}

}  // namespace nearnash
