// What all the threads of one search share: the clock, the stop flag and the count of work.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>

#include "nearnash/solve.h"

namespace nearnash::solve {

// While the work grew by a factor of `growth`, the gap fell from `earlier` to `excess` times its
// target. Returns the factor by which the work must still grow, if the gap is a power of the work.
double GrowthNeeded(double growth, double earlier, double excess);

class Monitor {
 public:
  static constexpr double kReportSeconds = 0.2;

  explicit Monitor(const SolveOptions& options) : options_(options) {}

  // Whether to give up now. Once true it stays so. It also reports progress when that is due.
  bool Stopped();
  void RanOutOfMemory() { reason_ = SolveStop::kOutOfMemory; }
  // What ended the search, if it has not reached its target.
  SolveStop reason() const {
    return reason_ == SolveStop::kExhausted && too_large ? SolveStop::kTooLarge : reason_.load();
  }

  // Records the gap of a profile of the whole game, for progress reports, and how many times its
  // target that is if the search is heading there.
  void SawGap(double gap, double excess = 0);

  const SolveOptions& options() const { return options_; }
  double seconds() const;
  SolveWork work() const { return {factorisations, iterations, paths, subgames}; }

  std::atomic<uint64_t> factorisations = 0;
  std::atomic<uint64_t> iterations = 0;
  std::atomic<uint64_t> paths = 0;
  std::atomic<uint64_t> subgames = 0;
  std::atomic<size_t> equilibria = 0;
  std::atomic<bool> too_large = false;  // The path was asked for where it cannot be followed.
  std::atomic<const char*> stage = "subgames";

 private:
  void Report(double now);
  std::optional<double> SecondsLeft(double now);

  const SolveOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<SolveStop> reason_ = SolveStop::kExhausted;
  std::atomic<double> gap_ = std::numeric_limits<double>::infinity();
  std::atomic<double> next_report_ = kReportSeconds;
  std::atomic<double> excess_ = 0;
  std::mutex reporting_;
  std::map<double, double> history_;  // The excess, by the time of each report since half-time.
};

}  // namespace nearnash::solve
