#include "engine/grid/job.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/base/cpu_time.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// A saved state is these numbers, and then the method's part.
enum StateField { kIteration, kCpuSeconds, kStateFields };

// Takes the run's next row. Returns whether it has the smallest current gap so far.
bool Note(const Session& session, Job::Run& run, std::span<const double> row) {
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

double ScoreOf(const Session& session, const Job::Run& /*run*/, std::span<const double> row) {
  return session.layout.Of(row, Column::kC1)[0];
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
      Run run = Resume(session, {pair, seat, {lane, member}}, history);

      // A state is of no use if it has passed a checkpoint that the sink lacks.
      const std::span<const double> state = history.state;
      uint64_t iteration = state.size() > kStateFields ? state[kIteration] : 0;
      if (run.ended || iteration > checkpoints[std::min(run.recorded, checkpoints.size() - 1)]) {
        iteration = 0;
      }
      if (iteration > 0 &&
          job_at(iteration, true)
              .method_->Restore(run.index, iteration, state.subspan(kStateFields))) {
        run.cpu_seconds = std::max(run.cpu_seconds, state[kCpuSeconds]);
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
      run.best_score = ScoreOf(session, run, row);
    Note(session, run, row);
  }
  run.best_average = std::move(history.best_average.packed);
  run.cpu_seconds = history.cpu_seconds;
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
  state[kIteration] = static_cast<double>(method_->iteration());
  state[kCpuSeconds] = run.cpu_seconds;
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

// Shares out the time, and reports the iterations, since the last call.
void Job::Account() {
  const double now = ThreadCpuSeconds();
  const double seconds =
      now - std::exchange(accounted_cpu_seconds_, now) + method_->TakeBorrowedSeconds();
  const uint64_t since = std::exchange(accounted_iteration_, method_->iteration());
  const auto running = static_cast<double>(std::ranges::count(runs_, false, &Run::ended));
  for (Run& run : runs_) {
    // The iterations that are run again, for lack of a state, were paid for the first time.
    const bool again = run.recorded > 0 && since < session_.grid.checkpoints[run.recorded - 1];
    if (!again) run.cpu_seconds += seconds / running;
  }
  session_.Report(running * WorkIn(runs_[0], accounted_iteration_ - since));
}

bool Job::Reach(size_t checkpoint) {
  if (std::ranges::all_of(runs_, &Run::ended)) return true;
  if (session_.halted()) return false;
  const auto save_if_due = [&] {
    const std::chrono::duration<double> unsaved = std::chrono::steady_clock::now() - saved_;
    if (unsaved.count() >= session_.options.save_every_seconds) Save();
  };
  const uint64_t iteration = session_.grid.checkpoints[checkpoint];
  accounted_cpu_seconds_ = ThreadCpuSeconds();  // This may be another thread than last time.
  const bool reached = method_->iteration() >= iteration || method_->AdvanceTo(iteration, [&] {
    Account();
    session_.Guarded(save_if_due);
    return session_.halted();
  });
  Account();
  if (!reached) return false;

  for (Run& run : runs_) {
    if (!run.ended && run.recorded == checkpoint) Record(run);
  }
  Account();
  if (Iterates() && checkpoint + 1 < session_.grid.checkpoints.size()) {
    save_if_due();
    return true;
  }
  for (Run& run : runs_) Finish(run);
  method_.reset();
  return true;
}

void Job::Record(Run& run) {
  const size_t index = run.recorded;
  const Checkpoint checkpoint = method_->Read(run.index, session_.layout);
  const double score = ScoreOf(session_, run, checkpoint.row);
  std::span<const double> best_average;
  if (index == 0 || score < run.best_score) {
    run.best_score = score;
    best_average = run.best_average = checkpoint.pack(Iterate::kAverage);
  }
  std::vector<double> best_current;
  if (Note(session_, run, checkpoint.row)) best_current = checkpoint.pack(Iterate::kCurrent);
  session_.sink.OnCheckpoint(
      {run.pair, index, checkpoint.row, CostOf(run), best_average, best_current});
}

void Job::Finish(const std::vector<bool>& seats) {
  for (Run& run : runs_) {
    if (seats[run.seat]) Finish(run);
  }
}

void Job::Finish(Run& run) {
  if (std::exchange(run.ended, true)) return;
  const Score verified = method_->Verify(run.index, run.best_average);
  session_.sink.OnFinish({run.pair, verified, CostOf(run), CurrentSimdTarget().name});
  // A method without iterations has done all of its work, and one that stops early is spared some.
  const double rest = WorkIn(run, session_.grid.iterations() - method_->iteration());
  if (Iterates()) session_.Waive(rest);
  session_.Report(Iterates() ? 0 : rest, 1);
}

}  // namespace nearnash
