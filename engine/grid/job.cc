#include "engine/grid/job.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/base/cpu_time.h"
#include "engine/grid/selection_score.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

void Charge(Cost& cost, double iterating_seconds) {
  cost.cpu_seconds += iterating_seconds;
  cost.iterating_seconds += iterating_seconds;
}

// Takes the run's next row. Returns whether it has the smallest current gap so far.
bool TakeRow(const Session& session, Job::Run& run, std::span<const double> row) {
  const std::optional<double>& stop_at = session.grid.stop_at;
  if (stop_at && !run.stops_at && session.layout.Of(row, Column::kC1)[0] <= *stop_at) {
    run.stops_at = run.recorded;
  }
  const bool first = run.recorded++ == 0;
  const auto gap = session.layout.Of(row, Column::kCurrentGap);
  if (gap.empty() || !(first ? !std::isnan(gap[0]) : gap[0] < run.best_current_gap)) return false;
  run.best_current_gap = gap[0];
  return true;
}

}  // namespace

std::vector<std::unique_ptr<Job>> Job::Open(Session& session, const Cohort& cohort,
                                            const Lanes& lanes, const Trajectory& trajectory) {
  std::vector<std::unique_ptr<Job>> jobs;
  std::map<uint64_t, Job*> by_iteration;
  const auto job_at = [&](uint64_t iteration, bool needs_method) -> Job& {
    Job*& job = by_iteration[iteration];
    if (job == nullptr) job = jobs.emplace_back(std::make_unique<Job>(session, trajectory)).get();
    if (needs_method && !job->method_) job->method_ = lanes.start();
    return *job;
  };
  const std::vector<uint64_t>& checkpoints = session.grid.checkpoints;
  for (size_t lane = 0; lane < lanes.seats.size(); ++lane) {
    for (size_t member = 0; member < trajectory.size(); ++member) {
      const size_t seat = lanes.seats[lane];
      const Pair pair{cohort.instances[seat], trajectory[member]};
      if (!session.Wanted(pair)) continue;
      RunHistory history = session.sink.Load(pair);
      Run run = Resume(session, {pair, seat, {lane, member}, session.prepared.facts[pair.instance]},
                       history);

      // A state is of no use if it has passed a checkpoint that the sink lacks.
      const std::span<const double> state = history.state;
      uint64_t iteration = state.size() > kStateFields ? state[kStateIteration] : 0;
      if (run.ended || iteration > checkpoints[std::min(run.recorded, checkpoints.size() - 1)]) {
        iteration = 0;
      }
      if (iteration > 0 &&
          job_at(iteration, true)
              .method_->Restore(run.index, iteration, state.subspan(kStateFields))) {
        Charge(run.cost, std::max(state[kStateSeconds] - run.cost.iterating_seconds, 0.0));
      } else {
        iteration = 0;
      }
      Job& job = job_at(iteration, !run.ended);
      job.Adopt(std::move(run));
    }
  }
  return jobs;
}

Job::Run Job::Resume(const Session& session, Run run, RunHistory& history) {
  const size_t width = session.layout.size();
  while (run.recorded * width < history.rows.size()) {
    const auto row = std::span(history.rows).subspan(run.recorded * width, width);
    if (run.recorded == history.best_average.checkpoint)
      run.best_score = SelectionScore(run.facts, session.layout, row);
    TakeRow(session, run, row);
  }
  run.best_average = std::move(history.best_average.packed);
  run.cost = history.cost;
  run.ended = history.finished;
  return run;
}

void Job::Adopt(Run run) {
  if (run.ended) {
    session_.Waive(WorkIn(run, session_.grid.iterations()));
    session_.Report(0, 1);
  } else {
    accounted_iteration_ = method_->iteration();
    session_.Waive(WorkIn(run, accounted_iteration_));
  }
  runs_.push_back(std::move(run));
}

double Job::WorkIn(const Run& run, uint64_t iterations) const {
  const double share =
      static_cast<double>(iterations) / static_cast<double>(session_.grid.iterations());
  return share * Work(session_.prepared, run.pair.instance, members_) /
         static_cast<double>(members_.size());
}

std::vector<double> Job::StateOf(const Run& run) const {
  std::vector<double> state(kStateFields);
  state[kStateIteration] = static_cast<double>(method_->iteration());
  state[kStateSeconds] = run.cost.iterating_seconds;
  method_->Save(run.index, state);
  if (state.size() == kStateFields) state.clear();
  return state;
}

void Job::Save() {
  for (const Run& run : runs_) {
    if (run.ended) continue;
    std::vector<double> state = StateOf(run);
    if (!state.empty()) session_.sink.Save(run.pair, std::move(state));
  }
  saved_ = std::chrono::steady_clock::now();
}

