#include "engine/grid/job.h"

#include <algorithm>
#include <map>

#include "engine/base/cpu_time.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// A saved state is these numbers, the best average, and then the batch's part.
enum StateField {
  kVersion,
  kIteration,
  kRecorded,
  kBestCheckpoint,
  kBestC1,
  kBestCurrentGap,
  kCpuSeconds,
  kFields
};
// Change it with the meaning of any number in a state: runs then start again instead.
constexpr double kStateVersion = 1;

}  // namespace

Job::Job(Session& session, Cohort& cohort, const Arrangement& arrangement,
         const std::vector<Solver>& members)
    : session_(session),
      cohort_(cohort),
      arrangement_(arrangement),
      batch_(arrangement, members, session.plan.grid.iterations(), session.plan.grid.measures) {}

std::vector<std::unique_ptr<Job>> Job::Open(Session& session, Cohort& cohort,
                                            const Trajectory& trajectory,
                                            const std::vector<bool>& wanted) {
  const Grid& grid = session.plan.grid;
  std::vector<Solver> members;
  for (const size_t s : trajectory) members.push_back(grid.solvers[s]);
  const double work =
      Work(session.plan, cohort.instances()[0], trajectory) / static_cast<double>(members.size());

  std::vector<std::unique_ptr<Job>> jobs;
  // A random start breaks the symmetries.
  for (const Cohort::Vector& vector :
       cohort.Vectors(members[0].start ? Symmetries::kKeep : Symmetries::kMerge)) {
    std::map<double, Job*> by_iteration;
    const auto job_at = [&](double iteration) -> Job& {
      Job*& job = by_iteration[iteration];
      if (job == nullptr)
        job = jobs.emplace_back(std::make_unique<Job>(session, cohort, vector.arrangement, members))
                  .get();
      return *job;
    };
    for (size_t lane = 0; lane < vector.seats.size(); ++lane) {
      for (size_t member = 0; member < members.size(); ++member) {
        const size_t seat = vector.seats[lane];
        const Run fresh{{cohort.instances()[seat], trajectory[member]}, seat, lane, member};
        if (!wanted[fresh.pair.instance * grid.solvers.size() + fresh.pair.solver]) continue;
        const std::vector<double> state = session.sink.Load(fresh.pair);
        Run saved = fresh;
        if (state.size() > kFields && state[kVersion] == kStateVersion &&
            job_at(state[kIteration]).Restore(saved, state)) {
          job_at(state[kIteration]).Adopt(std::move(saved), work);
        } else {
          job_at(0).Adopt(fresh, work);
        }
      }
    }
  }
  return jobs;
}

void Job::Adopt(Run run, double work) {
  runs_.push_back(std::move(run));
  work_per_run_ = work / static_cast<double>(session_.plan.grid.iterations());
  accounted_iteration_ = batch_.iteration();
  session_.Waive(work_per_run_ * static_cast<double>(accounted_iteration_));
}

bool Job::Restore(Run& run, std::span<const double> state) {
  run.recorded = static_cast<size_t>(state[kRecorded]);
  run.best_checkpoint = static_cast<size_t>(state[kBestCheckpoint]);
  run.best_c1 = state[kBestC1];
  run.best_current_gap = state[kBestCurrentGap];
  run.cpu_seconds = state[kCpuSeconds];
  std::span<const double> rest = state.subspan(kFields);
  for (size_t i = 0; run.recorded > 0 && i < FormOf(run).players(); ++i) {
    const size_t size = FormOf(run).sides[i].sequences();
    if (rest.size() < size) return false;
    run.best_average.emplace_back(rest.data(), rest.data() + size);
    rest = rest.subspan(size);
  }
  return batch_.Restore(run.lane, run.member, static_cast<uint64_t>(state[kIteration]), rest);
}

