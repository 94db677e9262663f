#include "engine/solve/paths.h"

#include <algorithm>
#include <utility>

#include "engine/base/threads.h"
#include "engine/path/start.h"
#include "engine/solve/follow.h"

namespace nearnash::solve {
namespace {

constexpr double kLeastSoftness = 1e-11;  // Still well above the rounding of the gradients.
constexpr double kMostSoftness = 0.3;     // Any more would be a cold start.
// The central path takes 10 to 50 steps in the games that we have.
constexpr size_t kMostCentralSteps = 100;
// An answer that is good enough is polished only in a game this small, and with steps this cheap.
constexpr size_t kMostPolishedTerminals = 20'000;
constexpr double kMostPolishingFlops = 1e7;
constexpr size_t kMostPolishingSteps = 100;

}  // namespace

Paths::Paths(const Task& task, path::EquationOptions options, Incumbent& best, Random& random,
             Monitor& monitor)
    : task_(task), options_(std::move(options)), best_(best), random_(random), monitor_(monitor) {}

bool Paths::Possible() {
  if (task_.learn_only) return false;
  if (!std::exchange(tried_, true) && path::Equations::Fits(best_.form())) {
    if (task_.whole) monitor_.stage = "path";
    equations_.emplace(
        best_.form(), [this] { return monitor_.Stopped(); }, options_);
    if (!equations_->usable()) equations_.reset();
  }
  if (!equations_ && task_.method != SolveMethod::kAuto) monitor_.too_large = true;
  return equations_.has_value();
}

void Paths::Cold(double spread, size_t steps) {
  if (Wanted()) Follow(ColdStart(*equations_, spread, random_), path::Heading::kOnward, steps);
}

void Paths::Warm(const Profile& profile, double softness, path::Heading heading, size_t steps) {
  if (!Wanted()) return;
  softness = std::clamp(softness, kLeastSoftness, kMostSoftness);
  Follow(WarmStart(*equations_, profile, softness, random_), heading, steps);
}

void Paths::Central() {
  if (!Wanted()) return;
  Run([&] {
    FollowCentralPath(*equations_, ColdStart(*equations_, 1, random_), kMostCentralSteps, best_,
                      monitor_);
  });
}

void Paths::Polish() {
  if (best_.relative_gap() > kDefaultRelativeTarget || best_.exact()) return;
  if (best_.form().terminals() > kMostPolishedTerminals) return;
  best_.Tidy();
  PivotDynamically();
  if (best_.exact() || !Possible() || step_flops() > kMostPolishingFlops) return;
  Follow(WarmStart(*equations_, best_.profile(), kLeastSoftness, random_), path::Heading::kDownhill,
         kMostPolishingSteps);
}

void Paths::PivotDynamically() {
  if (std::exchange(options_.pivoting, path::Pivoting::kDynamic) == path::Pivoting::kDynamic)
    return;
  equations_.reset();
  tried_ = false;
}

void Paths::Follow(path::Point start, path::Heading heading, size_t steps) {
  Run([&] { FollowPath(*equations_, std::move(start), heading, steps, best_, monitor_); });
}

// An arena would slow a small game.
void Paths::Run(const std::function<void()>& follow) {
  monitor_.stage = task_.whole ? "path" : "subgames";
  const size_t before = equations_->factorisations();
  equations_->threaded() ? WithThreads(task_.threads, follow) : follow();
  flops_ += static_cast<double>(equations_->factorisations() - before) * step_flops();
}

}  // namespace nearnash::solve
