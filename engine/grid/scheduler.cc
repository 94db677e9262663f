#include "engine/grid/scheduler.h"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <mutex>

#include "engine/base/memory.h"
#include "engine/base/threads.h"
#include "engine/grid/job.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// Its games are built when the first task needs them.
struct SharedCohort {
  explicit SharedCohort(Cohort seats) : cohort(std::move(seats)) {}

  Cohort cohort;
  std::mutex mutex;
};

// One trajectory on a cohort or, under stop_at, all of them. The cohort's games are freed with its
// last task.
struct Task {
  std::shared_ptr<SharedCohort> shared;
  std::span<const Trajectory> trajectories;
  double work = 0;
  uint64_t memory = 0;
  size_t pairs = 0;
};

class Scheduler {
 public:
  Scheduler(const PreparedGrid& prepared, Sink& sink, const SchedulerOptions& options)
      : session_(prepared, sink, options),
        grid_(prepared.grid),
        trajectories_(Trajectories(grid_.solvers)) {}

  // Tasks start in order, as threads and memory come free. TBB lends a thread that has none to the
  // passes of any large game that is still running.
  bool Run() {
    instances_ = InstancesWith(grid_, [&](Pair pair) { return session_.Wanted(pair); });
    cohorts_ = Cohorts(session_.prepared, instances_, CurrentSimdTarget().width);
    for (const std::span<const size_t> cohort : cohorts_) {
      const Task whole = Measure(cohort, trajectories_);
      session_.Expect(whole.work, whole.pairs);
      work_ += whole.work;
    }
    StartTasks();
    group_.wait();
    session_.RethrowFailure();
    session_.Report(0);
    return session_.complete();
  }

 private:
  void StartTasks() {
    const std::scoped_lock lock(mutex_);
    while (free_threads_ > 0 && !session_.halted()) {
      if (tasks_.empty()) ListWindow();
      if (tasks_.empty()) return;
      if (memory_in_use_ > 0 && memory_in_use_ + tasks_.front().memory > memory_) return;
      --free_threads_;
      memory_in_use_ += tasks_.front().memory;
      waiting_.Add(1);
      group_.run(
          [this, task = std::make_unique<Task>(std::move(tasks_.front()))] { RunTask(*task); });
      tasks_.pop_front();
    }
  }

  void RunTask(Task& task) {
    waiting_.Start();
    session_.Guarded([&] { tbb::this_task_arena::isolate([&] { Do(task); }); });
    task.shared.reset();
    {
      const std::scoped_lock lock(mutex_);
      ++free_threads_;
      memory_in_use_ -= task.memory;
    }
    session_.Guarded([&] { StartTasks(); });
  }

  // Cohorts go dearest first, in windows of one for each thread, and a window's tasks dearest
  // first. So few games are in memory at once, threads build different ones, and the last tasks are
  // short.
  void ListWindow() {
    const size_t together = grid_.stop_at ? trajectories_.size() : 1;
    while (next_cohort_ < cohorts_.size()) {
      const std::span<const size_t> instances = cohorts_[next_cohort_++];
      const auto shared = std::make_shared<SharedCohort>(
          Cohort{grid_, session_.options.stop, {instances.begin(), instances.end()}});
      double dearest = 0;
      for (size_t t = 0; t < trajectories_.size(); t += together) {
        Task task = Measure(instances, std::span(trajectories_).subspan(t, together));
        task.shared = shared;
        dearest = std::max(dearest, task.work / static_cast<double>(together));
        if (task.pairs > 0) tasks_.push_back(std::move(task));
      }
      if (work_ > 0) shared->cohort.share = dearest / work_;
      if ((cohorts_.size() - next_cohort_) % threads_ == 0) break;
    }
    std::ranges::stable_sort(tasks_, std::greater(), &Task::work);
  }

