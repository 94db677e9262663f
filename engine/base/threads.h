#pragma once

#include <cstddef>
#include <functional>

namespace nearnash {

// Calls `work` in a TBB arena of that many threads; 0 is all that the CPU affinity allows.
void WithThreads(size_t threads, const std::function<void()>& work);

// Those that the caller may use. Outside WithThreads nobody has asked for any, and it is 1.
size_t Threads();

// Calls work(0) to work(count - 1), with the help of any idle threads. While the caller waits it
// takes up no other task, so it may hold a lock.
void ShareOut(size_t count, const std::function<void(size_t)>& work);

// The same if the job is `large`. A small one takes less time than waking a thread.
template <class Work>
void InParallel(size_t count, bool large, const Work& work) {
  if (large) return ShareOut(count, std::cref(work));
  for (size_t k = 0; k < count; ++k) work(k);
}

}  // namespace nearnash
