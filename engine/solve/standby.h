// Backward induction has nothing to show for the subgames that it has not come to. So beside a long
// one, learners work on the whole game for a share of the time. Their profile is used only if the
// search is cut short, and so its dependence on the clock moves no other answer.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/solve/search.h"

namespace nearnash::solve {

class Standby {
 public:
  // `game` and `monitor` must outlive this.
  Standby(const Game& game, const Task& task, Monitor& monitor);
  Standby(const Standby&) = delete;
  Standby& operator=(const Standby&) = delete;
  ~Standby() { Finish(); }

  // Stops the learners, and returns their best profile. It is empty if they have not begun.
  Profile Finish();

 private:
  void Learn(const Game& game, Task task, Monitor& monitor);
  // Returns early, and false, on Finish.
  bool Rest(double seconds);

  std::mutex mutex_;
  std::condition_variable finished_;
  std::atomic<bool> stop_ = false;
  Profile profile_;
  std::thread thread_;
};

}  // namespace nearnash::solve
