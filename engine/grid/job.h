#pragma once

#include <chrono>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "engine/grid/session.h"

namespace nearnash {

// A saved state is these numbers, and then the method's part.
enum StateField { kStateIteration, kStateSeconds, kStateFields };

// A method, and the runs for which it reports to the sink.
class Job {
 public:
  struct Run {
    Pair pair;
    size_t seat;  // In the cohort.
    RunIndex index;
    InstanceFacts facts;
    size_t recorded = 0;  // Checkpoints.
    double best_score = NAN;
    double best_current_gap = NAN;
    std::vector<double> best_average;  // Packed.
    Cost cost;
    std::optional<size_t> stops_at;  // The first checkpoint that met the grid's stop_at.
    bool ended = false;              // Finished, or failed.
  };

  // The jobs that take the wanted pairs of some lanes on from their histories: one job, unless
  // their saved states are from different iterations. Throws std::bad_alloc if they do not fit.
  static std::vector<std::unique_ptr<Job>> Open(Session& session, const Cohort& cohort,
                                                const Lanes& lanes, const Trajectory& trajectory);

  Job(Session& session, const Trajectory& trajectory) : session_(session), members_(trajectory) {}

  const std::vector<Run>& runs() const { return runs_; }

  // Records the checkpoint where that is still to do, and finishes the runs at their last one.
  // Returns false if the session halted first.
  bool Reach(size_t checkpoint);
  // Verifies and reports the run in each of those seats, and goes on without it.
  void Finish(const std::vector<bool>& seats);
  void Save();

 private:
  static Run Resume(const Session& session, Run run, RunHistory& history);
  void Adopt(Run run);
  void Record(Run& run);
  void Finish(Run& run);
  std::vector<double> StateOf(const Run& run) const;
  double TakeSeconds();
  void Account();
  bool Advance(uint64_t iteration);
  void SaveIfDue();
  void Fail(Run& run, const std::exception& error);
  double WorkIn(const Run& run, uint64_t iterations) const;
  bool Iterates() const { return session_.grid.solvers[members_[0]].iterates; }

  Session& session_;
  const Trajectory& members_;
  std::unique_ptr<GridMethod> method_;  // Null once every run has ended.
  std::vector<Run> runs_;
  uint64_t accounted_iteration_ = 0;
  double accounted_cpu_seconds_ = 0;
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

}  // namespace nearnash
