#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "engine/grid/scheduler.h"

namespace nearnash {

// What the threads of one RunGrid call share.
class Session {
 public:
  Session(const PreparedGrid& prepared_grid, Sink& grid_sink,
          const SchedulerOptions& scheduler_options)
      : prepared(prepared_grid),
        grid(prepared.grid),
        sink(grid_sink),
        options(scheduler_options),
        layout(grid.measures, prepared.players()),
        wanted_(options.wanted) {
    wanted_.resize(prepared.pairs(), options.wanted.empty());
    const auto solvers = std::ssize(grid.solvers);
    for (auto own = wanted_.begin(); grid.stop_at && own != wanted_.end(); own += solvers) {
      std::fill_n(own, solvers, std::find(own, own + solvers, true) != own + solvers);
    }
  }

  bool Wanted(Pair pair) const { return wanted_[grid.index(pair)]; }

  // Before the threads start.
  void Expect(double work, size_t pairs) {
    total_work_ += work;
    pairs_ += pairs;
  }
  // Work that turned out not to be needed, because of a saved state or an early stop.
  void Waive(double work) { total_work_ -= work; }

  void Report(double work, size_t finished = 0) {
    done_work_ += work;
    finished_ += finished;
    const std::unique_lock lock(progress_mutex_, std::try_to_lock);
    if (!lock || !options.progress) return;
    const double fraction =
        complete() ? 1 : std::clamp(done_work_ / std::max(total_work_.load(), 1.0), 0.0, 1.0);
    options.progress({fraction, finished_, pairs_});
  }

  // An exception that reached TBB would cancel other threads' loops halfway, so it is held here.
  template <class Work>
  void Guarded(Work&& work) {
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }
  void RethrowFailure() const {
    if (failed_) std::rethrow_exception(failure_);
  }

  bool failed() const { return failed_; }
  bool halted() const { return failed_ || (options.stop != nullptr && *options.stop); }
  bool complete() const { return finished_ == pairs_; }

  const PreparedGrid& prepared;
  const Grid& grid;
  Sink& sink;
  const SchedulerOptions& options;
  const RowLayout layout;

 private:
  std::vector<bool> wanted_;
  size_t pairs_ = 0;
  std::atomic<size_t> finished_ = 0;
  std::atomic<double> total_work_ = 0;
  std::atomic<double> done_work_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::mutex progress_mutex_;
};

}  // namespace nearnash
