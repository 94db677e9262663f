#include "engine/base/threads.h"

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace nearnash {

void WithThreads(size_t threads, const std::function<void()>& work) {
  const auto allowed = static_cast<size_t>(tbb::info::default_concurrency());
  const auto wanted = static_cast<int>(threads == 0 ? allowed : std::min(threads, allowed));
  // A new arena costs more than solving a small game does.
  if (wanted == tbb::this_task_arena::max_concurrency()) return work();
  tbb::task_arena(wanted).execute(work);
}

}  // namespace nearnash
