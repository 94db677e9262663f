#include "engine/learn/sweeper.h"

#include <algorithm>

#include "engine/base/threads.h"

namespace nearnash {
namespace {

constexpr std::chrono::duration<double> kMostCredit = std::chrono::milliseconds(20);
constexpr double kPenalty = 10;  // The time alone, in multiples of the time that was lost.

}  // namespace

bool Sweeper::Share(size_t parts, Crew::Work work) {
  const Clock::time_point start = Clock::now();
  if (start < alone_until_ || Threads() == 1) return false;
  const Crew::Effort effort = crew_.Run(parts, work);
  borrowed_seconds_ += effort.helpers_seconds;

  // Where other programs want the same cores, a helper can be put to sleep with its part undone.
  // Once such waits outweigh what sharing has saved, the owner works alone for a while.
  const Clock::time_point end = Clock::now();
  const Seconds time_alone = Seconds(effort.own_seconds) * parts / effort.own_parts;
  saved_ = std::min<Seconds>(saved_ + time_alone - (end - start), kMostCredit);
  if (saved_ < -kMostCredit) {
    alone_until_ =
        end + std::chrono::duration_cast<Clock::duration>(-kPenalty * std::exchange(saved_, {}));
  }
  return true;
}

}  // namespace nearnash