void Job::SaveIfDue() {
  const std::chrono::duration<double> unsaved = std::chrono::steady_clock::now() - saved_;
  if (unsaved.count() >= session_.options.save_every_seconds) Save();
}

// The CPU time since the last call.
double Job::TakeSeconds() {
  const double now = ThreadCpuSeconds();
  return now - std::exchange(accounted_cpu_seconds_, now) + method_->TakeBorrowedSeconds();
}

// Shares out the time, and reports the iterations, since the last call.
void Job::Account() {
  double running = 0;
  double lanes = 0;
  size_t last_lane = SIZE_MAX;
  for (const Run& run : runs_) {
    if (run.ended) continue;
    ++running;
    if (std::exchange(last_lane, run.index.lane) != run.index.lane) ++lanes;
  }
  const Solver& solver = session_.grid.solvers[members_[0]];
  const double seconds = TakeSeconds() / lanes * ShareAlone(solver, members_.size());
  const uint64_t since = std::exchange(accounted_iteration_, method_->iteration());
  for (Run& run : runs_) {
    // The iterations that are run again, for lack of a state, were paid for the first time.
    const bool again = run.recorded > 0 && since < session_.grid.checkpoints[run.recorded - 1];
    if (!again) Charge(run.cost, seconds);
    run.cost.gradients = method_->gradients();
  }
  session_.Report(running * WorkIn(runs_[0], accounted_iteration_ - since));
}

bool Job::Advance(uint64_t iteration) {
  accounted_cpu_seconds_ = ThreadCpuSeconds();  // This may be another thread than last time.
  const auto poll = [&] {
    // Neither the sink's failure nor the caller's is the method's.
    session_.Guarded([&] {
      Account();
      SaveIfDue();
    });
    return session_.halted();
  };
  bool reached = true;
  try {
    if (method_->iteration() < iteration) reached = method_->AdvanceTo(iteration, poll);
  } catch (const std::exception& error) {
    for (Run& run : runs_) Fail(run, error);
    return true;
  }
  Account();
  return reached;
}

bool Job::Reach(size_t checkpoint) {
  if (std::ranges::all_of(runs_, &Run::ended)) return true;
  if (session_.halted() || !Advance(session_.grid.checkpoints[checkpoint])) return false;

  std::vector<Run*> due;
  for (Run& run : runs_) {
    if (!run.ended && run.recorded == checkpoint) due.push_back(&run);
  }
  for (Run* run : due) Record(*run);
  const double seconds = TakeSeconds();
  for (Run* run : due) run->cost.cpu_seconds += seconds / static_cast<double>(due.size());

  if (Iterates() && checkpoint + 1 < session_.grid.checkpoints.size()) {
    SaveIfDue();
    return true;
  }
  for (Run& run : runs_) Finish(run);
  method_.reset();
  return true;
}

void Job::Record(Run& run) {
  const size_t index = run.recorded;
  Checkpoint checkpoint;
  std::span<const double> best_average;
  std::vector<double> best_current;
  try {
    checkpoint = method_->Read(run.index, session_.layout);
    const double score = SelectionScore(run.facts, session_.layout, checkpoint.row);
    if (index == 0 || score < run.best_score) {
      run.best_score = score;
      best_average = run.best_average = checkpoint.pack(Iterate::kAverage);
    }
    if (TakeRow(session_, run, checkpoint.row)) best_current = checkpoint.pack(Iterate::kCurrent);
  } catch (const std::exception& error) {
    return Fail(run, error);
  }
  session_.sink.OnCheckpoint(
      {run.pair, index, checkpoint.row, run.cost, best_average, best_current});
}

void Job::Fail(Run& run, const std::exception& error) {
  if (std::exchange(run.ended, true)) return;
  session_.sink.OnFailure(run.pair, CauseOf(error));
  session_.Waive(WorkIn(run, session_.grid.iterations() - method_->iteration()));
}

void Job::Finish(const std::vector<bool>& seats) {
  for (Run& run : runs_) {
    if (seats[run.seat]) Finish(run);
  }
}

void Job::Finish(Run& run) {
  if (run.ended) return;
  Score verified;
  std::vector<double> state;
  try {
    verified = method_->Verify(run.index, run.best_average);
    if (session_.prepared.state_sizes[session_.grid.index(run.pair)] > 0) state = StateOf(run);
  } catch (const std::exception& error) {
    return Fail(run, error);
  }
  run.ended = true;
  session_.sink.OnFinish({run.pair, verified, run.cost, CurrentSimdTarget().name, state});
  // A method without iterations has done all of its work, and one that stops early is spared some.
  const double rest = WorkIn(run, session_.grid.iterations() - method_->iteration());
  if (Iterates()) session_.Waive(rest);
  session_.Report(Iterates() ? 0 : rest, 1);
}

}  // namespace nearnash
