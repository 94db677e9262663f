#include "engine/learn/learner.h"

#include <tbb/parallel_for.h>

#include <atomic>
#include <deque>

#include "engine/learn/batch.h"
#include "engine/learn/trajectory.h"

namespace nearnash {

struct Learners::State {
  Arrangement arrangement;
  RowLayout layout;
  std::deque<Batch> batches;
  std::vector<std::pair<size_t, size_t>> places;  // By solver: its batch, and its member there.
  std::vector<bool> retired;                      // By batch.
};

Learners::Learners(const SequenceForm& form, std::vector<Solver> solvers, uint64_t horizon,
                   const Measures& measures, const Profile& start)
    : state_(new State{
          Arrange({&form}, SpreadAlone(form), ExtrasFor(solvers, measures, form.players())),
          RowLayout(measures, form.players())}) {
  state_->places.resize(solvers.size());
  for (const Trajectory& trajectory : Trajectories(solvers)) {
    std::vector<Solver> members;
    for (const size_t s : trajectory) {
      state_->places[s] = {state_->batches.size(), members.size()};
      members.push_back(std::move(solvers[s]));
    }
    state_->batches.emplace_back(state_->arrangement, members, horizon, measures, start);
    state_->batches.back().ShareAuditorOf(state_->batches.front());
  }
  state_->retired.resize(state_->batches.size());
}

Learners::~Learners() = default;

bool Learners::AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) {
  std::atomic<bool> arrived = true;
  tbb::parallel_for(size_t{0}, state_->batches.size(), [&](size_t b) {
    if (arrived && !state_->retired[b] && !state_->batches[b].AdvanceTo(iteration, stop))
      arrived = false;
  });
  return arrived;
}

void Learners::Retire(size_t solver) { state_->retired[state_->places[solver].first] = true; }

Learners::Reading Learners::Read(size_t solver) const {
  const auto [batch, member] = state_->places[solver];
  RunMeans means = state_->batches[batch].Read(0, member);
  std::vector<double> row(state_->layout.size());
  Certify(*state_->arrangement.forms[0], means, state_->layout, row);
  return {std::move(row), std::move(means.average), std::move(means.current)};
}

}  // namespace nearnash
