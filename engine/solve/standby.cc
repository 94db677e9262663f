#include "engine/solve/standby.h"

#include <algorithm>
#include <utility>

namespace nearnash::solve {
namespace {

// A game with fewer nodes is solved before anyone could stop it, and a thread would slow it.
constexpr size_t kFewestNodes = 5000;
// The learners' share of the time. Two solvers then get as many iterations as each of the paper's
// sixteen would. A time limit shows that the caller expects to cut the search short.
constexpr double kShare = 1.0 / 8;
constexpr double kShareUnderLimit = 1.0 / 3;
// About what it takes to reduce a game and lay it out for learning, which cannot be interrupted.
// The learners wait until that is within their share.
constexpr double kSetupSecondsPerNode = 2e-7;
// The monitor's first report, at which they can first rest, comes this much later.
constexpr double kFirstStintSeconds = Monitor::kReportSeconds;

}  // namespace

Standby::Standby(const Game& game, const Task& task, Monitor& monitor) {
  if (task.method != SolveMethod::kAuto || task.explore || game.nodes.size() < kFewestNodes) return;
  thread_ = std::thread([&, task] { Learn(game, task, monitor); });
}

Profile Standby::Finish() {
  if (!thread_.joinable()) return {};
  {
    const std::scoped_lock lock(mutex_);
    stop_ = true;
  }
  finished_.notify_one();
  thread_.join();
  return std::move(profile_);
}

bool Standby::Rest(double seconds) {
  std::unique_lock lock(mutex_);
  return !finished_.wait_for(lock, std::chrono::duration<double>(seconds),
                             [&] { return stop_.load(); });
}

void Standby::Learn(const Game& game, Task task, Monitor& monitor) {
  const std::optional<double> limit = monitor.options().time_limit;
  const double share = limit ? kShareUnderLimit : kShare;
  const double setup = kSetupSecondsPerNode * static_cast<double>(game.nodes.size());
  const double wait = std::max(setup / share, kFirstStintSeconds);
  if (!Rest(limit ? std::min(wait, *limit * share) : wait)) return;

  double rested = 0;
  const auto rest = [&](const SolveProgress& now) {
    if (now.gap) monitor.SawGap(*now.gap);
    const double worked = now.seconds - rested;
    const double due = std::max(0.0, worked / share - now.seconds);
    Rest(due);
    rested += due;
  };
  const SolveOptions options{.stop = &stop_, .progress = rest};
  Monitor own(options);
  task.threads = 1;
  task.learn_only = true;
  profile_ = Search(game, task, {}, own);
}

}  // namespace nearnash::solve