  // A task without its games.
  Task Measure(std::span<const size_t> instances, std::span<const Trajectory> trajectories) const {
    Task task{.trajectories = trajectories};
    for (const Trajectory& trajectory : trajectories) {
      for (const size_t i : instances) {
        const size_t own = std::ranges::count_if(trajectory, [&](size_t s) {
          return session_.Wanted({i, s});
        });
        task.work += Work(session_.prepared, i, trajectory) * static_cast<double>(own) /
                     static_cast<double>(trajectory.size());
        if (own > 0) task.memory += session_.prepared.facts.shared(i).memory;
        task.pairs += own;
      }
    }
    return task;
  }

  std::vector<Lanes> Prepare(SharedCohort& shared, const std::vector<Solver>& members) const {
    const std::scoped_lock lock(shared.mutex);
    Cohort& cohort = shared.cohort;
    while (cohort.games.size() < cohort.instances.size()) {
      cohort.games.push_back(session_.prepared.GameOf(cohort.instances[cohort.games.size()]));
    }
    return cohort.games[0]->Prepare(cohort, members);
  }

  void Fail(const Cohort& cohort, const Trajectory& trajectory, const std::string& cause) {
    for (const size_t i : cohort.instances) {
      for (const size_t s : trajectory) {
        if (session_.Wanted({i, s})) session_.sink.OnFailure({i, s}, cause);
      }
    }
  }

  void Do(const Task& task) {
    const Cohort& cohort = task.shared->cohort;
    std::vector<std::vector<Solver>> members(task.trajectories.size());
    std::vector<std::unique_ptr<Job>> jobs;
    for (size_t t = 0; t < members.size(); ++t) {
      const Trajectory& trajectory = task.trajectories[t];
      // Past a control group's limit nothing is thrown: the whole process is killed.
      if (task.memory > memory_) {
        Fail(cohort, trajectory, NoRoom(task.memory, memory_));
        continue;
      }
      for (const size_t s : trajectory) members[t].push_back(grid_.solvers[s]);
      try {
        std::vector<std::unique_ptr<Job>> opened;
        for (const Lanes& lanes : Prepare(*task.shared, members[t])) {
          std::ranges::move(Job::Open(session_, cohort, lanes, trajectory),
                            std::back_inserter(opened));
        }
        std::ranges::move(opened, std::back_inserter(jobs));
      } catch (const std::bad_alloc& error) {
        Fail(cohort, trajectory, CauseOf(error));
      }
    }
    if (!March(jobs, cohort.instances.size()) && !session_.failed()) {
      for (const auto& job : jobs) job->Save();
    }
  }

  // The jobs pass each checkpoint together, so where an instance stops does not depend on timing.
  bool March(const std::vector<std::unique_ptr<Job>>& jobs, size_t seats) {
    std::vector<bool> stopped(seats, false);
    for (size_t k = 0; k < grid_.checkpoints.size(); ++k) {
      std::atomic<size_t> reached = 0;
      InParallel(jobs.size(), jobs.size() > 1, [&](size_t j) {
        session_.Guarded([&] { reached += jobs[j]->Reach(k) ? 1 : 0; });
      });
      if (reached < jobs.size()) return false;

      bool running = false;
      for (const auto& job : jobs) {
        for (const Job::Run& run : job->runs()) {
          if (run.stops_at == k) stopped[run.seat] = true;
          running = running || !run.ended;
        }
      }
      if (!running) break;
      for (const auto& job : jobs) job->Finish(stopped);
    }
    return true;
  }

  Session session_;
  const Grid& grid_;
  std::vector<Trajectory> trajectories_;
  uint64_t memory_ = session_.options.memory.value_or(AvailableMemory());
  size_t threads_ = Threads();
  std::vector<size_t> instances_;
  std::vector<std::span<const size_t>> cohorts_;  // Of instances_.
  double work_ = 0;

  WaitingTasks waiting_;
  tbb::task_group group_;
  std::mutex mutex_;
  std::deque<Task> tasks_;  // What is left of one window.
  size_t next_cohort_ = 0;
  size_t free_threads_ = threads_;
  uint64_t memory_in_use_ = 0;
};

}  // namespace

bool RunGrid(const PreparedGrid& prepared, Sink& sink, const SchedulerOptions& options) {
  bool complete = false;
  WithThreads(options.threads, [&] { complete = Scheduler(prepared, sink, options).Run(); });
  return complete;
}

}  // namespace nearnash