void Job::Save() {
  for (const Run& run : runs_) {
    std::vector<double> state(kFields);
    state[kVersion] = kStateVersion;
    state[kIteration] = static_cast<double>(batch_.iteration());
    state[kRecorded] = static_cast<double>(run.recorded);
    state[kBestCheckpoint] = static_cast<double>(run.best_checkpoint);
    state[kBestC1] = run.best_c1;
    state[kBestCurrentGap] = run.best_current_gap;
    state[kCpuSeconds] = run.cpu_seconds;
    for (const auto& strategy : run.best_average)
      state.insert(state.end(), strategy.begin(), strategy.end());
    batch_.Save(run.lane, run.member, state);
    session_.sink.Save(run.pair, std::move(state));
  }
  saved_ = std::chrono::steady_clock::now();
}

// Shares out the time, and reports the iterations, since the last call.
void Job::Account() {
  const double now = ThreadCpuSeconds();
  const double seconds =
      now - std::exchange(accounted_cpu_seconds_, now) + batch_.TakeBorrowedSeconds();
  const auto count = static_cast<double>(runs_.size());
  for (Run& run : runs_) run.cpu_seconds += seconds / count;
  const uint64_t iterations =
      batch_.iteration() - std::exchange(accounted_iteration_, batch_.iteration());
  session_.Report(work_per_run_ * count * static_cast<double>(iterations));
}

bool Job::Reach(size_t checkpoint) {
  if (std::ranges::all_of(runs_, [&](const Run& run) { return run.recorded > checkpoint; }))
    return true;
  const auto save_if_due = [&] {
    const std::chrono::duration<double> unsaved = std::chrono::steady_clock::now() - saved_;
    if (unsaved.count() >= session_.options.save_every_seconds) Save();
  };
  if (session_.halted()) return false;
  accounted_cpu_seconds_ = ThreadCpuSeconds();  // This may be another thread than last time.
  const bool reached = batch_.AdvanceTo(session_.plan.grid.checkpoints[checkpoint], [&] {
    Account();
    save_if_due();
    return session_.halted();
  });
  Account();
  if (!reached) return false;

  std::vector<double> row(session_.layout.size());
  for (Run& run : runs_) {
    if (run.recorded == checkpoint) Record(run, row);
  }
  Account();
  if (checkpoint + 1 < session_.plan.grid.checkpoints.size()) save_if_due();
  return true;
}

void Job::Record(Run& run, std::vector<double>& row) {
  RunMeans means = batch_.Read(run.lane, run.member);
  Certify(FormOf(run), means, session_.layout, row);
  const auto improves = [&](Column column, double& best) {
    if (!session_.layout.Has(column)) return false;
    const double value = session_.layout.Of(row, column)[0];
    const bool better = run.recorded == 0 || value < best;
    if (better) best = value;
    return better;
  };
  const auto pack = [&](const Profile& profile) {
    const Game& game = cohort_.game(run.seat);
    return Pack(game, Expand(game, FormOf(run), profile));
  };
  std::vector<double> best_average;
  std::vector<double> best_current;
  if (improves(Column::kC1, run.best_c1)) {
    run.best_checkpoint = run.recorded;
    run.best_average = std::move(means.average);
    best_average = pack(run.best_average);
  }
  if (improves(Column::kCurrentGap, run.best_current_gap)) best_current = pack(means.current);
  session_.sink.OnCheckpoint(
      {run.pair, run.recorded, row, CostOf(run), best_average, best_current});
  ++run.recorded;
}

void Job::Finish(const std::vector<bool>& seats) {
  const auto ends = [&](const Run& run) { return seats[run.seat]; };
  for (const Run& run : runs_) {
    if (!ends(run)) continue;
    const Game& game = cohort_.game(run.seat);
    const Score verified = ScoreProfile(game, Expand(game, FormOf(run), run.best_average));
    session_.sink.OnFinish(
        {run.pair, run.recorded, verified, CostOf(run), CurrentSimdTarget().name});
    session_.Waive(work_per_run_ *
                   static_cast<double>(session_.plan.grid.iterations() - batch_.iteration()));
    session_.Report(0, 1);
  }
  std::erase_if(runs_, ends);
}

}  // namespace nearnash
