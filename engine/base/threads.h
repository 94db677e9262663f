#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace nearnash {

// Calls `work` in a TBB arena of that many threads; 0 is all that the CPU affinity allows.
void WithThreads(size_t threads, const std::function<void()>& work);

// Those that the caller may use. Outside WithThreads nobody has asked for any, and it is 1.
size_t Threads();

// Counts tasks that have been handed to TBB, until they start or it is destroyed. TBB would give a
// free thread to a run that asks for help before it gives it to one of these, so helpers look here
// first.
class WaitingTasks {
 public:
  WaitingTasks() = default;
  WaitingTasks(const WaitingTasks&) = delete;
  WaitingTasks& operator=(const WaitingTasks&) = delete;
  ~WaitingTasks() { in_process_ -= own_; }

  void Add(size_t tasks) {
    own_ += tasks;
    in_process_ += tasks;
  }
  void Start() {
    --own_;
    --in_process_;
  }
  static bool Any() { return in_process_.load(std::memory_order_relaxed) > 0; }

 private:
  std::atomic<size_t> own_ = 0;
  static inline std::atomic<size_t> in_process_ = 0;
};

// Calls work(0) to work(count - 1), with the help of any idle threads. While the caller waits it
// takes up no other task, so it may hold a lock.
void ParallelFor(size_t count, const std::function<void(size_t)>& work);

// The same if the job is `large`. A small one takes less time than waking a thread.
template <class Work>
void InParallel(size_t count, bool large, const Work& work) {
  if (large) return ParallelFor(count, std::cref(work));
  for (size_t k = 0; k < count; ++k) work(k);
}

}  // namespace nearnash
