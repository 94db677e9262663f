#include "engine/base/threads.h"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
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

}  // namespace

void WithThreads(size_t threads, const std::function<void()>& work) {
  [[maybe_unused]] static const int registered = pthread_atfork(EndWorkers, nullptr, nullptr);
  const auto allowed = static_cast<size_t>(tbb::info::default_concurrency());
  const auto wanted = static_cast<int>(threads == 0 ? allowed : std::min(threads, allowed));
  // A new arena costs more than solving a small game does.
  if (wanted == tbb::this_task_arena::max_concurrency()) return work();
  tbb::task_arena(wanted).execute(work);
}

}  // namespace nearnash
