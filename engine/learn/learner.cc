#include "engine/learn/learner.h"

#include <algorithm>
#include <atomic>
#include <deque>

#include "engine/base/threads.h"
#include "engine/learn/batch.h"
#include "engine/learn/trajectory.h"

namespace nearnash {
namespace {

// Of the threads, for each trajectory once one has retired, as the worse of a pair soon does.
double ShareOfEach(const std::vector<Solver>& solvers) {
  return 1 / std::max(static_cast<double>(Trajectories(solvers).size()) - 1, 1.0);
}

}  // namespace

struct Learners::State {
  Arrangement arrangement;
  RowLayout layout;
  std::deque<Batch> batches;
  std::vector<std::pair<size_t, size_t>> places;  // By solver: its batch, and its member there.
  std::vector<bool> retired;                      // By batch.
};

Learners::Learners(const SequenceForm& form, std::vector<Solver> solvers, uint64_t horizon,
                   const Measures& measures, const Profile& start)
    : state_(
          new State{Arrange({&form}, SpreadAlone(form),
                            ExtrasFor(solvers, measures, form.players()), {ShareOfEach(solvers)}),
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
  std::vector<Batch*> running;
  for (size_t b = 0; b < state_->batches.size(); ++b) {
    if (!state_->retired[b]) running.push_back(&state_->batches[b]);
  }
  ParallelFor(running.size(), [&](size_t k) {
    if (arrived && !running[k]->AdvanceTo(iteration, stop)) arrived = false;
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
