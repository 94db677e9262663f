// What all the threads of one search share: the clock, the stop flag and the count of work.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <mutex>

#include "engine/solve/solve.h"

namespace nearnash::solve {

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

  // Records the gap of a profile of the whole game, for progress reports.
  void SawGap(double gap);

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

  const SolveOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<SolveStop> reason_ = SolveStop::kExhausted;
  std::atomic<double> gap_ = std::numeric_limits<double>::infinity();
  std::atomic<double> next_report_ = kReportSeconds;
  std::mutex reporting_;
};

}  // namespace nearnash::solve
