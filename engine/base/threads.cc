#include "engine/base/threads.h"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <new>

namespace nearnash {
namespace {

// A forked child inherits oneTBB's record of its workers but not the workers, and would run on one
// thread. Ending them first lets both processes start new ones. It does nothing while any is busy.
void EndWorkers() {
  tbb::task_scheduler_handle handle{tbb::attach{}};
  tbb::finalize(handle, std::nothrow);
}

thread_local int open_arenas = 0;

struct OpenArena {
  OpenArena() { ++open_arenas; }
  OpenArena(const OpenArena&) = delete;
  OpenArena& operator=(const OpenArena&) = delete;
  ~OpenArena() { --open_arenas; }
};

}  // namespace

void WithThreads(size_t threads, const std::function<void()>& work) {
  [[maybe_unused]] static const int registered = pthread_atfork(EndWorkers, nullptr, nullptr);
  const auto allowed = static_cast<size_t>(tbb::info::default_concurrency());
  const auto wanted = static_cast<int>(threads == 0 ? allowed : std::min(threads, allowed));
  const OpenArena open;
  // A new arena costs more than solving a small game does.
  if (wanted == tbb::this_task_arena::max_concurrency()) return work();
  tbb::task_arena(wanted).execute(work);
}

size_t Threads() {
  // An arena's first slot is kept for the thread that opened it.
  const bool helper = tbb::this_task_arena::current_thread_index() > 0;
  return open_arenas > 0 || helper ? tbb::this_task_arena::max_concurrency() : 1;
}

void ParallelFor(size_t count, const std::function<void(size_t)>& work) {
  if (count <= 1 || Threads() == 1) {
    for (size_t k = 0; k < count; ++k) work(k);
    return;
  }
  WaitingTasks waiting;
  waiting.Add(count);
  const auto start = [&](size_t k) {
    waiting.Start();
    work(k);
  };
  tbb::this_task_arena::isolate([&] {
    // In a context of its own, a cancellation elsewhere cannot leave the work half done.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(size_t{0}, count, start, tbb::simple_partitioner(), context);
  });
}

}  // namespace nearnash
