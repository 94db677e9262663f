#include "engine/solve/monitor.h"

#include <cmath>

namespace nearnash::solve {

bool Monitor::Stopped() {
  if (reason_ != SolveStop::kExhausted) return true;
  if (options_.stop != nullptr && *options_.stop) {
    reason_ = SolveStop::kInterrupted;
  } else if (options_.time_limit || options_.progress) {
    const double now = seconds();
    if (options_.time_limit && now >= *options_.time_limit) reason_ = SolveStop::kTimeLimit;
    if (options_.progress && now >= next_report_) Report(now);
  }
  return reason_ != SolveStop::kExhausted;
}

void Monitor::Report(double now) {
  const std::unique_lock lock(reporting_, std::try_to_lock);
  if (!lock) return;
  next_report_ = now + kReportSeconds;
  SolveProgress progress{stage.load(), now, std::nullopt, equilibria, work()};
  if (const double gap = gap_; std::isfinite(gap)) progress.gap = gap;
  options_.progress(progress);
}

void Monitor::SawGap(double gap) {
  if (gap < gap_) gap_ = gap;
}

double Monitor::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace nearnash::solve
