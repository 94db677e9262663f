#include "engine/grid/scheduler.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <iterator>
#include <mutex>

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
  double work;
};

class Scheduler {
 public:
  Scheduler(const PreparedGrid& prepared, Sink& sink, const SchedulerOptions& options)
      : session_(prepared, sink, options),
        grid_(prepared.grid),
        trajectories_(Trajectories(grid_.solvers)) {}

  // Each thread takes the next task until none is left. TBB then lends it to the passes of any
  // large game that is still running.
  bool Run() {
    const auto threads = static_cast<size_t>(tbb::this_task_arena::max_concurrency());
    std::vector<Task> tasks = ListTasks(threads);
    std::atomic<size_t> next = 0;
    const auto work = [&](size_t /*thread*/) {
      for (size_t t = next++; t < tasks.size() && !session_.halted(); t = next++) {
        const Task task = std::move(tasks[t]);
        session_.Guarded([&] { tbb::this_task_arena::isolate([&] { Do(task); }); });
      }
    };
    tbb::parallel_for(size_t{0}, std::min(threads, tasks.size()), work, tbb::simple_partitioner());
    session_.RethrowFailure();
    session_.Report(0);
    return session_.complete();
  }

 private:
  std::vector<size_t> WantedInstances() const {
    std::vector<size_t> instances;
    for (size_t i = 0; i < grid_.instances.size(); ++i) {
      size_t s = 0;
      while (s < grid_.solvers.size() && !session_.Wanted({i, s})) ++s;
      if (s < grid_.solvers.size()) instances.push_back(i);
    }
    return instances;
  }

  // Cohorts go dearest first, in windows of one for each thread, and a window's tasks dearest
  // first. So few games are in memory at once, threads build different ones, and the last tasks are
  // short.
  std::vector<Task> ListTasks(size_t threads) {
    auto cohorts = Cohorts(session_.prepared, WantedInstances(), CurrentSimdTarget().width);
    std::vector<Task> tasks;
    ptrdiff_t window = 0;
    for (size_t c = 0; c < cohorts.size(); ++c) {
      const auto cohort = std::make_shared<SharedCohort>(
          Cohort{grid_, session_.options.stop, std::move(cohorts[c])});
      const size_t together = grid_.stop_at ? trajectories_.size() : 1;
      for (size_t t = 0; t < trajectories_.size(); t += together) {
        Task task{cohort, std::span(trajectories_).subspan(t, together), 0};
        if (Expect(task)) tasks.push_back(std::move(task));
      }
      if ((cohorts.size() - 1 - c) % threads == 0) {
        std::stable_sort(tasks.begin() + window, tasks.end(),
                         [](const Task& a, const Task& b) { return a.work > b.work; });
        window = std::ssize(tasks);
      }
    }
    return tasks;
  }

  // Adds up the task's work, and returns whether it has any.
  bool Expect(Task& task) {
    size_t pairs = 0;
    for (const Trajectory& trajectory : task.trajectories) {
      for (const size_t i : task.shared->cohort.instances) {
        const size_t own = std::ranges::count_if(trajectory, [&](size_t s) {
          return session_.Wanted({i, s});
        });
        task.work += Work(session_.prepared, i, trajectory) * static_cast<double>(own) /
                     static_cast<double>(trajectory.size());
        pairs += own;
      }
    }
    session_.Expect(task.work, pairs);
    return pairs > 0;
  }

  std::vector<Lanes> Prepare(SharedCohort& shared, const std::vector<Solver>& members) const {
    const std::scoped_lock lock(shared.mutex);
    Cohort& cohort = shared.cohort;
    while (cohort.games.size() < cohort.instances.size()) {
      cohort.games.push_back(session_.prepared.GameOf(cohort.instances[cohort.games.size()]));
    }
    return cohort.games[0]->Prepare(cohort, members);
  }

  void Do(const Task& task) {
    const Cohort& cohort = task.shared->cohort;
    std::vector<std::vector<Solver>> members(task.trajectories.size());
    std::vector<std::unique_ptr<Job>> jobs;
    for (size_t t = 0; t < members.size(); ++t) {
      const Trajectory& trajectory = task.trajectories[t];
      for (const size_t s : trajectory) members[t].push_back(grid_.solvers[s]);
      for (const Lanes& lanes : Prepare(*task.shared, members[t])) {
        std::ranges::move(Job::Open(session_, cohort, lanes, trajectory), std::back_inserter(jobs));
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
      const auto reach = [&](size_t j) {
        session_.Guarded([&] { reached += jobs[j]->Reach(k) ? 1 : 0; });
      };
      if (jobs.size() == 1) {
        reach(0);
      } else {
        tbb::parallel_for(size_t{0}, jobs.size(), reach, tbb::simple_partitioner());
      }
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
};

}  // namespace

bool RunGrid(const PreparedGrid& prepared, Sink& sink, const SchedulerOptions& options) {
  bool complete = false;
  WithThreads(options.threads, [&] { complete = Scheduler(prepared, sink, options).Run(); });
  return complete;
}

}  // namespace nearnash
