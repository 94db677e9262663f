#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "engine/grid/cohort.h"
#include "engine/grid/session.h"
#include "engine/learn/batch.h"
#include "engine/learn/trajectory.h"

namespace nearnash {

// A batch, and the pairs for which it reports to the sink.
class Job {
 public:
  struct Run {
    Pair pair;
    size_t seat;  // In the cohort.
    size_t lane;
    size_t member;
    size_t recorded = 0;  // Checkpoints.
    size_t best_checkpoint = 0;
    double best_c1 = 0;
    double best_current_gap = 0;
    double cpu_seconds = 0;
    Profile best_average;  // By the form's sequences.
  };

  // The jobs that take the trajectory's wanted pairs on from their saved states: one job, unless
  // the states are from different iterations.
  static std::vector<std::unique_ptr<Job>> Open(Session& session, Cohort& cohort,
                                                const Trajectory& trajectory,
                                                const std::vector<bool>& wanted);

  Job(Session& session, Cohort& cohort, const Arrangement& arrangement,
      const std::vector<Solver>& members);

  const std::vector<Run>& runs() const { return runs_; }

  // Records the checkpoint, unless that is done already. Returns false if the session halted first.
  bool Reach(size_t checkpoint);
  // Verifies and reports the runs in those seats, and goes on without them.
  void Finish(const std::vector<bool>& seats);
  void Save();

 private:
  void Adopt(Run run, double work);
  bool Restore(Run& run, std::span<const double> state);
  void Record(Run& run, std::vector<double>& row);
  void Account();
  Cost CostOf(const Run& run) const { return {run.cpu_seconds, batch_.gradients()}; }
  const SequenceForm& FormOf(const Run& run) const { return *arrangement_.forms[run.lane]; }

  Session& session_;
  Cohort& cohort_;
  const Arrangement& arrangement_;
  Batch batch_;
  std::vector<Run> runs_;
  double work_per_run_ = 0;  // In one iteration.
  uint64_t accounted_iteration_ = 0;
  double accounted_cpu_seconds_ = 0;
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

}  // namespace nearnash
