#include "engine/learn/crew.h"

#include <tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <span>
#include <thread>
#include <utility>

#include "engine/base/threads.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

using Stopwatch = std::chrono::steady_clock;

// A helper waits this long for a part, which covers a trunk and an uneven share.
constexpr std::chrono::microseconds kPatience(200);
// After this long it goes back to TBB in any case, where work of other kinds may be waiting.
constexpr std::chrono::milliseconds kLongestStay(2);
// A longer wait may be for a thread that needs this very core.
constexpr std::chrono::microseconds kLongestSpin(10);

// Returns the seconds that it took, and keeps what it threw.
double Attempt(Crew::Work work, size_t part, std::exception_ptr& failure) {
  const Stopwatch::time_point start = Stopwatch::now();
  try {
    work(part);
  } catch (...) {
    failure = std::current_exception();
  }
  return std::chrono::duration<double>(Stopwatch::now() - start).count();
}

// Returns whether `ready` came true within that time.
template <class Ready>
bool SpinUntil(const Ready& ready, Stopwatch::duration patience = Stopwatch::duration::max()) {
  const Stopwatch::time_point start = Stopwatch::now();
  while (!ready()) {
    const Stopwatch::duration waited = Stopwatch::now() - start;
    if (waited > patience) return false;
    if (waited > kLongestSpin) std::this_thread::yield();
  }
  return true;
}

}  // namespace

struct alignas(64) Crew::Seat {
  enum State : uint8_t { kDone, kPosted, kTaken };

  // Whoever takes the posted part may touch the members below `manned`, until it is done.
  bool Take() {
    State posted = kPosted;
    return state.load(std::memory_order_relaxed) == kPosted &&
           state.compare_exchange_strong(posted, kTaken, std::memory_order_acquire);
  }

  std::atomic<State> state = kDone;
  std::atomic<bool> manned = false;  // A helper is here, or has been called.
  size_t part = 0;
  Work work{};
  double seconds = 0;
  std::exception_ptr failure;
};

void Crew::Call(const std::shared_ptr<Seat>& seat) {
  // While a grid keeps all threads busy nobody answers, and its runs' calls must not pile up.
  static std::atomic<size_t> unanswered = 0;
  if (unanswered >= Threads() || WaitingTasks::Any()) return;
  ++unanswered;
  seat->manned = true;
  tbb::this_task_arena::enqueue([called = std::weak_ptr(seat)] {
    --unanswered;
    if (const std::shared_ptr<Seat> own = called.lock()) Serve(*own);
  });
}

void Crew::Serve(Seat& seat) {
  const FlushDenormals flush;
  const Stopwatch::time_point leave = Stopwatch::now() + kLongestStay;
  while (SpinUntil([&] { return seat.Take(); }, kPatience)) {
    seat.seconds = Attempt(seat.work, seat.part, seat.failure);
    // Said first, so that the caller calls another helper for its very next pass.
    const bool last = Stopwatch::now() >= leave || WaitingTasks::Any();
    if (last) seat.manned = false;
    seat.state.store(Seat::kDone, std::memory_order_release);
    if (last) return;
  }
  seat.manned = false;
}

Crew::Effort Crew::Run(size_t parts, Work work) {
  while (seats_.size() + 1 < parts) {
    seats_.push_back(std::make_shared<Seat>());
    seats_.back()->part = seats_.size();
  }
  const auto seats = std::span(seats_).first(parts - 1);
  // This may throw, so it comes before any part is posted.
  for (const std::shared_ptr<Seat>& seat : seats) {
    if (!seat->manned.load(std::memory_order_relaxed)) Call(seat);
  }
  for (const std::shared_ptr<Seat>& seat : seats) {
    seat->work = work;
    seat->state.store(Seat::kPosted, std::memory_order_release);
  }

  std::exception_ptr failure;
  Effort effort{1, Attempt(work, 0, failure)};
  for (const std::shared_ptr<Seat>& seat : seats) {
    if (!seat->Take()) continue;
    ++effort.own_parts;
    effort.own_seconds += Attempt(work, seat->part, failure);
    seat->state.store(Seat::kDone, std::memory_order_relaxed);
  }
  for (const std::shared_ptr<Seat>& seat : seats) {
    SpinUntil([&] { return seat->state.load(std::memory_order_acquire) == Seat::kDone; });
    effort.helpers_seconds += std::exchange(seat->seconds, 0);
    if (seat->failure) failure = std::exchange(seat->failure, nullptr);
  }
  if (failure) std::rethrow_exception(failure);
  return effort;
}

}  // namespace nearnash
