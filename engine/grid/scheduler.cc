#include "engine/grid/scheduler.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <iterator>

#include "engine/base/threads.h"
#include "engine/grid/job.h"
#include "engine/grid/path_job.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// One trajectory on a cohort or, under stop_at, all of them. The cohort's games are freed with its
// last task.
struct Task {
  std::shared_ptr<Cohort> cohort;
  std::span<const Trajectory> trajectories;
  double work;
};

class Scheduler {
 public:
  Scheduler(const Plan& plan, Sink& sink, const SchedulerOptions& options)
      : session_(plan, sink, options),
        grid_(plan.grid),
        trajectories_(Trajectories(grid_.solvers)),
        wanted_(options.wanted) {
    wanted_.resize(plan.pairs(), options.wanted.empty());
  }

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
  bool Wanted(size_t instance, size_t solver) const {
    return wanted_[instance * grid_.solvers.size() + solver];
  }

  std::vector<size_t> WantedInstances() {
    std::vector<size_t> instances;
    const auto solvers = static_cast<ptrdiff_t>(grid_.solvers.size());
    for (size_t i = 0; i < grid_.instances.size(); ++i) {
      const auto own = wanted_.begin() + static_cast<ptrdiff_t>(i) * solvers;
      if (std::find(own, own + solvers, true) == own + solvers) continue;
      instances.push_back(i);
      if (grid_.stop_at) std::fill_n(own, solvers, true);
    }
    return instances;
  }

  // Cohorts go dearest first, in windows of one for each thread, and a window's tasks dearest
  // first. So few games are in memory at once, threads build different ones, and the last tasks are
  // short.
  std::vector<Task> ListTasks(size_t threads) {
    auto cohorts = Cohorts(session_.plan, WantedInstances(), CurrentSimdTarget().width);
    std::vector<Task> tasks;
    ptrdiff_t window = 0;
    for (size_t c = 0; c < cohorts.size(); ++c) {
      const auto cohort = std::make_shared<Cohort>(session_.plan, std::move(cohorts[c]));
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
      for (const size_t i : task.cohort->instances()) {
        const size_t own =
            std::ranges::count_if(trajectory, [&](size_t s) { return Wanted(i, s); });
        task.work += Work(session_.plan, i, trajectory) * static_cast<double>(own) /
                     static_cast<double>(trajectory.size());
        pairs += own;
      }
    }
    session_.Expect(task.work, pairs);
    return pairs > 0;
  }

  bool Stops(double bound) const { return grid_.stop_at && bound <= *grid_.stop_at; }

  void Do(const Task& task) {
    Cohort& cohort = *task.cohort;
    std::vector<bool> ended(cohort.instances().size(), false);
    std::vector<std::unique_ptr<Job>> jobs;
    for (const Trajectory& trajectory : task.trajectories) {
      if (!grid_.solvers[trajectory[0]].path) {
        std::ranges::move(Job::Open(session_, cohort, trajectory, wanted_),
                          std::back_inserter(jobs));
        continue;
      }
      for (size_t seat = 0; seat < ended.size(); ++seat) {
        const Pair pair{cohort.instances()[seat], trajectory[0]};
        if (!Wanted(pair.instance, pair.solver)) continue;
        const std::optional<double> gap = RunPath(session_, pair, cohort.game(seat));
        if (!gap) return;
        ended[seat] = Stops(*gap);
      }
    }
    if (!March(jobs, ended) && !session_.failed()) {
      for (const auto& job : jobs) job->Save();
    }
  }

  // The jobs pass each checkpoint together, so where an instance stops does not depend on timing.
  bool March(std::vector<std::unique_ptr<Job>>& jobs, std::vector<bool>& ended) {
    for (size_t k = 0; k < grid_.checkpoints.size() && !jobs.empty(); ++k) {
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

      if (k + 1 == grid_.checkpoints.size()) ended.assign(ended.size(), true);
      for (const auto& job : jobs) {
        for (const Job::Run& run : job->runs()) {
          if (run.best_checkpoint <= k && Stops(run.best_c1)) ended[run.seat] = true;
        }
      }
      for (const auto& job : jobs) job->Finish(ended);
      std::erase_if(jobs, [](const auto& job) { return job->runs().empty(); });
    }
    return true;
  }

  Session session_;
  const Grid& grid_;
  std::vector<Trajectory> trajectories_;
  std::vector<bool> wanted_;
};

}  // namespace

bool RunGrid(const Plan& plan, Sink& sink, const SchedulerOptions& options) {
  bool complete = false;
  WithThreads(options.threads, [&] { complete = Scheduler(plan, sink, options).Run(); });
  return complete;
}

}  // namespace nearnash
