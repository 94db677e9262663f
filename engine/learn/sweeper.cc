#include "engine/learn/sweeper.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "kernels/targets.h"

namespace nearnash {
namespace {

constexpr std::chrono::duration<double> kMostCredit = std::chrono::milliseconds(20);
constexpr double kPenalty = 10;  // The time alone, in multiples of the time that was lost.

}  // namespace

void Sweeper::Share(size_t parts, const std::function<void(size_t, size_t)>& work) {
  const Clock::time_point start = Clock::now();
  if (start < alone_until_) return work(0, parts);

  const std::thread::id owner = std::this_thread::get_id();
  Seconds own_time{};
  size_t own_parts = 0;
  const auto body = [&](const tbb::blocked_range<size_t>& range) {
    const FlushDenormals flush;  // TBB sets its own mode for a task, even on the owner's thread.
    const Clock::time_point begun = Clock::now();
    work(range.begin(), range.end());
    const Seconds taken = Clock::now() - begun;
    if (std::this_thread::get_id() == owner) {
      own_time += taken;
      own_parts += range.size();
    } else {
      borrowed_seconds_ += taken.count();
    }
  };
  // Isolation keeps the owner from picking up a whole other run while it waits. The static split
  // gives each thread the same part every time, which is then in its cache.
  tbb::this_task_arena::isolate([&] {
    // In a context of its own, a cancellation elsewhere cannot leave the pass half done.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(tbb::blocked_range<size_t>(0, parts), body, tbb::static_partitioner(),
                      context);
  });

  // Where other programs want the same cores, a helper can be put to sleep with its part undone.
  // Once such waits outweigh what sharing has saved, the owner works alone for a while.
  const Clock::time_point end = Clock::now();
  const Seconds time_alone = own_time * parts / std::max<size_t>(own_parts, 1);
  saved_ = std::min<Seconds>(saved_ + time_alone - (end - start), kMostCredit);
  if (saved_ < -kMostCredit) {
    alone_until_ =
        end + std::chrono::duration_cast<Clock::duration>(-kPenalty * std::exchange(saved_, {}));
  }
}

}  // namespace nearnash
