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
  progress.seconds_left = SecondsLeft(now);
  options_.progress(progress);
}

// Extrapolates from the second half of the time so far.
std::optional<double> Monitor::SecondsLeft(double now) {
  const double excess = excess_;
  if (!(excess > 1)) return std::nullopt;
  history_[now] = excess;
  const auto later = history_.upper_bound(now / 2);
  if (later == history_.begin()) return std::nullopt;
  history_.erase(history_.begin(), std::prev(later));
  const auto [then, earlier] = *history_.begin();
  return now * (GrowthNeeded(now / then, earlier, excess) - 1);
}

double GrowthNeeded(double growth, double earlier, double excess) {
  if (!(excess < earlier)) return std::numeric_limits<double>::infinity();
  return std::pow(growth, std::log(excess) / std::log(earlier / excess));
}

void Monitor::SawGap(double gap, double excess) {
  if (excess > 0) excess_ = excess;
  if (gap < gap_) gap_ = gap;
}

double Monitor::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace nearnash::solve
